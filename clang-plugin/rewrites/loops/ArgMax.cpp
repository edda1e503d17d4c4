// Finds an extreme value in one pass, and the place where it occurs in another.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/ast/Rounding.h"
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `if (a[i] > a[k]) k = i;`, which keeps the value only by its index.
std::optional<Extremum> byIndex(const IfStmt &branch, Site &site) {
  using namespace shapes;
  const Match found(
      ifStmt(plainIf(), unless(hasElse(anything())),
             hasCondition(
                 bared(binaryOperator(hasAnyOperatorName("<", "<=", ">", ">=")).bind("test"))),
             hasThen(soleStatement(operation("=", expr(someVariable("index")).bind("to"),
                                             expr(theVariable(site.loop.counter)).bind("from"))))),
      &branch, site.nest.ast);
  if (!found || site.loop.steps.size() != 1 ||
      !haveSameType(*found.get("to"), *bare(found.get("from")), site.variables))
    return std::nullopt;
  const auto *test = found.get<BinaryOperator>("test");
  const auto *index = found.get<VarDecl>("index");
  const bool flipped = site.variables.usesIn(index, test->getRHS()).empty();
  const Expr *value = (flipped ? test->getRHS() : test->getLHS())->IgnoreParenImpCasts();
  const Expr *best = (flipped ? test->getLHS() : test->getRHS())->IgnoreParenImpCasts();
  const Changes atIndex = site.write.substitute(site.loop.counter, value, index->getName());
  if (!site.variables.usesIn(index, value).empty() ||
      site.write.spell(value, atIndex) != site.write.spell(best))
    return std::nullopt;
  const auto op =
      flipped ? BinaryOperator::reverseComparisonOp(test->getOpcode()) : test->getOpcode();
  return Extremum{best, value, op == BO_GT || op == BO_GE, op, statementsOf(branch.getThen())};
}

/// Only the last winner leaves a trace, if winners set scalars that nothing but the test reads.
bool onlyLastWinnerCounts(const Extremum &found, const Site &site) {
  const LoopLevel &loop = site.loop;
  const auto *branch = cast<IfStmt>(loop.steps.back());
  const auto setsOneOther = [&](const Stmt *step) {
    return assignmentOf(step) &&
           variableOf(assignmentOf(step)->getLHS()) != variableOf(found.target) &&
           llvm::count_if(site.nest.accessesIn(step), std::mem_fn(&Access::writes)) == 1;
  };
  return llvm::all_of(found.others, setsOneOther) &&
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

/// The statements ahead of the test that `user` needs.
std::string leadFor(const Stmt *user, const Changes &changes, Site &site) {
  std::vector<const Stmt *> needed{user};
  std::string code;
  for (const size_t index : llvm::reverse(llvm::seq(site.loop.steps.size() - 1))) {
    const Stmt *step = site.loop.steps[index];
    if (llvm::any_of(site.nest.accessesIn(step), [&](const Access *access) {
          return access->writes && llvm::any_of(needed, [&](const Stmt *later) {
                   return mentions(later, access->scalar);
                 });
        })) {
      needed.push_back(step);
      code.insert(0, site.write.step(site.loop, index, changes));
    }
  }
  return code;
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  const auto *branch = dyn_cast<IfStmt>(loop.steps.back());
  if (!branch || !loop.countsUp() || !site.isPlainLoop() || !site.ownsCounter())
    return;
  std::optional<Extremum> found = extremumOf(branch, site.nest);
  found = found ? found : byIndex(*branch, site);
  // The second pass would find no match for a value that it rounds differently.
  if (!found || found->others.empty() || !found->wins || !onlyLastWinnerCounts(*found, site) ||
      !roundsAlike(loop.body, site.variables))
    return;

  Writer &write = site.write;
  const QualType type = found->value->getType();
  const char *kind = found->largest ? "largest" : "smallest";
  const std::string best = write.fresh(kind);
  const std::string old = asOperand(write.spell(found->target));
  const std::string spelled = write.spell(found->value);
  const std::string value =
      isa<BinaryOperator, ConditionalOperator>(found->value) ? "(" + spelled + ")" : spelled;
  std::string better =
      site.context.isGcc ? "" : write.extreme(found->largest, *found->value, best, spelled);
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
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  const std::string none =
      write.formula(takesFirst ? range.end : range.first - 1, loop.counter, math);
  const Changes atMatch = write.substitute(loop.counter, loop.body, at);
  const std::string lead = leadFor(branch->getCond(), {}, site);
  std::string action = leadFor(branch->getThen(), atMatch, site);
  action += write.body(
      {.loop = branch, .body = branch->getThen(), .steps = statementsOf(branch->getThen())},
      atMatch);
  const std::string search =
      text("{0} {1} = {2};\n", index, at, none) +
      write.block(write.header(loop),
                  lead +
                      text("const {0} {1} = {2} == {3} ? {4} : {5};\n", index, match, value, best,
                           loop.counter->getName(), none) +
                      text("{0} = {1} {2} {0} ? {1} : {0};\n", at, match, takesFirst ? "<" : ">")) +
      (takesFirst ? action : write.block(text("if ({0} > {1})", at, none), action));
  const std::string code =
      write.declare(*found->value, best, old, /*isConst=*/false) +
      Writer::bulk(write.block(write.header(loop), lead + text("{0} = {1};\n", best, better))) +
      write.commentsAround(loop, loop.steps.size() - 1) +
      write.block(text("if ({0} {1} {2})", best, BinaryOperator::getOpcodeStr(*found->wins), old),
                  search);
  site.offer(text("find the {0} value first, then where it occurs", kind),
             variableOf(found->target) ? code : write.guarded(loop, code));
}

const Registered<Rewrite> kRewrite({"arg-max", forLoops(plan), Copied});

} // namespace
} // namespace lanelint::loops
