// NOLINT comments, with clang-tidy's meaning.
#pragma once

#include "core/Finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace lanelint {

/// The suppressing comments of one file.
class Suppressions {
public:
  explicit Suppressions(llvm::StringRef source);

  [[nodiscard]] bool covers(unsigned line, llvm::StringRef rule) const;

  /// The lines of block comments that lack a partner. They suppress nothing.
  [[nodiscard]] const std::vector<unsigned> &unmatched() const { return unmatched_; }

private:
  struct Span {
    unsigned first;
    unsigned last;
    /// What stands in the parentheses; "*" if there are none.
    std::string globs;
  };
  std::vector<Span> spans_;
  std::vector<unsigned> unmatched_;
};

/// Drops the findings, and the related lines of others, that a comment covers. Returns a
/// remark for each unmatched block comment in their files.
std::vector<std::string> dropSuppressed(std::vector<Finding> &findings,
                                        llvm::function_ref<std::string(llvm::StringRef)> readFile);

} // namespace lanelint
