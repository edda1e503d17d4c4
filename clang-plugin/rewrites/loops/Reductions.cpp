#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `target` becomes `value` if `test` gives `when`.
std::optional<Extremum> compared(const Expr *test, bool when, const Expr *target, const Expr *value,
                                 const ASTContext &ast) {
  const auto *comparison = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
  if (!comparison || !comparison->isRelationalOp())
    return std::nullopt;
  BinaryOperatorKind op = comparison->getOpcode();
  if (isSame(*comparison->getLHS(), *target, ast) && isSame(*comparison->getRHS(), *value, ast))
    op = BinaryOperator::reverseComparisonOp(op);
  else if (!isSame(*comparison->getLHS(), *value, ast) ||
           !isSame(*comparison->getRHS(), *target, ast))
    return std::nullopt;
  return Extremum{target, value, (op == BO_GT || op == BO_GE) == when,
                  when ? std::optional(op) : std::nullopt};
}

std::optional<Extremum> matched(const Stmt *statement, const ASTContext &ast) {
  if (const auto *branch = dyn_cast<IfStmt>(statement)) {
    const std::vector<const Stmt *> steps = statementsOf(branch->getThen());
    for (const Stmt *step : steps) {
      const BinaryOperator *assignment = assignmentOf(step);
      if (!assignment || branch->getElse() || branch->getInit() || branch->getConditionVariable())
        return std::nullopt;
      if (auto found = compared(branch->getCond(), /*when=*/true, assignment->getLHS(),
                                assignment->getRHS(), ast)) {
        found->others = steps;
        llvm::erase(found->others, step);
        return found;
      }
    }
  }
  const BinaryOperator *assignment = assignmentOf(statement);
  if (!assignment)
    return std::nullopt;
  const Expr *target = assignment->getLHS();
  const Expr *value = assignment->getRHS()->IgnoreParenImpCasts();
  if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
    const bool when = isSame(*choice->getFalseExpr(), *target, ast);
    if (when || isSame(*choice->getTrueExpr(), *target, ast))
      return compared(choice->getCond(), when, target,
                      when ? choice->getTrueExpr() : choice->getFalseExpr(), ast);
  }
  const auto *call = dyn_cast<CallExpr>(value);
  const FunctionDecl *callee = call && call->getNumArgs() == 2 ? call->getDirectCallee() : nullptr;
  if (callee && callee->isInStdNamespace() && callee->getIdentifier() &&
      (callee->getName() == "min" || callee->getName() == "max"))
    for (const unsigned own : {0, 1})
      if (isSame(*call->getArg(own), *target, ast))
        return Extremum{target, call->getArg(1 - own), callee->getName() == "max"};
  return std::nullopt;
}

} // namespace

std::optional<Extremum> extremumOf(const Stmt *statement, const Nest &nest) {
  std::optional<Extremum> found = matched(statement, nest.ast);
  if (!found)
    return found;
  found->value = found->value->IgnoreImplicit()->IgnoreParenImpCasts();
  const VarDecl *scalar = variableOf(found->target);
  const auto isImpure = [&](const Stmt *node) { return nest.variables.isWithin(node, statement); };
  if (!nest.variables.isScalar(scalar) || nest.variables.isDeclaredIn(scalar, nest.top().loop) ||
      !ASTContext::hasSameUnqualifiedType(found->value->getType(), scalar->getType()) ||
      !nest.variables.usesIn(scalar, found->value).empty() ||
      llvm::any_of(nest.unknown, isImpure) ||
      llvm::any_of(nest.accessesIn(found->value), [](const Access *a) { return a->writes; }) ||
      nest.variables.usesIn(scalar, nest.top().loop).size() !=
          nest.variables.usesIn(scalar, statement).size())
    return std::nullopt;
  return found;
}

const Expr *accumulatorOf(const Stmt *statement, const Site &site) {
  const Expr *target = nullptr;
  if (const auto update = updateOf(statement, site.nest.ast)) {
    target = update->target;
  } else if (const BinaryOperator *assignment = assignmentOf(statement)) {
    const Expr *first = assignment->getRHS()->IgnoreParenImpCasts();
    while (isa<BinaryOperator>(first) && cast<BinaryOperator>(first)->isAdditiveOp())
      first = cast<BinaryOperator>(first)->getLHS()->IgnoreParenImpCasts();
    target = isSame(*first, *assignment->getLHS(), site.nest.ast) ? assignment->getLHS() : nullptr;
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
  return !updates.empty() && llvm::all_of(site.nest.accesses, [&](const Access &access) {
    return isUpdated(access) ||
           ((!access.scalar || !access.writes || !access.type->isFloatingType() ||
             site.nest.isPrivate(access.scalar, *access.level)) &&
            llvm::none_of(updates, [&](const Stmt *update) {
              return isSame(*accumulatorOf(update, site), *access.expression, site.nest.ast);
            }));
  });
}

} // namespace lanelint::loops
