// Sizes a vector before a loop that appends one number to it in each iteration.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

struct Appending {
  /// The last statement of the body, and its parts.
  const clang::Stmt *statement = nullptr;
  const clang::Expr *vector = nullptr;
  const clang::Expr *value = nullptr;
};

/// Empty unless the vector is a local one that the loop reaches in no other way, and all else that
/// the loop does is known.
std::optional<Appending> appendingOf(Site &site);

} // namespace lanelint::loops
