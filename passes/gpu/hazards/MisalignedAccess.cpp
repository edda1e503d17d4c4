// simt-misaligned-access: a wide access at an address that is no multiple of its width.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"
#include "passes/gpu/rules/MemoryRule.h"

namespace lanelint {
namespace {

std::string advise(const Misalignment &fault, const KernelSummary &kernel) {
  const unsigned bytes = fault.access.bytes;
  if (!fault.looseArray.empty())
    return text("declare '{0}' with alignas({1})", fault.looseArray, bytes);
  if (fault.launchOffset % bytes != 0)
    return text("the launch at {0} adds {1} to the pointer: keep that a multiple of {2}, or access "
                "single elements",
                kernel.launch.brief(), counted(static_cast<double>(fault.launchOffset), "byte"),
                bytes);
  if (fault.hypothetical)
    return text(
        "if '{0}' always keeps the alignment, assert it; if not, pad to a multiple of {1} bytes",
        fault.size, bytes);
  if (!fault.size.empty())
    return text("round what '{0}' adds to the address up to a multiple of {1} bytes, or access "
                "single elements where it is none",
                fault.size, bytes);
  return text("keep every offset and row a multiple of {0} bytes, or access single elements",
              bytes);
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const Misalignment &fault : kernel.hazards->misalignments) {
    const AccessSummary &access = fault.access;
    if (access.frames.empty())
      continue;
    const bool forgiven = kernel.target->unalignedGlobal && access.space == Space::Global;
    Finding finding{
        .level = fault.hypothetical ? Level::Note
                                    : std::min(levelOf(fault.witness, kernel),
                                               forgiven ? Level::Warning : Level::Error),
        .where = access.where(),
        .length = access.site ? access.site->length : 0,
        .message = text("{0} {1} bytes at a time needs an alignment that the address lacks",
                        action(access, kernel), access.bytes),
        .evidence = {text(
            "{0}the address of {1} is {2} modulo {3}, which {4}", withSizes(fault.witness),
            threadName(fault.witness), fault.remainder, access.bytes,
            forgiven ? "this GPU forgives and the language does not" : "stops the kernel")},
        .assumptions = fault.witness.assumptions};
    addContext(finding, kernel, access.frames);
    finding.advice.push_back(advise(fault, kernel));
    byCause.add(text("{0} {1}", access.array, fault.size), std::move(finding));
  }
}

const Registered<KernelRule> kRule({kSimtMisalignedAccess, check});

} // namespace
} // namespace lanelint
