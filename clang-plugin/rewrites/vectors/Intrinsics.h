// The vector intrinsics that the tail fix understands.
#pragma once

#include <clang/AST/Expr.h>

namespace lanelint {

struct Intrinsic {
  /// A lanewise one computes each lane of its result from the same lane of its operands.
  enum Kind : std::uint8_t { Load, Store, Lanewise };
  Kind kind;
  /// Of the vector that it moves or gives.
  std::int64_t bytes = 0;
  /// How many parts of that it keeps apart.
  std::int64_t lanes = 0;
  bool isAligned = false;
};

/// Looks through wrappers that only pass their parameters on. Empty for any other call.
std::optional<Intrinsic> intrinsicOf(const clang::CallExpr &call);

} // namespace lanelint
