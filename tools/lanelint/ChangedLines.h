// The lines that differ from a git revision.
#pragma once

#include "core/Finding.h"

#include <llvm/Support/Error.h>

#include <map>
#include <set>

namespace lanelint {

class ChangedLines {
public:
  /// In the repository around `folder`: all that was committed, staged or only saved since its
  /// branch left `revision`.
  static llvm::Expected<ChangedLines> since(llvm::StringRef revision, llvm::StringRef folder);

  /// Whether a change reaches its statement, a related line, or a line that a fix would edit.
  [[nodiscard]] bool touch(const Finding &finding) const;

private:
  /// Where lines were only removed, `count` is 0 and `first` is the line before them.
  struct Hunk {
    unsigned first = 0;
    unsigned count = 0;
  };

  void readDiff(llvm::StringRef diff, llvm::StringRef root);
  [[nodiscard]] bool touch(const std::string &file, unsigned first, unsigned last) const;

  std::map<std::string, std::vector<Hunk>> hunks_;
  std::set<std::string> untracked_;
};

} // namespace lanelint
