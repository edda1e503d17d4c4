// simt-missing-tail: surplus threads run unguarded, or the grid drops the remainder.
#include "core/Text.h"
#include "passes/gpu/hazards/HazardRule.h"

namespace lanelint {
namespace {

constexpr llvm::StringLiteral kAxes = "xyz";

std::string arrayName(const AccessSummary &access) {
  return access.array.empty() ? "its array" : quote(access.array);
}

Finding describe(const Overrun &overrun, const KernelSummary &kernel) {
  const AccessSummary &access = overrun.access;
  const char *verb = access.op == AccessOp::Load ? "read" : "write";
  Finding finding{.level = levelOf(overrun.witness, kernel),
                  .where = access.where(),
                  .length = access.site ? access.site->length : 0,
                  .message =
                      text("the last threads {0} past the end of {1}", verb, arrayName(access)),
                  .evidence = {text(
                      "{0}{1} {2}s up to {3} past the {4} that {5}", withSizes(overrun.witness),
                      threadName(overrun.witness), verb,
                      counted(static_cast<double>(overrun.excessBytes), "byte"), overrun.arrayBytes,
                      overrun.witness.assumptions.empty() ? "were allocated" : "this size needs")},
                  .assumptions = overrun.witness.assumptions,
                  // A store does the greater harm.
                  .severity = access.op == AccessOp::Load ? 0.0 : 1.0,
                  .facts = overrun};
  addContext(finding, kernel, access.frames);
  const std::string limit = overrun.size.empty() ? "the number of elements" : quote(overrun.size);
  if (overrun.tested)
    finding.advice.push_back(text("make the guard hold for every element that this access touches: "
                                  "each index must be less than {0}",
                                  limit));
  else
    finding.advice.push_back(
        text("let only the threads whose index{0} is less than {1} make the access, or pad the "
             "array to whole blocks",
             overrun.size.empty() ? "" : text(" along {0}", kAxes[overrun.axis]), limit));
  return finding;
}

Finding describe(const DroppedTail &dropped, const KernelSummary &kernel) {
  Finding finding{
      .level = levelOf(dropped.witness, kernel),
      .where = kernel.launch,
      .message = text("the launch of '{0}' leaves out the last elements of {1}", kernel.name,
                      arrayName(dropped.access)),
      .evidence = {text("{0}the grid has {1} along {2}, and no thread gets to them at {3}",
                        withSizes(dropped.witness), counted(dropped.blocks, "block"),
                        kAxes[dropped.axis], dropped.access.where().brief())},
      .assumptions = dropped.witness.assumptions,
      .facts = dropped};
  addContext(finding, kernel, {});
  finding.advice.emplace_back(
      dropped.guarded ? "round the number of blocks up, as in '(n + threads - 1) / threads'"
                      : "round the sizes up and guard the access, or handle the remainder apart");
  return finding;
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  FindingsByCause byCause(findings.all);
  for (const Overrun &overrun : kernel.hazards->overruns)
    if (!overrun.access.frames.empty())
      byCause.add(text("overrun {0}", overrun.axis), describe(overrun, kernel));
  for (const DroppedTail &dropped : kernel.hazards->droppedTails)
    if (!dropped.access.frames.empty())
      byCause.add("dropped", describe(dropped, kernel));
}

const Registered<KernelRule> kRule({kSimtMissingTail, check});

} // namespace
} // namespace lanelint
