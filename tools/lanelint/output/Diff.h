// The difference between two texts as hunks, for `--diff` and for showing fixes.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace lanelint {

inline constexpr size_t kDiffContext = 3;

struct DiffRow {
  /// '-', '+' or a space.
  char mark;
  llvm::StringRef line;
};

/// Changes that lie close together, with the lines around them.
struct Hunk {
  /// How many lines of the old and of the new text precede it.
  size_t oldSkipped = 0;
  size_t newSkipped = 0;
  std::vector<DiffRow> rows;
};

/// It takes memory by the square of the number of lines that differ.
std::vector<Hunk> hunksOf(llvm::ArrayRef<llvm::StringRef> before,
                          llvm::ArrayRef<llvm::StringRef> after);

/// A unified diff that `patch -p0` applies.
std::string unifiedDiff(llvm::StringRef path, llvm::StringRef before, llvm::StringRef after);

} // namespace lanelint
