#include "clang-plugin/ast/Updates.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"

namespace lanelint::ast {

using namespace clang;

std::optional<Update> updateOf(const Stmt *statement, const Variables &scope) {
  using namespace shapes;
  static const StatementMatcher kUpdate = bared(
      anyOf(unaryOperator(hasAnyOperatorName("++", "--"), hasUnaryOperand(expr().bind("target")))
                .bind("stepped"),
            binaryOperator(hasAnyOperatorName("+=", "-=", "*="), hasLHS(expr().bind("target")),
                           hasRHS(expr().bind("amount")))
                .bind("compound"),
            operation("=", someExpr("target"),
                      bared(binaryOperator(hasAnyOperatorName("+", "-", "*")).bind("value")))));
  const Match found(kUpdate, statement, scope.ast);
  if (!found)
    return std::nullopt;
  const Expr *target = found.get("target");
  if (const auto *stepped = found.get<UnaryOperator>("stepped"))
    return Update{target, nullptr, stepped->isIncrementOp() ? BO_Add : BO_Sub};
  if (const auto *compound = found.get<BinaryOperator>("compound"))
    return Update{target, found.get("amount"),
                  BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())};
  const auto *value = found.get<BinaryOperator>("value");
  // `x = x + 1u` converts `x` just as `x += 1u` does.
  if (isSame(*target, *bare(value->getLHS()), scope))
    return Update{target, value->getRHS(), value->getOpcode()};
  if (value->getOpcode() != BO_Sub && isSame(*target, *bare(value->getRHS()), scope))
    return Update{target, value->getLHS(), value->getOpcode()};
  return std::nullopt;
}

std::optional<CountedLoop> asCounted(const Stmt *statement, const Variables &scope) {
  const auto *loop = dyn_cast_or_null<ForStmt>(statement);
  const auto update = loop && loop->getCond() ? updateOf(loop->getInc(), scope) : std::nullopt;
  const VarDecl *counter = update ? variableOf(update->target) : nullptr;
  if (!counter || update->operation == BO_Mul || !counter->getType()->isIntegerType() ||
      !scope.isScalar(counter) || scope.isWrittenIn(counter, loop->getBody()) ||
      scope.isWrittenIn(counter, loop->getCond()) ||
      (update->amount && scope.isWrittenIn(counter, update->amount)))
    return std::nullopt;
  using namespace shapes;
  const Match start(anyOf(declStmt(hasSingleDecl(
                              varDecl(equalsNode(counter), hasInitializer(expr().bind("start"))))),
                          operation("=", theVariable(counter), someExpr("start"))),
                    loop->getInit(), scope.ast);
  if (loop->getInit() && !start)
    return std::nullopt;
  return CountedLoop{loop, counter, start.get("start"), update->amount,
                     update->operation == BO_Sub};
}

} // namespace lanelint::ast
