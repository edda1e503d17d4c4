// simt-uninitialized-shared: a thread reads shared memory that no thread has written.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const SharedFault &fault : kernel.hazards->sharedFaults) {
    if (fault.other)
      continue;
    auto finding =
        findingAt(fault.access, fault.witness,
                  text("this reads a part of '{0}' that no thread has written", fault.array),
                  text("{0} reads element {1}, which holds whatever an earlier block left there",
                       threadName(fault.witness), fault.element),
                  kernel);
    if (!finding)
      continue;
    // The value may yet be dropped.
    finding->level = Level::Warning;
    finding->advice = {"write a neutral value to the rest of the array first, or read only the "
                       "part that is written"};
    byCause.add(fault.array, std::move(*finding));
  }
}

const Registered<KernelRule> kRule({kSimtUninitializedShared, check});

} // namespace
} // namespace lanelint
