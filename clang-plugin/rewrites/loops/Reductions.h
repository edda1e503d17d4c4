// Recognizes the statements that keep a sum, a product or an extreme value.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

struct Extremum {
  /// The best value so far, and what it is compared with.
  const clang::Expr *target = nullptr;
  const clang::Expr *value = nullptr;
  bool largest = false;
  /// The comparison with the old value under which it is replaced, if a true result does that.
  std::optional<clang::BinaryOperatorKind> wins;
  /// What else is done when the value wins.
  std::vector<const clang::Stmt *> others;
};

/// `if (v > x) x = v;`, `x = v > x ? v : x;` or `x = std::max(x, v);`, in any of their orders.
std::optional<Extremum> extremumOf(const clang::Stmt *statement, const Nest &nest);
/// The same for the first branch of an `if` that has an `else`.
std::optional<Extremum> extremumBeforeElse(const clang::IfStmt &branch, const Nest &nest);

/// The floating-point variable or fixed element that a statement adds to or multiplies.
const clang::Expr *accumulatorOf(const clang::Stmt *statement, const Site &site);

/// Whether the loop accumulates, and never looks at a partial result. A compensated sum does.
bool onlyAccumulates(const Site &site);

} // namespace lanelint::loops
