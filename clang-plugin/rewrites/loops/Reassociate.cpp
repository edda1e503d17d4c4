// Lets the compiler reorder the floating-point sums and products of one loop.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The floating-point variable or fixed element that a statement adds to or multiplies.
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
  return (scalar ? !site.variables.isDeclaredIn(scalar, site.loop.loop)
                 : site.nest.isInvariant(target))
             ? target
             : nullptr;
}

/// Whether the loop accumulates, and never looks at a partial result. A compensated sum does.
bool onlyAccumulates(const Site &site) {
  std::vector<const Stmt *> updates;
  anyWithin(site.loop.body, [&](const Stmt &node) {
    if (isa<BinaryOperator, UnaryOperator>(node) && accumulatorOf(&node, site))
      updates.push_back(&node);
    return false;
  });
  const auto isUpdated = [&](const Access &access) {
    return llvm::any_of(
        updates, [&](const Stmt *u) { return site.variables.isWithin(access.expression, u); });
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

/// `if (c) s += x;` as `s += c ? x : 0;`, or empty.
std::string asSelect(const Stmt *step, Site &site) {
  const auto *branch = dyn_cast<IfStmt>(step);
  if (!branch || branch->getElse() || branch->getInit() || branch->getConditionVariable())
    return "";
  const std::vector<const Stmt *> inner = statementsOf(branch->getThen());
  const auto update = inner.size() == 1 ? updateOf(inner.front(), site.nest.ast) : std::nullopt;
  if (!update || !update->amount || !variableOf(accumulatorOf(inner.front(), site)))
    return "";
  Writer &write = site.write;
  const std::string old = write.spell(step);
  const auto *test = branch->getCond()->IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(test);
  if (StringRef(old).contains("//") || StringRef(old).contains("/*") ||
      isa<ConditionalOperator>(test) ||
      (binary && (binary->isAssignmentOp() || binary->isCommaOp())))
    return "";
  return text("{0} {1}= {2} ? {3} : {4}{5}", write.spell(update->target),
              BinaryOperator::getOpcodeStr(update->operation), write.spell(test),
              write.spell(update->amount), update->operation == BO_Mul ? 1 : 0,
              old.ends_with('}') ? ";" : "");
}

class Reassociate : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Reordered; }

protected:
  void plan(Site &site) const override {
    if (site.context.isGcc || site.finding.rule == "simd-strided-access" || !onlyAccumulates(site))
      return;
    Writer &write = site.write;
    const std::string pragma = "#pragma clang fp reassociate(on)\n";
    const std::string plain = write.body(site.loop);
    std::string selected;
    for (const auto &[index, step] : llvm::enumerate(site.loop.steps)) {
      const std::string select = asSelect(step, site);
      selected +=
          write.step(site.loop, index, select.empty() ? Changes() : Changes{{step, select}});
    }
    if (selected != plain)
      site.offer(
          "add a zero where the test fails, and let the sum be reordered, which changes rounding",
          write.block(write.header(site.loop), pragma + selected), Safety::Unsafe);
    site.offer("let this loop's arithmetic be reordered, which changes rounding",
               write.block(write.header(site.loop), pragma + plain), Safety::Unsafe);
  }
};

const Rewrites::Add<Reassociate> kRegistration("reassociate", "");

} // namespace
} // namespace lanelint::loops
