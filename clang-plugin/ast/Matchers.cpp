#include "clang-plugin/ast/Matchers.h"

namespace lanelint::ast {

using namespace clang;
using ast_matchers::StatementMatcher;

Match::Match(const StatementMatcher &shape, const Stmt *node, const ASTContext &ast) {
  if (!node)
    return;
  // Matching changes nothing but the context's caches.
  auto found = ast_matchers::match(shape, *node, const_cast<ASTContext &>(ast));
  if (!found.empty())
    nodes_ = std::move(found.front());
}

std::vector<Match> Match::all(const StatementMatcher &shape, const Stmt *root,
                              const ASTContext &ast) {
  std::vector<Match> matches;
  if (root)
    for (ast_matchers::BoundNodes &nodes :
         ast_matchers::match(ast_matchers::findAll(shape), *root, const_cast<ASTContext &>(ast)))
      matches.push_back(Match(std::move(nodes)));
  return matches;
}

namespace shapes {

namespace {

// Clang's macros name parameters that a matcher need not use.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

// NOLINTNEXTLINE(modernize-pass-by-value): the macro writes the constructor.
AST_MATCHER_P(Expr, whenBared, StatementMatcher, inner) {
  return inner.matches(*bare(&Node), Finder, Builder);
}

AST_MATCHER_P(Expr, evaluatesTo, std::int64_t, value) {
  return constantOf(&Node, Finder->getASTContext()) == value;
}

AST_MATCHER(IfStmt, declaresNothing) { return !Node.getInit() && !Node.getConditionVariable(); }

#pragma GCC diagnostic pop

} // namespace

StatementMatcher bared(const StatementMatcher &inner) { return expr(whenBared(inner)); }

StatementMatcher someVariable(StringRef name) {
  return bared(declRefExpr(to(varDecl().bind(name))));
}

StatementMatcher sameVariable(StringRef name) {
  return bared(declRefExpr(to(varDecl(equalsBoundNode(name.str())))));
}

StatementMatcher theVariable(const VarDecl *variable) {
  return bared(declRefExpr(to(varDecl(equalsNode(variable)))));
}

StatementMatcher someExpr(StringRef name) { return expr().bind(name); }

StatementMatcher operation(StringRef spelling, const StatementMatcher &left,
                           const StatementMatcher &right) {
  return bared(
      binaryOperator(hasOperatorName(spelling.str()), hasLHS(expr(left)), hasRHS(expr(right))));
}

StatementMatcher commuted(StringRef spelling, const StatementMatcher &a,
                          const StatementMatcher &b) {
  return anyOf(operation(spelling, a, b), operation(spelling, b, a));
}

StatementMatcher soleStatement(const StatementMatcher &inner) {
  return anyOf(inner, compoundStmt(statementCountIs(1), hasAnySubstatement(inner)));
}

StatementMatcher plainIf() { return ifStmt(declaresNothing()); }

StatementMatcher constant(std::int64_t value) { return expr(evaluatesTo(value)); }

} // namespace shapes
} // namespace lanelint::ast
