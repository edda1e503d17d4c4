// Gives the statements of a loop loops of their own, where that pays.
#include "clang-plugin/rewrites/loops/Schedule.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// A scalar recurrence takes about this many cycles an iteration, whatever else is done meanwhile.
constexpr double kLatency = 4;
constexpr double kInstructionsPerCycle = 4;
/// What vectors gain once the memory traffic of another pass is counted.
constexpr double kVectorGain = 3;
constexpr double kLeastGain = 1.3;

struct Part {
  Steps steps;
  bool recurrent = false;
};

unsigned costOf(const Part &part, const LoopLevel &loop) {
  unsigned cost = 0;
  for (const size_t index : part.steps)
    cost += ast::costOf(loop.steps[index]);
  return cost;
}

bool pays(ArrayRef<Part> parts, const LoopLevel &loop) {
  double together = 0;
  double apart = 0;
  for (const Part &part : parts) {
    const double cycles = costOf(part, loop) / kInstructionsPerCycle;
    together += cycles;
    apart += part.recurrent ? std::max(cycles, kLatency) : cycles / kVectorGain;
  }
  return together >= apart * kLeastGain;
}

void plan(Site &site) {
  if (site.loop.steps.size() < 2 || !site.isPlainLoop())
    return;
  const Schedule schedule(site);
  std::vector<Part> parts;
  for (const Steps &steps : schedule.components()) {
    const bool recurrent = schedule.isRecurrent(steps);
    // A store that the next iterations load again is slow in vectors.
    const bool feeds = !parts.empty() && llvm::any_of(schedule.edges, [&](const Edge &edge) {
      return edge.carried && edge.flows() &&
             llvm::is_contained(parts.back().steps, static_cast<size_t>(edge.source->step)) &&
             llvm::is_contained(steps, static_cast<size_t>(edge.sink->step));
    });
    if (parts.empty() || parts.back().recurrent != recurrent || (feeds && !recurrent) ||
        parts.back().steps.back() > steps.front())
      parts.push_back({{}, recurrent});
    llvm::append_range(parts.back().steps, steps);
  }
  if (parts.size() < 2 || !pays(parts, site.loop))
    return;
  const Part &heaviest = *llvm::max_element(parts, [&](const Part &a, const Part &b) {
    return std::pair(!a.recurrent, costOf(a, site.loop)) <
           std::pair(!b.recurrent, costOf(b, site.loop));
  });
  std::string code;
  for (const Part &part : parts) {
    std::string body;
    for (const size_t index : part.steps)
      body += site.write.step(site.loop, index);
    const std::string own = site.write.block(site.write.header(site.loop), body);
    code += &part == &heaviest ? Writer::bulk(own) : own;
  }
  site.offer(text("spread the statements over {0} loops", parts.size()), code);
}

const Registered<Rewrite> kRewrite({"distribute", forLoops(plan), Distributed});

} // namespace
} // namespace lanelint::loops
