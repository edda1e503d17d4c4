// simt-shared-race: two threads touch one element of shared memory, one writes, and nothing orders
// them.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const SharedFault &fault : kernel.hazards->sharedFaults) {
    if (!fault.other || fault.other->frames.empty())
      continue;
    const bool reads = fault.other->op == AccessOp::Load;
    auto finding = findingAt(
        fault.access, fault.witness,
        text("this write to '{0}' races with another thread's {1}", fault.array,
             reads ? "read" : "write"),
        text("{0} writes element {1}, which thread {2} {3} at {4} with no barrier between",
             threadName(fault.witness), fault.element, indexName(fault.otherThread),
             reads ? "reads" : "writes", fault.other->where().brief()),
        kernel);
    if (!finding)
      continue;
    finding->subject = fault.array;
    finding->facts = fault;
    addRelatedLine(*finding, fault.other->where());
    if (fault.inOneWarp)
      finding->level = Level::Warning;
    finding->advice = {
        fault.inOneWarp
            ? "the lanes of a warp need not run in step: put '__syncwarp()' between the two, or "
              "use shuffles"
            : "put a barrier between the two, where every thread of the block reaches it"};
    byCause.add(text("{0}", static_cast<const void *>(fault.barrier)), std::move(*finding));
  }
}

const Registered<KernelRule> kRule({kSimtSharedRace, check});

} // namespace
} // namespace lanelint
