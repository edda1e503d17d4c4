// Whether code may be run again, or where it did not run before. Each answer is "no" for any
// statement, operator or callee that its list does not name.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// Whether a library's function that has no body is arithmetic on its arguments, and no more.
bool isMathPrimitive(const clang::FunctionDecl &function);

/// Whether its result depends on its arguments alone, and it does nothing else.
bool isPure(const clang::CallExpr &call, const Variables &scope);

/// Whether it is a math function that is pure but for setting `errno`.
bool onlySetsErrno(const clang::CallExpr &call);

/// Whether evaluating it twice in a row is as good as once. It may read memory.
bool isRepeatable(const clang::Expr *expression, const Variables &scope);

/// Whether reading an lvalue cannot fault, wherever in its function that is done.
bool isAlwaysReadable(const clang::Expr *lvalue);

enum class Elements : std::uint8_t { MayBeMissing, AreReadable };
/// Whether it can neither trap nor overflow, whatever the values.
bool canSpeculate(const clang::Stmt *code, const Variables &scope,
                  Elements elements = Elements::MayBeMissing);

} // namespace lanelint::ast
