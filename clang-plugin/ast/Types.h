// Types as the source spells them, and whether another build or instantiation may see others.
#pragma once

#include "clang-plugin/ast/Program.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint::ast {

/// Names the configurable types of what an expression names or casts to; empty if there are none.
std::string configurableTypesOf(const clang::Stmt *expression, const Variables &scope);
std::string configurableTypeOf(const clang::Decl &declaration, const Variables &scope);
/// Whether their types are the same in every build, apart from qualifiers.
bool haveSameType(const clang::Expr &a, const clang::Expr &b, const Variables &scope);

/// The text of a number's type, macros and all, if it means that type in `place` too; else empty.
std::string textOfType(clang::TypeLoc written, const clang::DeclContext &place,
                       const Variables &scope);
/// The same for the type of an expression, or a pointer to it, as its declaration spells it.
std::string writtenTypeOf(const clang::Expr &expression, const Variables &scope);

} // namespace lanelint::ast
