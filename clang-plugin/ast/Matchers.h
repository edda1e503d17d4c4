// Clang's AST matchers, with the few that lanelint adds and a short way to try one on a node.
#pragma once

#include "clang-plugin/ast/Syntax.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace lanelint::ast {

/// What a matcher bound; false if it did not match.
class Match {
public:
  Match(const clang::ast_matchers::StatementMatcher &shape, const clang::Stmt *node,
        const clang::ASTContext &ast);

  explicit operator bool() const { return nodes_.has_value(); }
  /// Null if nothing is bound to that name.
  template <typename Node = clang::Expr> [[nodiscard]] const Node *get(llvm::StringRef name) const {
    return nodes_ ? nodes_->getNodeAs<Node>(name) : nullptr;
  }

  /// One for each node in `root` that matches, outermost first. Types and declarations are searched
  /// too.
  static std::vector<Match> all(const clang::ast_matchers::StatementMatcher &shape,
                                const clang::Stmt *root, const clang::ASTContext &ast);

private:
  explicit Match(clang::ast_matchers::BoundNodes nodes) : nodes_(std::move(nodes)) {}

  std::optional<clang::ast_matchers::BoundNodes> nodes_;
};

/// Clang's matchers have short names such as `type`, so open this inside a function.
namespace shapes {

using namespace clang::ast_matchers;

/// An expression that matches once `bare` has stripped it.
StatementMatcher bared(const StatementMatcher &inner);
/// The name of a variable, which is bound to `name`.
StatementMatcher someVariable(llvm::StringRef name);
/// The name of the variable that is bound to `name` already.
StatementMatcher sameVariable(llvm::StringRef name);
/// The name of this variable.
StatementMatcher theVariable(const clang::VarDecl *variable);
/// Any expression, which is bound to `name` as it stands.
StatementMatcher someExpr(llvm::StringRef name);
/// A binary operator with its operands in this order.
StatementMatcher operation(llvm::StringRef spelling, const StatementMatcher &left,
                           const StatementMatcher &right);
/// The same in either order.
StatementMatcher commuted(llvm::StringRef spelling, const StatementMatcher &a,
                          const StatementMatcher &b);
/// A statement, alone or as the only one of a block.
StatementMatcher soleStatement(const StatementMatcher &inner);
/// An `if` that declares nothing in its head.
StatementMatcher plainIf();
/// An expression with this constant value.
StatementMatcher constant(std::int64_t value);

} // namespace shapes
} // namespace lanelint::ast
