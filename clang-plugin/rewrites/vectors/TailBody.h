// Makes a tail of a vector loop's own body: it runs once more, on padded copies, and each
// accumulator gets back the lanes that the padding fed. That needs no scalar form of any intrinsic,
// and the last elements round as the others do.
#pragma once

#include "clang-plugin/rewrites/Spelling.h"

namespace lanelint {

struct VectorLoop {
  const clang::Stmt *body = nullptr;
  /// The index in `array + counter`; null where the pointers themselves advance.
  const clang::VarDecl *counter = nullptr;
  /// What the loop advances besides. The statements of the body that do so are left out.
  std::set<const clang::VarDecl *> advanced;
  /// In elements.
  std::int64_t step = 0;
  /// The counter counts steps, as in `array + counter * 8`.
  bool countsSteps = false;
};

/// The lines of a block that handles `rest` elements from index `first` on; empty unless each lane
/// is independent of the others.
std::string tailBody(const VectorLoop &loop, const std::string &first, const std::string &rest,
                     const std::string &indent, const ast::Variables &scope);

} // namespace lanelint
