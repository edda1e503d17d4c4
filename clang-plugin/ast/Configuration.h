// What may be different in another build or another instantiation of the same text. A rewrite takes
// such a constant for an unknown, so that it is right whatever the value.
#pragma once

#include "clang-plugin/ast/Types.h"

namespace lanelint::ast {

/// Whether this very node is a template's argument, or comes from a configurable macro.
bool isSetting(const clang::Expr &node, const Variables &scope);
/// Names the settings on which an expression's value depends; empty if there are none.
std::string settingsOf(const clang::Stmt *expression, const Variables &scope);

/// Whether its declaration is in a conditional, or its type is configurable.
bool isConfigurable(const clang::ValueDecl &declaration, const Variables &scope);

/// Whether it has a body, and every build runs that same code, apart from constants.
bool isSameInEveryBuild(const clang::FunctionDecl &function, const Variables &scope);
/// Whether code uses a class that another build defines differently, or that an alias may swap.
bool usesConfigurableClass(const clang::Stmt *code, const Variables &scope);

/// Whether two expressions that are evaluated in one state give one value, in every build.
bool isSame(const clang::Expr &a, const clang::Expr &b, const Variables &scope);

/// Whether it is an instantiation, and another file or build may have ones with other arguments.
bool hasUnseenInstances(const clang::FunctionDecl &function, const Program &program);
/// Whether its name stands in its file or the main file at some place that the AST lacks.
bool hasHiddenUses(const clang::NamedDecl &global, llvm::ArrayRef<clang::SourceLocation> seen,
                   const Program &program);
/// Whether another translation unit could call or launch it.
bool isVisibleElsewhere(const clang::FunctionDecl &function);

} // namespace lanelint::ast
