// Names for new variables, and whether old names keep their meaning in code that is moved.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// `wanted`, or a numbered form of it, that hides and collides with nothing in a function and is
/// not one of `taken`.
std::string freshName(llvm::StringRef wanted, const Variables &scope,
                      const std::set<std::string> &taken = {});

/// Whether no variable that a statement declares hides, or could come to hide, anything else that
/// it names.
bool hasUniqueNames(const clang::Stmt *statement, const Variables &scope);

/// Whether each name in a statement means the same in every build: no declaration that is compiled
/// out hides or overloads it, and no member may become a pointer or part of a union.
bool bindsAlikeInEveryBuild(const clang::Stmt *statement, const Variables &scope);

} // namespace lanelint::ast
