// Keeps parsed headers for the compilations that start alike: the files of one project, the trials
// of fixes, and the edits in an editor.
#pragma once

#include "clang-plugin/compile/preamble/Directives.h"
#include "clang-plugin/compile/preamble/Preamble.h"

#include <list>

namespace lanelint {

class Preambles {
public:
  /// The longest preamble for the job; null if there is none. One is built when the same flags and
  /// first directives come a second time, since once would not repay it. `flags` must tell apart
  /// all that bears on the headers, except their text.
  std::shared_ptr<const Preamble> find(const FrontendJob &job, const std::string &flags,
                                       llvm::ArrayRef<Directive> directives,
                                       Preamble::Builder build);

  /// The files on disk may have changed since they were last looked at.
  void distrust() { trusted_.clear(); }

private:
  /// The flags, and then each directive.
  using Key = std::vector<std::string>;
  struct Entry {
    Key key;
    /// Null if the headers have errors, which only a whole parse can place.
    std::shared_ptr<const Preamble> preamble;
    /// Of all unsaved text but the main file's, when it was built.
    std::uint64_t buffers = 0;
  };

  bool isCurrent(const Preamble &preamble, const Buffers &buffers);
  void trim();

  /// The latest first.
  std::list<Entry> entries_;
  std::list<std::pair<Key, std::uint64_t>> seen_;
  std::set<std::string> trusted_;
  unsigned built_ = 0;
};

} // namespace lanelint
