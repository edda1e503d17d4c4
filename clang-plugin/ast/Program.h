// A translation unit, with the analyses that all questions about it share.
#pragma once

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Preprocessing.h"
#include "clang-plugin/ast/SourceEditor.h"
#include "clang-plugin/ast/Variables.h"

namespace lanelint::ast {

class Program {
public:
  Program(const CompiledUnit &unit, const Buffers &buffers, const Build &command);
  Program(const Program &) = delete;
  Program &operator=(const Program &) = delete;

  /// The function must have a body.
  [[nodiscard]] const Variables &variablesOf(const clang::FunctionDecl &function) const;
  /// Whether running a statement may change a variable, by its name or in any other way.
  [[nodiscard]] bool mayChange(const clang::Stmt *statement, const clang::VarDecl *variable) const;
  /// The initializer of the local variable that an expression names, if that never changes; else
  /// the expression itself.
  [[nodiscard]] const clang::Expr *resolved(const clang::Expr *expression) const;

  clang::ASTContext &ast;
  const Build &build;
  const SourceEditor source;
  const Preprocessing preprocessing;
  const CallGraph &calls;

private:
  mutable std::map<const clang::FunctionDecl *, Variables> variables_;
};

} // namespace lanelint::ast
