// Orders the statements of a loop so that every dependence points forward.
#include "clang-plugin/rewrites/loops/Schedule.h"

namespace lanelint::loops {

using namespace clang;

namespace {

void plan(Site &site) {
  if (site.loop.steps.size() < 2 || !site.isPlainLoop())
    return;
  const std::optional<Steps> order = Schedule(site).forwardOrder();
  if (!order || llvm::is_sorted(*order))
    return;
  std::string body;
  for (const size_t index : *order)
    body += site.write.step(site.loop, index);
  site.offer("reorder the statements, so that each dependence points forward",
             site.write.block(site.write.header(site.loop), body));
}

const Registered<Rewrite> kRewrite({"reorder", forLoops(plan), Reordered});

} // namespace
} // namespace lanelint::loops
