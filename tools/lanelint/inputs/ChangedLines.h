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

  [[nodiscard]] bool isEdited(const std::string &file) const {
    return hunks_.contains(file) || untracked_.contains(file);
  }

  /// The files that are gone from where they were.
  [[nodiscard]] const std::set<std::string> &removed() const { return removed_; }

  /// The text that an edited file had; empty if it is new.
  [[nodiscard]] std::optional<std::string> textBefore(const std::string &file) const;

  /// False if the history lacks the commit at which the branch left the revision.
  [[nodiscard]] bool hasCommonAncestor() const { return hasCommonAncestor_; }

private:
  /// Where lines were only removed, `count` is 0 and `first` is the line before them.
  struct Hunk {
    unsigned first = 0;
    unsigned count = 0;
  };

  /// Where an edited file's old text is: a repository, and "COMMIT:PATH" in it.
  struct Origin {
    std::string root;
    std::string object;
  };

  /// Takes in a repository and its submodules. All is new without a `base`.
  llvm::Error add(const std::string &root, const std::string &base);
  void readDiff(llvm::StringRef diff, llvm::StringRef root, llvm::StringRef base);
  [[nodiscard]] bool touch(const std::string &file, unsigned first, unsigned last) const;

  std::map<std::string, std::vector<Hunk>> hunks_;
  std::map<std::string, Origin> origins_;
  std::set<std::string> untracked_;
  std::set<std::string> removed_;
  bool hasCommonAncestor_ = true;
};

} // namespace lanelint
