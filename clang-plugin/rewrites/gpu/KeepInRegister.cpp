// Keeps an accumulator in a register, where a kernel's loop updates it in global memory.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "clang-plugin/rewrites/loops/KeepInLocal.h"

namespace lanelint::gpu {
namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel = finding.rule == kSimtUncoalescedAccess || finding.rule == kSimtNarrowAccess ||
                              finding.rule == kSimtAosLayout
                          ? Kernel::of(finding, context)
                          : std::nullopt;
  if (!kernel)
    return;
  std::optional<Fix> fix =
      agreed(context.loopsAt(finding.where), [&](const Placed &loop) -> std::optional<Fix> {
        const loops::Model model(*loop.statement, context.variablesOf(*loop.function));
        loops::Site site(finding, context, model);
        if (!site.loop.steps.empty())
          loops::keepInLocal(site);
        return site.offered.empty() ? std::nullopt : std::optional(site.offered.front().fix);
      });
  if (fix)
    candidates.push_back(kernel->faster(kernel->candidate(std::move(*fix))));
}

const Registered<Rewrite> kRewrite({"keep-in-register", propose, /*rank=*/3});

} // namespace
} // namespace lanelint::gpu
