// simt-index-overflow: a 32-bit index wraps at a size that the host allows.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

void check(const KernelSummary &kernel, KernelFindings &findings) {
  const std::optional<IndexOverflow> &fault = kernel.hazards->overflow;
  auto finding =
      fault ? findingAt({.frames = fault->frames}, fault->witness,
                        "this index is computed in 32 bits, and wraps",
                        text("{0} should get {1}, which no {2} holds", threadName(fault->witness),
                             fault->trueValue, fault->isSigned ? "int" : "unsigned int"),
                        kernel)
            : std::nullopt;
  if (!finding)
    return;
  finding->advice = {
      "cast the first factor to a 64-bit type before it is multiplied, and keep the index in one"};
  findings.add(std::move(*finding));
}

const Registered<KernelRule> kRule({kSimtIndexOverflow, check});

} // namespace
} // namespace lanelint
