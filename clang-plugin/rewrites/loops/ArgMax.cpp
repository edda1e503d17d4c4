// Finds an extreme value in one pass, and the place where it occurs in another.
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `if (a[i] > a[k]) k = i;`, which keeps the value only by its index.
std::optional<Extremum> byIndex(const IfStmt &branch, Site &site) {
  const std::vector<const Stmt *> steps = statementsOf(branch.getThen());
  const BinaryOperator *assignment = steps.size() == 1 ? assignmentOf(steps.front()) : nullptr;
  const auto *test = dyn_cast<BinaryOperator>(branch.getCond()->IgnoreParenImpCasts());
  const VarDecl *index = assignment ? variableOf(assignment->getLHS()) : nullptr;
  if (!index || !test || !test->isRelationalOp() || branch.getElse() ||
      site.loop.steps.size() != 1 || variableOf(assignment->getRHS()) != site.loop.counter ||
      !ASTContext::hasSameType(index->getType(), site.loop.counter->getType()))
    return std::nullopt;
  const bool flipped = site.variables.usesIn(index, test->getRHS()).empty();
  const Expr *value = (flipped ? test->getRHS() : test->getLHS())->IgnoreParenImpCasts();
  const Expr *best = (flipped ? test->getLHS() : test->getRHS())->IgnoreParenImpCasts();
  const Changes atIndex =
      site.write.substitute(site.loop.counter, value, Formula::term(index->getName().str()));
  if (!site.variables.usesIn(index, value).empty() ||
      site.write.spell(value, atIndex) != site.write.spell(best))
    return std::nullopt;
  const auto op =
      flipped ? BinaryOperator::reverseComparisonOp(test->getOpcode()) : test->getOpcode();
  return Extremum{best, value, op == BO_GT || op == BO_GE, op, steps};
}

/// Only the last winner leaves a trace, if winners set scalars that nothing but the test reads.
bool onlyLastWinnerCounts(const Extremum &found, const Site &site) {
  const Level &loop = site.loop;
  const auto *branch = cast<IfStmt>(loop.steps.back());
  return llvm::all_of(found.others, assignmentOf) &&
         llvm::all_of(site.nest.accesses, [&](const Access &access) {
           const bool local = site.variables.isDeclaredIn(access.scalar, loop.body);
           if (access.writes)
             return access.scalar &&
                    local != site.variables.isWithin(access.expression, branch->getThen());
           return !access.scalar || local ||
                  !site.variables.isWrittenIn(access.scalar, loop.body) ||
                  (site.variables.isWithin(access.expression, branch->getCond()) &&
                   !site.variables.isWithin(access.expression, found.value));
         });
}

/// Both passes must compute the same values, which the compiler need not do if it may regroup them.
bool isRepeatable(const Site &site) {
  const LangOptions &options = site.nest.ast.getLangOpts();
  return (!options.AllowFPReassoc && options.getDefaultFPContractMode() != LangOptions::FPM_Fast &&
          !site.context.isGcc) ||
         !anyWithin(site.loop.body, [](const Stmt &node) {
           const auto *binary = dyn_cast<BinaryOperator>(&node);
           return binary && !assignmentOf(binary) && binary->getType()->isFloatingType();
         });
}

class ArgMax : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Copied; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
    const auto *branch = dyn_cast<IfStmt>(loop.steps.back());
    if (!branch || !loop.countsUp() || !site.isPlainLoop() || !site.ownsCounter() ||
        !keepsNames(site))
      return;
    std::optional<Extremum> found = extremumOf(branch, site.nest);
    found = found ? found : byIndex(*branch, site);
    if (!found || found->others.empty() || !found->wins || !onlyLastWinnerCounts(*found, site) ||
        !isRepeatable(site))
      return;

    Writer &write = site.write;
    const QualType type = found->value->getType();
    const char *kind = found->largest ? "largest" : "smallest";
    const std::string best = write.fresh(kind);
    const std::string old = write.formula(found->target).str();
    const std::string spelled = write.spell(found->value);
    const std::string value =
        isa<BinaryOperator, ConditionalOperator>(found->value) ? "(" + spelled + ")" : spelled;
    std::string better =
        site.context.isGcc ? "" : write.extreme(found->largest, type, best, spelled);
    if (type->isIntegerType())
      better = text("{0} {1} {2} ? {0} : {2}", value, found->largest ? ">" : "<", best);
    const bool takesFirst = *found->wins == BO_GT || *found->wins == BO_LT;
    if (better.empty() || (!takesFirst && !(loop.first->isConstant() &&
                                            loop.counter->getType()->isSignedIntegerType())))
      return;

    // The first or the last matching index is itself an extreme, and vectorizes as one.
    const std::string at = write.fresh(takesFirst ? "first" : "last");
    const std::string match = write.fresh("match");
    const std::string index = write.typeOf(loop.counter);
    const std::string none = (takesFirst ? write.endOf(loop) : write.formula(loop.start) - 1).str();
    const Changes atMatch = write.substitute(loop.counter, loop.body, Formula::term(at));
    std::string lead;
    std::string action;
    for (size_t step = 0; step + 1 < loop.steps.size(); ++step) {
      lead += write.step(loop, step);
      action += write.step(loop, step, atMatch);
    }
    action += write.body(
        {.loop = branch, .body = branch->getThen(), .steps = statementsOf(branch->getThen())},
        atMatch);
    const std::string search =
        text("{0} {1} = {2};\n", index, at, none) +
        write.block(
            write.header(loop),
            lead +
                text("const {0} {1} = {2} == {3} ? {4} : {5};\n", index, match, value, best,
                     loop.counter->getName(), none) +
                text("{0} = {1} {2} {0} ? {1} : {0};\n", at, match, takesFirst ? "<" : ">")) +
        (takesFirst ? action : write.block(text("if ({0} > {1})", at, none), action));
    const std::string code =
        write.declare(type, best, old, /*isConst=*/false) +
        write.block(write.header(loop), lead + text("{0} = {1};\n", best, better)) +
        write.commentsAround(loop, loop.steps.size() - 1) +
        write.block(text("if ({0} {1} {2})", best, BinaryOperator::getOpcodeStr(*found->wins), old),
                    search);
    site.offer(text("find the {0} value first, then where it occurs", kind),
               variableOf(found->target) ? code : write.guarded(loop, code));
  }
};

const Rewrites::Add<ArgMax> kRegistration("arg-max", "");

} // namespace
} // namespace lanelint::loops
