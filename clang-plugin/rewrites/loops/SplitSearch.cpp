// Finds where a loop ends first, and then does its work over a known range.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr unsigned kBlock = 32;

/// Whether the loop's own bound keeps it inside its container.
bool isInBounds(const Access &read, const Site &site) {
  using namespace shapes;
  const Match element(cxxOperatorCallExpr(hasArgument(0, someExpr("container")),
                                          hasArgument(1, theVariable(site.loop.counter))),
                      read.expression, site.nest.ast);
  const Expr *sized = containerOf(*bare(site.loop.test->getRHS()), {"size"});
  return !read.movesWith(site.loop) || (element && sized && site.loop.test->getOpcode() == BO_LT &&
                                        isSame(*element.get("container"), *sized, site.variables));
}

bool leaves(const Stmt *statement) {
  return isa<BreakStmt, ReturnStmt, CXXThrowExpr>(statement) ||
         (calleeOf(statement) && calleeOf(statement)->isNoReturn());
}

/// The `if` that ends the loop, where all that the model does not know lies in its branch.
const IfStmt *exitOf(const Site &site) {
  for (const Stmt *step : site.loop.steps) {
    const auto *branch = dyn_cast<IfStmt>(step);
    if (!branch || branch->getElse() || branch->getInit() || branch->getConditionVariable())
      continue;
    const std::vector<const Stmt *> action = statementsOf(branch->getThen());
    if (!action.empty() && leaves(action.back()) &&
        !anyWithin(branch->getThen(),
                   [&](const Stmt &node) {
                     return &node != action.back() &&
                            isa<BreakStmt, ContinueStmt, GotoStmt, LabelStmt, SwitchCase>(node);
                   }) &&
        llvm::all_of(site.nest.unknown, [&](const Stmt *node) {
          return site.variables.isWithin(node, branch->getThen());
        }))
      return branch;
  }
  return nullptr;
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  // The rule leaves an exit a note where the loop is likely to be short, as in a parser.
  const IfStmt *exit = site.finding.level == Level::Note ? nullptr : exitOf(site);
  if (!exit || !loop.countsUp() || site.nest.levels.size() > 1 || !site.ownsCounter() ||
      !site.dependences.isModelled())
    return;
  for (const Access *read : site.nest.accessesIn(exit->getCond()))
    for (const Access &store : site.nest.accesses)
      if (read->writes ||
          (store.writes && !site.variables.isWithin(store.expression, exit) &&
           (site.dependences.exists(store, *read, Direction::Later) ||
            (&store < read && site.dependences.exists(store, *read, Direction::Same)))))
        return;

  Writer &write = site.write;
  const std::string stop = write.fresh("stop");
  const Changes atStop = write.substitute(loop.counter, loop.body, stop);
  const LoopLevel branch{
      .loop = exit, .body = exit->getThen(), .steps = statementsOf(exit->getThen())};
  std::string work;
  std::string last;
  std::string remarks;
  std::string leave = "break;\n";

  for (const auto &[index, step] : llvm::enumerate(loop.steps)) {
    if (step == exit) {
      remarks = write.commentsAround(loop, index);
      for (size_t before = 0; before < index; ++before)
        last += write.step(loop, before, atStop);
      for (const auto &[inner, action] : llvm::enumerate(branch.steps))
        if (isa<BreakStmt>(action))
          leave = write.step(branch, inner);
        else
          last += write.step(branch, inner, atStop);
    } else {
      work += write.step(loop, index);
    }
  }
  const std::string inRange =
      write.spell(loop.test, write.substitute(loop.counter, loop.test, stop));
  const std::string start =
      text("{0} {1} = {2};\n", write.typeOf(loop.counter), stop, write.spell(loop.start));
  std::string code =
      write.block(text("for (; {0}; ++{1})", inRange, stop),
                  remarks +
                      write.block("if (" + write.spell(exit->getCond(), atStop) + ")", leave)) +
      Writer::bulk(write.block(
          write.header(loop, {{loop.test, text("{0} < {1}", loop.counter->getName(), stop)}}),
          work));
  if (!last.empty())
    code += write.block("if (" + inRange + ")", last);
  if (work.empty())
    return;
  site.offer("search for the exit first, then do the work up to it", start + code);

  // The compiler vectorizes a search only where it can see that reading ahead is harmless.
  const std::vector<const Access *> reads = site.nest.accessesIn(exit->getCond());
  if (!canSpeculate(exit->getCond(), site.variables, Elements::AreReadable) ||
      llvm::any_of(reads, [&](const Access *read) {
        return !read->isContiguousIn(loop) || read->conditional;
      }))
    return;
  // The end of a block is no further than the bound, which the counter must be able to hold.
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop, Arithmetic::Exit::MayBeEarly, stop);
  const Polynomial bound = math.valueOf(loop.test->getRHS());
  if (!math.fits(bound, loop.counter->getType()))
    return;
  const std::string found = write.fresh("found");
  const std::string counter = loop.counter->getName().str();
  const std::string blocks = write.block(
      text("for (; {0} && {1} >= {2}; {3} += {2})", inRange,
           write.number(bound - range.counter, math), kBlock, stop),
      text("int {0} = 0;\n", found) +
          write.block(
              write.header(loop, {{loop.start, stop},
                                  {loop.test, text("{0} < {1} + {2}", counter, stop, kBlock)}}),
              text("{0} |= ({1}){2};\n", found, write.spell(exit->getCond()),
                   exit->getCond()->IgnoreImpCasts()->isKnownToHaveBooleanValue() ? "" : " != 0")) +
          write.block("if (" + found + ")", "break;\n"));
  const bool inBounds =
      llvm::all_of(reads, [&](const Access *read) { return isInBounds(*read, site); });
  site.offer("search for the exit a block at a time, and do the work up to it",
             start + blocks + code,
             inBounds ? "" : "needs the arrays to be readable up to the loop's bound");
}

const Registered<Rewrite> kRewrite({"split-search", forLoops(plan), Copied});

} // namespace
} // namespace lanelint::loops
