// Finds where a loop ends first, and then does its work over a known range.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// A search that stays scalar pays only if the work costs this many times as much.
constexpr double kLeastWork = 1.6;

bool leaves(const Stmt *statement) {
  const auto *call = dyn_cast<CallExpr>(statement);
  return isa<BreakStmt, ReturnStmt, CXXThrowExpr>(statement) ||
         (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn());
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

class SplitSearch : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Copied; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
    const IfStmt *exit = exitOf(site);
    if (!exit || !loop.countsUp() || site.nest.levels.size() > 1 || !site.ownsCounter() ||
        !site.dependences.isModelled() || !keepsNames(site))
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
    const Formula stopped = Formula::term(stop);
    const Changes atStop = write.substitute(loop.counter, loop.body, stopped);
    const Level branch{
        .loop = exit, .body = exit->getThen(), .steps = statementsOf(exit->getThen())};
    std::string work;
    std::string last;
    std::string remarks;
    unsigned cost = 0;
    for (const auto &[index, step] : llvm::enumerate(loop.steps)) {
      if (step == exit) {
        remarks = write.comments(loop, index);
        for (size_t before = 0; before < index; ++before)
          last += write.step(loop, before, atStop);
        for (const auto &[inner, action] : llvm::enumerate(branch.steps))
          last += isa<BreakStmt>(action) ? write.comments(branch, inner)
                                         : write.step(branch, inner, atStop);
      } else {
        work += write.step(loop, index);
        cost += costOf(step);
      }
    }
    const std::string inRange =
        write.spell(loop.test, write.substitute(loop.counter, loop.test, stopped));
    std::string code =
        text("{0} {1} = {2};\n", write.typeOf(loop.counter), stop, write.spell(loop.start)) +
        write.block(text("for (; {0}; ++{1})", inRange, stop),
                    remarks + write.block("if (" + write.spell(exit->getCond(), atStop) + ")",
                                          "break;\n")) +
        write.block(
            write.header(loop, {{loop.test, text("{0} < {1}", loop.counter->getName(), stop)}}),
            work);
    if (!last.empty())
      code += write.block("if (" + inRange + ")", last);
    Candidate *added =
        cost == 0 ? nullptr
                  : site.offer("search for the exit first, then do the work up to it", code);
    if (added && cost < costOf(exit->getCond()) * kLeastWork)
      added->confirm = [vectorizes = added->confirm](const FixTrial &trial) {
        const bool all = llvm::all_of(trial.after.loops, [&](const LoopRecord &record) {
          return record.vectorized || !trial.region.contains(record.where);
        });
        return all ? vectorizes(trial) : std::nullopt;
      };
  }
};

const Rewrites::Add<SplitSearch> kRegistration("split-search", "");

} // namespace
} // namespace lanelint::loops
