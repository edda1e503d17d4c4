// Statements that step a variable, and loops that count with one.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// `target += amount`, however it is written.
struct Update {
  const clang::Expr *target = nullptr;
  /// Null for `++` and `--`.
  const clang::Expr *amount = nullptr;
  /// BO_Add, BO_Sub or BO_Mul.
  clang::BinaryOperatorKind operation = clang::BO_Add;
};
std::optional<Update> updateOf(const clang::Stmt *statement, const Variables &scope);

/// `for (counter = start; test; counter += step)`, whose body leaves the counter alone.
struct CountedLoop {
  const clang::ForStmt *loop = nullptr;
  const clang::VarDecl *counter = nullptr;
  /// Null where the counter goes on from its value.
  const clang::Expr *start = nullptr;
  /// Null for `++` and `--`.
  const clang::Expr *step = nullptr;
  bool falls = false;
};
std::optional<CountedLoop> asCounted(const clang::Stmt *statement, const Variables &scope);

} // namespace lanelint::ast
