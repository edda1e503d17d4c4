#include "clang-plugin/facts/Promotions.h"

#include "clang-plugin/ast/Matchers.h"

namespace lanelint {

using namespace clang;

void notePromotions(const FunctionDecl &function, const Locator &locate, SourceFacts &facts) {
  using namespace ast::shapes;
  static const auto kDouble = hasCanonicalType(asString("double"));
  static const StatementMatcher kFloat =
      bared(expr(hasType(hasCanonicalType(anyOf(asString("float"), asString("const float"))))));
  static const StatementMatcher kLiteral =
      bared(anyOf(floatLiteral(hasType(kDouble)).bind("literal"),
                  unaryOperator(hasUnaryOperand(floatLiteral(hasType(kDouble)).bind("literal")))));
  static const StatementMatcher kPromotes =
      anyOf(binaryOperator(unless(hasOperatorName("=")), hasOperands(expr(kFloat), expr(kLiteral))),
            callExpr(hasType(kDouble), callee(functionDecl(isExpansionInSystemHeader())),
                     hasAnyArgument(expr(kFloat)), optionally(hasAnyArgument(expr(kLiteral)))));
  static const StatementMatcher kMeansDouble =
      anyOf(declStmt(has(varDecl(
                hasType(hasCanonicalType(anyOf(asString("double"), asString("const double"))))))),
            binaryOperator(isAssignmentOperator(), hasType(kDouble)));
  const ASTContext &ast = function.getASTContext();
  ast::walk(function.getBody(), [&](const Stmt &node, ArrayRef<const Stmt *>) {
    const auto isDouble = [](const Stmt *part) {
      const auto *value = dyn_cast_or_null<Expr>(part);
      return value && !value->getType().isNull() &&
             value->getType()->isSpecificBuiltinType(BuiltinType::Double);
    };
    if (!isa<BinaryOperator, CallExpr, DeclStmt>(node) || llvm::none_of(node.children(), isDouble))
      return true;
    if (ast::Match(kMeansDouble, &node, ast))
      return false;
    if (const ast::Match found(kPromotes, &node, ast); found) {
      const Expr *literal = found.get("literal");
      const Expr &culprit = literal ? *literal : *cast<CallExpr>(node).getCallee();
      const std::string written = spelling(culprit, ast);
      facts.promotions.try_emplace(locate(cast<Expr>(node).getExprLoc()),
                                   Promotion{locate(culprit.getBeginLoc()),
                                             static_cast<unsigned>(written.size()), written,
                                             literal != nullptr});
    }
    return true;
  });
}

} // namespace lanelint
