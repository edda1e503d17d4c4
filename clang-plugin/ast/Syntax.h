// Questions about the form of a statement, which need to know nothing around it.
#pragma once

#include "clang-plugin/ast/Ast.h"

#include <clang/AST/ExprCXX.h>

namespace lanelint::ast {

/// The nodes of one kind in a statement, itself included, outermost first.
template <typename Node> std::vector<const Node *> allOf(const clang::Stmt *statement) {
  std::vector<const Node *> found;
  anyWithin(statement, [&](const clang::Stmt &part) {
    if (const auto *node = llvm::dyn_cast<Node>(&part); node && !llvm::is_contained(found, node))
      found.push_back(node);
    return false;
  });
  return found;
}

/// Calls `visit` for each node, with those around it, innermost first. It says whether to go
/// inside.
void walk(const clang::Stmt *statement,
          llvm::function_ref<bool(const clang::Stmt &, llvm::ArrayRef<const clang::Stmt *>)> visit);

/// Without parentheses, implicit conversions and temporaries. The value may differ.
const clang::Expr *bare(const clang::Expr *expression);
/// Without those of them, and those alone, that keep every value.
const clang::Expr *unconverted(const clang::Expr *expression, const clang::ASTContext &ast);
/// The variable that a node names once it is bared, or null.
const clang::VarDecl *variableOf(const clang::Stmt *node);
/// What a name or a member access refers to; null for any other node.
const clang::ValueDecl *declarationNamedBy(const clang::Stmt &node);
bool mentions(const clang::Stmt *statement, const clang::ValueDecl *variable);
std::optional<std::int64_t> constantOf(const clang::Expr *expression, const clang::ASTContext &ast);
/// The statements of a block, or the one statement that stands in its place.
std::vector<const clang::Stmt *> statementsOf(const clang::Stmt *body);

bool isNamed(const clang::NamedDecl *named, llvm::ArrayRef<llvm::StringRef> names);
/// Whether a regular expression matches its whole name.
bool hasNameLike(const clang::NamedDecl *named, llvm::StringRef pattern);
/// The function that a node calls directly, or null.
const clang::FunctionDecl *calleeOf(const clang::Stmt *node);

/// `std::vector` or `std::array`, which own their elements.
bool isContainer(clang::QualType type);
/// The container on which one of these methods is called.
const clang::Expr *containerOf(const clang::Expr &call, llvm::ArrayRef<llvm::StringRef> methods);

/// The statement, if it is a plain `a = b`.
const clang::BinaryOperator *assignmentOf(const clang::Stmt *statement);

} // namespace lanelint::ast
