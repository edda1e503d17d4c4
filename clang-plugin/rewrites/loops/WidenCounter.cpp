// Gives an unsigned counter the wider type of its bound, so that it cannot wrap on the way there.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether only sums and products of values that are not negative lead from a use to a subscript.
bool onlyIndexes(const Expr *use, const Site &site) {
  const Stmt *user = site.variables.parentOf(use);
  for (; isa_and_nonnull<ImplicitCastExpr, ParenExpr, BinaryOperator>(user);
       user = site.variables.parentOf(user))
    if (const auto *binary = dyn_cast<BinaryOperator>(user)) {
      const auto isNotNegative = [](const Expr *side) {
        return isa<IntegerLiteral>(bare(side)) || bare(side)->getType()->isUnsignedIntegerType();
      };
      if ((binary->getOpcode() != BO_Add && binary->getOpcode() != BO_Mul) ||
          !isNotNegative(binary->getLHS()) || !isNotNegative(binary->getRHS()))
        return false;
    }
  const auto *applied = dyn_cast_or_null<CXXOperatorCallExpr>(user);
  return isa_and_nonnull<ArraySubscriptExpr>(user) ||
         (applied && applied->getOperator() == OO_Subscript &&
          isContainer(applied->getArg(0)->getType()));
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  if (site.finding.rule != kSimdControlFlow || !loop.counter || loop.stride < 1 ||
      !loop.counter->getType()->isUnsignedIntegerType() ||
      !site.variables.isDeclaredIn(loop.counter, loop.loop) ||
      site.variables.isNamedInType(loop.counter) ||
      variableOf(loop.test->getLHS()) != loop.counter ||
      loop.counter->getType()->getContainedAutoType())
    return;
  const Expr *bound = bare(loop.test->getRHS());
  // A size's type may be a name of the library's, which holds in every build.
  const auto *alias = bound->getType()->getAs<TypedefType>();
  std::string type = writtenTypeOf(*bound, site.variables);
  if (containerOf(*bound, {"size"}) ||
      (type.empty() && alias && isNamed(alias->getDecl(), {"size_t"}) &&
       alias->getDecl()->isInStdNamespace()))
    type = "std::size_t";
  const auto written =
      site.context.source.rangeOf({loop.counter->getBeginLoc(), loop.counter->getTypeSpecEndLoc()});
  const Expr *start = bare(loop.start);
  if (type.empty() || !written ||
      site.nest.ast.getIntWidth(bound->getType()) <=
          site.nest.ast.getIntWidth(loop.counter->getType()) ||
      !(isa<IntegerLiteral>(start) ||
        ASTContext::hasSameUnqualifiedType(start->getType(), loop.counter->getType())) ||
      !site.context.preprocessing.isMovable(loop.loop->getSourceRange()) ||
      !llvm::all_of(site.variables.usesIn(loop.counter, loop.body),
                    [&](const Expr *use) { return onlyIndexes(use, site); }))
    return;
  site.offer(Fix{text("make {0} a {1}, provided that no index is meant to wrap at 2^32",
                      quote(loop.counter->getName()), quote(type)),
                 Safety::Unsafe,
                 {written->replacedBy(type)}});
}

const Registered<Rewrite> kRewrite({"widen-counter", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
