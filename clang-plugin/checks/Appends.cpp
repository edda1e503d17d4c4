#include "clang-plugin/checks/Appends.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Syntax.h"
#include "core/RuleIds.h"
#include "core/Text.h"

#include <clang/AST/StmtCXX.h>

namespace lanelint {

using namespace clang;

namespace {

/// The vector to which a loop's last statement appends a number; null unless that is all that it
/// calls, and it has floating-point arithmetic.
const Expr *vectorFilledBy(const Stmt &loop) {
  const Stmt *body = llvm::to_vector(loop.children()).back();
  const std::vector<const Stmt *> steps = ast::statementsOf(body);
  const auto *call = dyn_cast_or_null<CXXMemberCallExpr>(
      steps.empty() ? nullptr : ast::bare(dyn_cast<Expr>(steps.back())));
  const Expr *vector =
      call && call->getNumArgs() == 1 ? ast::containerOf(*call, {"push_back"}) : nullptr;
  const auto computes = [](const Stmt &part) {
    return isa<BinaryOperator>(part) && cast<Expr>(part).getType()->isFloatingType();
  };
  const auto isOtherWork = [&](const Stmt &part) {
    const auto *applied = dyn_cast<CXXOperatorCallExpr>(&part);
    return isLoop(part) || (isa<CallExpr>(part) && &part != call &&
                            (!applied || applied->getOperator() != OO_Subscript));
  };
  return vector && call->getArg(0)->getType()->isArithmeticType() && anyWithin(body, computes) &&
                 !anyWithin(body, isOtherWork)
             ? vector
             : nullptr;
}

} // namespace

std::vector<Finding> findAppendingLoops(ASTContext &ast, const ast::CallGraph &calls) {
  std::vector<Finding> findings;
  if (!ast.getLangOpts().CPlusPlus)
    return findings;
  const Locator locate(ast.getSourceManager());
  for (const FunctionDecl *function : calls.functions())
    anyWithin(function->isDependentContext() ? nullptr : function->getBody(),
              [&](const Stmt &loop) {
                if (const Expr *vector =
                        isa<ForStmt, CXXForRangeStmt>(loop) ? vectorFilledBy(loop) : nullptr)
                  findings.push_back(
                      {.rule = kSimdCall,
                       .level = Level::Note,
                       .where = locate(loop.getBeginLoc()),
                       .function = displayName(*function),
                       .message = text("'push_back' tests the capacity of {0} for each element, "
                                       "which stops vectorization",
                                       quote(spelling(*vector, ast))),
                       .advice = {"resize the vector before the loop, and store to its elements"}});
                return false;
              });
  return findings;
}

} // namespace lanelint
