// simt-atomic-contention: all the lanes of a warp update one address.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/evaluator/AccessSummaries.h"
#include "passes/gpu/rules/KernelRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/IR/Instructions.h>

namespace lanelint {
namespace {

using namespace llvm;

/// In a block of another shape, the lanes might differ in what they now share.
bool dependsOnGuess(const KernelSummary &kernel) {
  return kernel.blockIsGuessed && volume(kernel.block) != kernel.block[0];
}

/// It runs a fixed number of times, beside a loop that may be long enough to hide it.
bool mayBeHidden(const KernelSummary &kernel, const Instruction &atomic) {
  bool beside = false;
  for (const auto [index, loop] : enumerate(kernel.memory.program->loops)) {
    if (tripsOf(index, kernel.memory))
      continue;
    if (loop.loop->contains(&atomic))
      return false;
    beside = true;
  }
  return beside;
}

void report(const KernelSummary &kernel, const Program::Access &access, const AccessTrace &traced,
            KernelFindings &findings) {
  const AccessSummary site = describeAccess(access, *kernel.source);
  const Instruction &atomic = *access.instruction;
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  const bool retries =
      isa<AtomicCmpXchgInst>(atomic) && kernel.memory.program->blocks[access.block].loop != kNone;
  const bool floating = update && update->isFloatingPointOperation();
  const bool combined = combinesInWarp(atomic);
  const bool wholeGrid =
      traced.space == Space::Global && traced.highest - traced.lowest == access.operation.bytes;
  // The compiler combines a warp's integer updates by itself.
  if (site.frames.empty() || site.inLibrary || kernel.gridBlocks == 1.0 ||
      (!floating && !retries &&
       (!combined || !wholeGrid || traced.dataDecidesLanes || !atomic.use_empty())))
    return;

  const double lanes = traced.lanes / traced.requests;
  // A test on data may guard a rare event. In a loop over items that each gather from all lanes, it
  // seldom does.
  const bool mayBeRare =
      traced.dataDecidesLanes && (wholeGrid || !kernel.workload->blocks[access.block].inLoop);
  const bool isSure = (floating || combined) && atomic.use_empty() && !mayBeRare &&
                      !dependsOnGuess(kernel) && !mayBeHidden(kernel, atomic);
  const std::string name = variableName(*access.operation.address->stripInBoundsOffsets());
  const CallSite *call = kernel.source->call(site.frames.front().where);
  Finding finding{
      .level = levelOfAdvice(isSure, kernel),
      .where = site.frames.front().where,
      .length = call ? static_cast<unsigned>(call->callee.size()) : 0,
      .subject = name,
      .message = text("every {0} updates one address{1}",
                      wholeGrid ? "thread of the grid" : "lane of a warp",
                      name.empty() ? "" : " of " + quote(name)),
      .evidence =
          {combined
               ? "the compiler combines each warp's updates, but all the warps still take turns"
               : text("the {0} updates of each request are carried out one after another",
                      rounded(lanes))},
      .severity = lanes,
      .facts = ContentionFacts{kernel.target->warpSize, traced.uniformRequests >= traced.requests,
                               combined}};
  if (mayBeHidden(kernel, atomic))
    finding.assumptions = kernel.assumedTrips;
  if (traced.dataDecidesLanes)
    finding.assumptions.emplace_back("every lane is taken to pass the test on its data");
  addContext(finding, kernel, site.frames);
  finding.advice.emplace_back(
      combined ? text("gather the block's updates in {0}, and let one thread pass them on",
                      kernel.words.sharedMemory)
               : "reduce within the warp by shuffles, and let one lane make the update");
  findings.add(std::move(finding), {[&atomic, combined](Workload &workload) {
                 // A warp adds up its values by halving, with a shuffle and an addition for each
                 // step.
                 const double steps = Log2_32(workload.target->warpSize);
                 for (Workload::Access &each : workload.accesses)
                   if (each.instruction == &atomic)
                     each.queued = combined ? 1 / workload.warpsPerBlock() : 1;
                 workload.recost([&](const Instruction &each) {
                   return &each == &atomic ? std::optional(OperationCost{.slots = 2 * steps + 2,
                                                                         .shuffles = steps})
                                           : std::nullopt;
                 });
               }});
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  for (const auto [access, traced] :
       zip(kernel.memory.program->accesses, kernel.memory.trace->accesses))
    if (access.operation.op == AccessOp::Atomic && traced.requests > 0 &&
        traced.uniformRequests >= kLeastContendedShare * traced.requests &&
        traced.lanes >= kLeastContendingLanes * traced.requests)
      report(kernel, access, traced, findings);
}

const Registered<KernelRule> kRule({kSimtAtomicContention, check});

} // namespace
} // namespace lanelint
