// Lets a file add its rule or rewrite to the program by defining one constant, so that no list
// names them all.
#pragma once

#include <vector>

namespace lanelint {

template <typename Entry> struct Registered {
  explicit Registered(Entry entry) { all().push_back(std::move(entry)); }

  static std::vector<Entry> &all() {
    static std::vector<Entry> entries;
    return entries;
  }
};

} // namespace lanelint
