// Gives the two branches of an `if` a loop each, where one feeds later iterations of the other.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether all iterations of `early` may run before any of `late`. No iteration runs both.
bool canPrecede(const Stmt *early, const Stmt *late, Site &site) {
  for (const Access *source : site.nest.accessesIn(late))
    for (const Access *sink : site.nest.accessesIn(early))
      if (site.dependences.exists(*source, *sink, Direction::Later))
        return false;
  return true;
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  const auto *branch = dyn_cast<IfStmt>(loop.steps.front());
  if (site.finding.rule != kSimdDependence || loop.steps.size() != 1 || !branch ||
      !branch->getElse() || !site.isPlainLoop() ||
      llvm::any_of(site.nest.accessesIn(branch->getCond()),
                   [&](const Access *read) {
                     return read->writes || site.dependences.isOverwritten(*read);
                   }) ||
      llvm::any_of(site.nest.accesses, [&](const Access &a) { return !a.isContiguousIn(loop); }))
    return;
  const bool thenFirst = canPrecede(branch->getThen(), branch->getElse(), site);
  if (!thenFirst && !canPrecede(branch->getElse(), branch->getThen(), site))
    return;
  Writer &write = site.write;
  const std::string test = write.spell(branch->getCond());
  const std::string remarks = write.commentsAround(loop, 0);
  const auto part = [&](const Stmt *body, const std::string &condition, const std::string &before) {
    const LoopLevel arm{.loop = branch, .body = body, .steps = statementsOf(body)};
    // Two passes pay only if both are in vectors.
    return Writer::bulk(write.block(
        write.header(loop), before + write.block("if (" + condition + ")", write.body(arm))));
  };
  const std::string then = part(branch->getThen(), test, remarks);
  const std::string otherwise = part(branch->getElse(), "!(" + test + ")", "");
  site.offer("give each branch a loop of its own", thenFirst ? then + otherwise : otherwise + then);
}

const Registered<Rewrite> kRewrite({"split-branches", forLoops(plan), Distributed});

} // namespace
} // namespace lanelint::loops
