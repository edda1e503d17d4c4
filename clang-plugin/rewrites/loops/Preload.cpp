// Reads a value at the top of the iteration, before a store that vectors would move ahead of it.
#include "clang-plugin/rewrites/loops/Schedule.h"

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr size_t kMostReads = 10;

/// Whether it has the same value at the top of the body as where it stands.
bool canRunFirst(const Expr *expression, Site &site) {
  return llvm::none_of(site.nest.accessesIn(expression), [&](const Access *read) {
    return read->writes || (read->conditional && read->expression == expression) ||
           (read->scalar && site.variables.isDeclaredIn(read->scalar, site.loop.body)) ||
           llvm::any_of(site.nest.accesses, [&](const Access &write) {
             return write.writes && &write < read &&
                    site.dependences.exists(write, *read, Direction::Same);
           });
  });
}

std::string nameFor(const Access &read, const Schedule &schedule, Site &site) {
  const VarDecl *array = variableOf(read.place.base);
  const auto *member = dyn_cast<MemberExpr>(read.place.base);
  const bool ahead = llvm::any_of(
      schedule.edges, [&](const Edge &edge) { return edge.source == &read && edge.carried; });
  const NamedDecl *named = member ? member->getMemberDecl() : array;
  return site.write.fresh(named ? named->getName() : "value", ahead ? "next" : "old");
}

void preloadReads(Site &site) {
  const Schedule schedule(site);
  if (schedule.forwardOrder())
    return;
  std::vector<const Access *> reads;
  for (const Edge &edge : schedule.edges)
    if (!edge.source->writes && !edge.source->scalar && !llvm::is_contained(reads, edge.source) &&
        !site.variables.isWrite(edge.source->expression) &&
        canRunFirst(edge.source->expression, site) &&
        llvm::none_of(schedule.edges, [&](const Edge &in) { return in.sink == edge.source; }))
      reads.push_back(edge.source);
  if (reads.size() > kMostReads || !schedule.forwardOrder(reads))
    return;
  for (size_t index = reads.size(); index-- > 0;) {
    std::vector<const Access *> fewer = reads;
    fewer.erase(fewer.begin() + index);
    if (schedule.forwardOrder(fewer))
      reads = std::move(fewer);
  }
  std::string body;
  Changes changes;
  std::map<std::string, std::string> names;
  std::vector<std::string> quoted;
  for (const Access *read : reads) {
    const std::string spelled = site.write.spell(read->expression);
    const auto [entry, added] = names.try_emplace(spelled);
    if (added) {
      entry->second = nameFor(*read, schedule, site);
      body += site.write.declare(*read->expression, entry->second, spelled);
      quoted.push_back(quote(spelled));
    }
    changes.emplace_back(read->expression, entry->second);
  }
  const Steps order = *schedule.forwardOrder(reads);
  for (const size_t index : order)
    body += site.write.step(site.loop, index, changes);
  site.offer(text("read {0} before the stores", listed(quoted)),
             site.write.block(site.write.header(site.loop), body));
}

/// Vectors can pass a value to the next iteration only if it is ready before the old one is used.
void preloadCarriedValue(Site &site) {
  for (const auto &[index, step] : llvm::enumerate(site.loop.steps)) {
    const BinaryOperator *assignment = assignmentOf(step);
    const VarDecl *scalar = assignment ? variableOf(assignment->getLHS()) : nullptr;
    if (index == 0 || !site.variables.isScalar(scalar) || site.nest.isPrivate(scalar, site.loop) ||
        site.variables.usesIn(scalar, step).size() > 1 || !canRunFirst(assignment->getRHS(), site))
      continue;
    const Expr *value = assignment->getRHS()->IgnoreImpCasts();
    const std::string name = site.write.fresh(scalar->getName(), "next");
    site.offer(text("compute the next {0} before the stores", quote(scalar->getName())),
               site.write.block(site.write.header(site.loop),
                                site.write.declare(*value, name, site.write.spell(value)) +
                                    site.write.body(site.loop, {{value, name}})));
  }
}

void plan(Site &site) {
  if (site.loop.steps.size() < 2 || !site.isPlainLoop())
    return;
  preloadReads(site);
  preloadCarriedValue(site);
}

const Registered<Rewrite> kRewrite({"preload", forLoops(plan), Copied});

} // namespace
} // namespace lanelint::loops
