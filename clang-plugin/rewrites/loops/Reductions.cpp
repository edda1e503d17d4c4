#include "clang-plugin/rewrites/loops/Reductions.h"

#include "clang-plugin/ast/Matchers.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `target` becomes `value` if the comparison gives `when`.
std::optional<Extremum> compared(const BinaryOperator *comparison, bool when, const Expr *target,
                                 const Expr *value, const Variables &scope) {
  BinaryOperatorKind op = comparison->getOpcode();
  if (isSame(*comparison->getLHS(), *target, scope) && isSame(*comparison->getRHS(), *value, scope))
    op = BinaryOperator::reverseComparisonOp(op);
  else if (!isSame(*comparison->getLHS(), *value, scope) ||
           !isSame(*comparison->getRHS(), *target, scope))
    return std::nullopt;
  return Extremum{target, value, (op == BO_GT || op == BO_GE) == when,
                  when ? std::optional(op) : std::nullopt};
}

std::optional<Extremum> matched(const Stmt *statement, const Variables &scope) {
  using namespace shapes;
  static const StatementMatcher kComparison =
      bared(binaryOperator(hasAnyOperatorName("<", "<=", ">", ">=")).bind("test"));
  static const StatementMatcher kKeepsBest = anyOf(
      ifStmt(plainIf(), hasCondition(kComparison), hasThen(stmt().bind("then"))),
      operation("=", someExpr("target"),
                bared(anyOf(conditionalOperator(hasCondition(kComparison)).bind("choice"),
                            callExpr(argumentCountIs(2),
                                     callee(functionDecl(hasAnyName("::std::min", "::std::max"))))
                                .bind("call")))));
  const Match found(kKeepsBest, statement, scope.ast);
  const auto *test = found.get<BinaryOperator>("test");
  const Expr *target = found.get("target");
  if (const Stmt *then = found.get<Stmt>("then")) {
    const std::vector<const Stmt *> steps = statementsOf(then);
    for (const Stmt *step : ArrayRef(steps).take_while(assignmentOf))
      if (auto best = compared(test, /*when=*/true, assignmentOf(step)->getLHS(),
                               assignmentOf(step)->getRHS(), scope)) {
        best->others = steps;
        llvm::erase(best->others, step);
        return best;
      }
  } else if (const auto *choice = found.get<ConditionalOperator>("choice")) {
    const bool when = isSame(*choice->getFalseExpr(), *target, scope);
    if (when || isSame(*choice->getTrueExpr(), *target, scope))
      return compared(test, when, target, when ? choice->getTrueExpr() : choice->getFalseExpr(),
                      scope);
  } else if (const auto *call = found.get<CallExpr>("call")) {
    for (const unsigned own : {0, 1})
      if (isSame(*call->getArg(own), *target, scope))
        return Extremum{target, call->getArg(1 - own), isNamed(calleeOf(call), {"max"})};
  }
  return std::nullopt;
}

std::optional<Extremum> checked(const Stmt *statement, const Nest &nest) {
  std::optional<Extremum> found = matched(statement, nest.variables);
  if (!found)
    return found;
  found->value = unconverted(found->value, nest.ast);
  const VarDecl *scalar = variableOf(found->target);
  const auto isImpure = [&](const Stmt *node) { return nest.variables.isWithin(node, statement); };
  if (!nest.variables.isScalar(scalar) || nest.variables.isDeclaredIn(scalar, nest.top().loop) ||
      isa<ImplicitCastExpr>(found->value) ||
      !haveSameType(*found->value, *found->target, nest.variables) ||
      !nest.variables.usesIn(scalar, found->value).empty() ||
      llvm::any_of(nest.unknown, isImpure) ||
      llvm::any_of(nest.accessesIn(found->value), [](const Access *a) { return a->writes; }) ||
      nest.variables.usesIn(scalar, nest.top().loop).size() !=
          nest.variables.usesIn(scalar, statement).size())
    return std::nullopt;
  return found;
}

} // namespace

std::optional<Extremum> extremumOf(const Stmt *statement, const Nest &nest) {
  const auto *branch = dyn_cast_or_null<IfStmt>(statement);
  return branch && branch->getElse() ? std::nullopt : checked(statement, nest);
}

std::optional<Extremum> extremumBeforeElse(const IfStmt &branch, const Nest &nest) {
  const std::optional<Extremum> found = checked(&branch, nest);
  return found && !mentions(branch.getElse(), variableOf(found->target)) ? found : std::nullopt;
}

const Expr *accumulatorOf(const Stmt *statement, const Site &site) {
  const Expr *target = nullptr;
  if (const auto update = updateOf(statement, site.variables)) {
    target = update->target;
  } else if (const BinaryOperator *assignment = assignmentOf(statement)) {
    const Expr *first = assignment->getRHS()->IgnoreParenImpCasts();
    while (isa<BinaryOperator>(first) && cast<BinaryOperator>(first)->isAdditiveOp())
      first = cast<BinaryOperator>(first)->getLHS()->IgnoreParenImpCasts();
    target = isSame(*first, *assignment->getLHS(), site.variables) ? assignment->getLHS() : nullptr;
  }
  if (!target || !target->getType()->isRealFloatingType())
    return nullptr;
  const VarDecl *scalar = variableOf(target);
  const bool outlives =
      scalar ? !site.variables.isDeclaredIn(scalar, site.loop.loop) : site.nest.isInvariant(target);
  return outlives ? target : nullptr;
}

bool onlyAccumulates(const Site &site) {
  std::vector<const Stmt *> updates;
  anyWithin(site.loop.body, [&](const Stmt &node) {
    if (isa<BinaryOperator, UnaryOperator>(node) && accumulatorOf(&node, site))
      updates.push_back(&node);
    return false;
  });
  const auto isUpdated = [&](const Access &access) {
    return (access.step >= 0 && extremumOf(site.loop.steps[access.step], site.nest)) ||
           llvm::any_of(updates, [&](const Stmt *u) {
             return site.variables.isWithin(access.expression, u);
           });
  };
  // Nothing may see a partial result: no other update, and its own only to add to it.
  const auto isHidden = [&](const Stmt *update) {
    const Expr &target = *accumulatorOf(update, site);
    const auto own = [&](const Stmt *other) {
      return isSame(*accumulatorOf(other, site), target, site.variables);
    };
    const auto multiplies = [&](const Stmt *other) {
      const auto step = updateOf(other, site.variables);
      return step && step->operation == BO_Mul;
    };
    std::set<const Expr *> named;
    for (const Access &access : site.nest.accesses)
      if (isSame(target, *access.expression, site.variables))
        named.insert(access.expression);
    size_t expected = 0;
    for (const Stmt *other : llvm::make_filter_range(updates, own)) {
      expected += assignmentOf(other) ? 2 : 1;
      if (multiplies(other) != multiplies(update))
        return false;
    }
    return named.size() <= expected;
  };
  return !updates.empty() && llvm::all_of(updates, isHidden) &&
         llvm::all_of(site.nest.accesses, [&](const Access &access) {
           return isUpdated(access) ||
                  ((!access.scalar || !access.writes || !access.type->isFloatingType() ||
                    site.nest.isPrivate(access.scalar, *access.level)) &&
                   llvm::none_of(updates, [&](const Stmt *update) {
                     return isSame(*accumulatorOf(update, site), *access.expression,
                                   site.variables);
                   }));
         });
}

} // namespace lanelint::loops
