#include "passes/cpu/loops/LoopCost.h"

#include "core/Text.h"
#include "passes/cpu/loops/Layout.h"
#include "passes/cpu/loops/Screening.h"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

// Round figures for a core of today's servers and laptops.
constexpr double kCyclesPerMicrosecond = 3000;
/// The units of LLVM's cost model that it gets through in a cycle.
constexpr double kCostPerCycle = 4;
constexpr double kCallCost = 40;
constexpr double kAdditionLatency = 4;
constexpr double kCacheBytesPerCycle = 64;
constexpr double kDramBytesPerCycle = 5;
constexpr double kLargestCacheBytes = 64 << 20;
constexpr double kLineBytes = 64;
/// For an element that has a cache line to itself, and for one that is picked by an index.
constexpr double kLineCycles = 2;
constexpr double kGatherCycles = 1;

bool isLibraryCall(const Instruction &instruction, const LoopView &view) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call &&
         (blocksVectorizer(*call, view) || (isMathCall(*call, view) && needsLibrary(*call)));
}

double costOf(const Instruction &instruction, TargetTransformInfo::TargetCostKind kind,
              const LoopView &view) {
  if (isLibraryCall(instruction, view))
    return kCallCost;
  const InstructionCost cost = view.get<TargetIRAnalysis>().getInstructionCost(&instruction, kind);
  return cost.isValid() && !isa<PHINode>(instruction) ? static_cast<double>(cost.getValue()) : 0;
}

/// The longest way from a value that an iteration is handed to the one that it hands on.
double chainOf(const LoopView &view) {
  LoopBlocksRPO blocks(&view.loop);
  blocks.perform(&view.get<LoopAnalysis>());
  double longest = 0;
  for (const PHINode &phi : view.loop.getHeader()->phis()) {
    DenseMap<const Value *, double> ready{{&phi, 0}};
    for (const BasicBlock *block : blocks)
      for (const Instruction &instruction : *block) {
        if (isa<PHINode>(instruction) && block == view.loop.getHeader())
          continue;
        // The product of a multiply-add is not on the way.
        const double latency =
            isa<IntrinsicInst>(instruction) &&
                    cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::fmuladd
                ? kAdditionLatency
                : costOf(instruction, TargetTransformInfo::TCK_Latency, view);
        for (const Value *operand : instruction.operand_values())
          if (const auto input = ready.find(operand); input != ready.end()) {
            const double done = input->second + latency;
            ready[&instruction] = std::max(ready.lookup(&instruction), done);
          }
      }
    longest =
        std::max(longest, ready.lookup(phi.getIncomingValueForBlock(view.loop.getLoopLatch())));
  }
  return longest;
}

/// Whether constant trip counts take an access through more memory than any cache holds.
bool streams(const LoopAccess &access, const LoopView &view) {
  auto bytes = static_cast<double>(access.bytes);
  if (access.stride)
    bytes = std::min(static_cast<double>(std::abs(*access.stride)), kLineBytes);
  for (const Loop *loop = &view.loop; loop; loop = loop->getParentLoop()) {
    const SCEV *step = view.stepOf(*access.pointer, *loop);
    if (!step || step->isZero())
      break;
    bytes *= std::max(1U, view.evolution.getSmallConstantTripCount(loop));
  }
  return bytes > kLargestCacheBytes;
}

double memoryCycles(const LoopView &view, bool isRearranged) {
  double cycles = 0;
  SmallPtrSet<const Value *, 8> seen;
  SmallPtrSet<const Value *, 8> walked;
  for (const LoopAccess &access : view.accesses) {
    if (access.isFixed() || !seen.insert(access.pointer).second)
      continue;
    const double rate = streams(access, view) ? kDramBytesPerCycle : kCacheBytesPerCycle;
    const auto own = static_cast<double>(access.bytes);
    if (access.isContiguous() || isRearranged)
      cycles += own / rate;
    else if (isFarStrided(access))
      cycles += std::max(kLineCycles, kLineBytes / rate);
    else if (!access.stride)
      cycles += kGatherCycles;
    // Neighbouring fields share their lines.
    else if (walked.insert(access.object).second)
      cycles += static_cast<double>(std::abs(*access.stride)) / rate;
  }
  return cycles;
}

unsigned lanesOf(const LoopView &view) {
  std::uint64_t widest = 0;
  for (const LoopAccess &access : view.accesses)
    if (!access.isFixed() && !getLoadStoreType(access.instruction)->isPointerTy())
      widest = std::max(widest, access.bytes);
  const TypeSize bits =
      view.get<TargetIRAnalysis>().getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  return std::max<std::uint64_t>(2, bits.getKnownMinValue() / 8 /
                                        (widest > 0 ? widest : sizeof(float)));
}

} // namespace

double LoopCost::savedMicroseconds() const {
  return std::max(0.0, cycles - curedCycles) / kCyclesPerMicrosecond;
}

std::string LoopCost::describe() const {
  if (limit == Limit::Memory && gain() < 2)
    return text("only about {0:F1}× faster once cured: the loop waits for memory", gain());
  return text("roughly {0}× faster once cured{1}",
              gain() < 3 ? text("{0:F1}", gain()) : text("{0:F0}", gain()),
              limit == Limit::Chain ? ": each iteration waits for the one before" : "");
}

LoopCost estimateCost(const LoopView &view, const Obstacle &obstacle, unsigned width) {
  double work = 0;
  double calls = 0;
  for (const Instruction *instruction : view.instructions())
    (isLibraryCall(*instruction, view) ? calls : work) +=
        costOf(*instruction, TargetTransformInfo::TCK_RecipThroughput, view) / kCostPerCycle;
  const double lanes = std::max(lanesOf(view), width);
  const bool isRearranged =
      obstacle.fixesLayout || obstacle.rule == kSimdStridedAccess ||
      obstacle.rule == kSimdAosLayout ||
      // Pointers that are read again make every address look like an index's.
      (obstacle.rule == kSimdAliasing &&
       none_of(view.accesses, [](const LoopAccess &a) { return a.walks() && !a.isContiguous(); }));
  // Vectors move what is not contiguous one element at a time.
  const auto scattered = static_cast<double>(count_if(
      view.accesses, [](const LoopAccess &a) { return !a.isFixed() && !a.isContiguous(); }));
  const double issue = calls + (width > 0 ? work / width + 2 * scattered / kCostPerCycle : work);
  const double chain = width > 0 ? 0 : chainOf(view);
  const double memory = memoryCycles(view, /*isRearranged=*/false);
  LoopCost cost{.cycles = std::max({issue, chain, memory}),
                .curedCycles = std::max(
                    {(work + calls) / lanes, memoryCycles(view, isRearranged), 1 / lanes})};
  if (cost.cycles != issue)
    cost.limit = cost.cycles == memory ? LoopCost::Limit::Memory : LoopCost::Limit::Chain;
  return cost;
}

} // namespace lanelint
