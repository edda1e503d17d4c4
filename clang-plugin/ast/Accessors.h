// Looks into the functions that only return an element, a member or an index, such as `m(r, c)`.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// A call of a function whose body is one `return`, and whose parameters are integers.
struct Accessor {
  const clang::CallExpr *call = nullptr;
  const clang::Expr *returned = nullptr;
  /// What `this` stands for: an object, or a pointer to one. Null for a free function.
  const clang::Expr *object = nullptr;
  llvm::ArrayRef<const clang::Expr *> arguments;
  const Variables *scope = nullptr;
  /// The accessor in which the call stands, if it stands in one.
  const Accessor *caller = nullptr;

  /// What the call passes for the parameter that an expression names; null if it names none.
  [[nodiscard]] const clang::Expr *argumentFor(const clang::Expr &name) const;
  /// The call that the user's loop makes.
  [[nodiscard]] const Accessor &outermost() const { return caller ? caller->outermost() : *this; }
};

/// `scope` is the function with the loop, also where the call stands in `caller`.
std::optional<Accessor> accessorAt(const clang::Stmt &node, const Variables &scope,
                                   const Accessor *caller);

} // namespace lanelint::ast
