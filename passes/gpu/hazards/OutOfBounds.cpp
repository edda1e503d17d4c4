// simt-out-of-bounds: an access lies outside a shared or local array, or past the launch's dynamic
// size.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

std::string advise(const OutOfBounds &fault) {
  if (fault.element < 0)
    return "keep the first threads from the access, or leave room for them at the start";
  if (!fault.isDynamic)
    return text("give '{0}' at least {1} elements, or keep the surplus threads from the access",
                fault.array, fault.element + 1);
  return text("pass at least {0} at the launch: the size there is in bytes, not elements",
              (fault.element + 1) * fault.elementBytes);
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const OutOfBounds &fault : kernel.hazards->outOfBounds) {
    const char *verb = fault.access.op == AccessOp::Load ? "reads" : "writes";
    auto finding = findingAt(
        fault.access, fault.witness,
        text("this {0} {1} of '{2}'", verb, fault.element < 0 ? "before the start" : "past the end",
             fault.array),
        text("{0} {1} element {2}, and {3}", threadName(fault.witness), verb, fault.element,
             fault.isDynamic ? text("the launch gives {0} bytes", fault.arrayBytes)
                             : text("there are {0}", fault.arrayBytes / fault.elementBytes)),
        kernel);
    if (!finding)
      continue;
    finding->advice = {advise(fault)};
    finding->facts = fault;
    byCause.add(fault.array, std::move(*finding));
  }
}

const Registered<KernelRule> kRule({kSimtOutOfBounds, check});

} // namespace
} // namespace lanelint
