// What the GPU rules leave in Finding::facts for the rewrites.
#pragma once

#include "passes/warp/Summary.h"

namespace lanelint {

struct BankConflictFacts {
  SharedArray array;
  /// The numbers of elements to add to each row that clear every access's worst request, least
  /// first.
  std::vector<std::uint64_t> paddings;
};

} // namespace lanelint
