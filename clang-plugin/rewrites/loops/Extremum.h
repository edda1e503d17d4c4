// Recognizes the statements that keep the largest or the smallest value so far.
#pragma once

#include "clang-plugin/rewrites/loops/Nest.h"

namespace lanelint::loops {

struct Extremum {
  /// The scalar, as it is assigned, and what it is compared with.
  const clang::Expr *target = nullptr;
  const clang::Expr *value = nullptr;
  bool largest = false;
  /// A tie keeps the old value.
  bool keepsFirst = false;
  /// What else is done when the value wins.
  std::vector<const clang::Stmt *> others;
};

/// `if (v > x) x = v;`, `x = v > x ? v : x;` or `x = std::max(x, v);`, in any of their orders.
std::optional<Extremum> extremumOf(const clang::Stmt *statement, const Nest &nest);

} // namespace lanelint::loops
