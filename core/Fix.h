// A fix as edits of the source text, with the grade that says when it may be applied.
#pragma once

#include "core/Picture.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <compare>
#include <optional>
#include <string>
#include <vector>

namespace lanelint {

enum class Safety : std::uint8_t {
  /// Keeps every result bit for bit.
  Safe,
  /// Changes rounding, mends a wrong result, or needs a promise that its title states.
  Unsafe,
  /// Shown as code, and never applied.
  Manual,
};

llvm::StringRef safetyName(Safety safety);

/// Replaces bytes of a file, counted from its very start.
struct Edit {
  std::string file;
  unsigned offset = 0;
  unsigned length = 0;
  std::string text;

  auto operator<=>(const Edit &) const = default;
  /// Two insertions at one place count, since their order would be open.
  [[nodiscard]] bool overlaps(const Edit &other) const {
    return file == other.file && (offset == other.offset || (offset < other.offset + other.length &&
                                                             other.offset < offset + length));
  }
};

struct Fix {
  std::string title;
  Safety safety = Safety::Safe;
  /// Sorted, and apart from one another. A manual fix has none.
  std::vector<Edit> edits;
  /// What a manual fix suggests.
  std::string code;
  /// What was seen on recompiling, such as "vectorizes 8 wide"; empty if it was not recompiled.
  std::string result;
  /// The finding's picture, as the recompiled code gave it.
  std::optional<Picture> picture;
  /// The edits with which a manual fix was recompiled. They are only ever shown.
  std::vector<Edit> triedEdits;

  /// The title, and the result if there is one.
  [[nodiscard]] std::string summary() const;
};

/// Drops the fixes with edits that `others` lacks, and gives the rest the worse of the two grades.
void keepAgreed(std::vector<Fix> &fixes, llvm::ArrayRef<Fix> others);

/// Adds edits to a sorted list, if each is either there already or overlaps none that is.
bool mergeEdits(std::vector<Edit> &merged, llvm::ArrayRef<Edit> edits);

/// The contents of `file` after those of the sorted edits that belong to it.
std::string applyEdits(llvm::StringRef contents, llvm::StringRef file, llvm::ArrayRef<Edit> edits);

} // namespace lanelint
