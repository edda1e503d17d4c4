#include "passes/gpu/evaluator/Unroll.h"

#include "passes/gpu/evaluator/AddressSpace.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <utility>

namespace lanelint {

using namespace llvm;

namespace {

// Sizes in instructions.
constexpr std::uint64_t kUnrolledSize = 1500;
constexpr std::uint64_t kRequestedSize = 12000;
constexpr std::uint64_t kFunctionSize = 20000;
constexpr std::uint64_t kPartialBodySize = 100;
constexpr unsigned kPartialCount = 4;

std::uint64_t sizeOf(const Loop &loop) {
  std::uint64_t size = 0;
  for (const BasicBlock *block : loop.blocks())
    size += block->size();
  return size;
}

template <typename Holds> bool anyAccess(const Loop &loop, Holds holds) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      const Value *address = getLoadStorePointerOperand(&instruction);
      return address && holds(*address);
    });
  });
}

/// Unrolls each innermost loop by the count that `choose` gives it, if that is not 0.
bool unrollInnermost(Function &function, FunctionAnalysisManager &analyses,
                     function_ref<unsigned(Loop &, unsigned trips)> choose) {
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &assumptions = analyses.getResult<AssumptionAnalysis>(function);
  auto &costs = analyses.getResult<TargetIRAnalysis>(function);
  OptimizationRemarkEmitter remarks(&function, nullptr);
  std::uint64_t size = function.getInstructionCount();
  bool changed = false;
  for (Loop *loop : to_vector(make_filter_range(loops.getLoopsInPreorder(),
                                                [](Loop *l) { return l->isInnermost(); }))) {
    if (!loop->isLoopSimplifyForm() || hasUnrollTransformation(loop) == TM_SuppressedByUser ||
        !loop->isLoopExiting(loop->getLoopLatch()))
      continue;
    const unsigned trips = evolution.getSmallConstantTripCount(loop, loop->getLoopLatch());
    const unsigned count = choose(*loop, trips);
    if (count == 0 || size + sizeOf(*loop) * count > kFunctionSize)
      continue;
    size += sizeOf(*loop) * (count - 1);
    const UnrollLoopOptions options{.Count = count,
                                    .Runtime = trips == 0 || trips % count != 0,
                                    .AllowExpensiveTripCount = true,
                                    .SCEVExpansionBudget = 16};
    const LoopUnrollResult result =
        UnrollLoop(loop, options, &loops, &evolution, &dominators, &assumptions, &costs, &remarks,
                   /*PreserveLCSSA=*/true);
    if (result == LoopUnrollResult::PartiallyUnrolled)
      loop->setLoopAlreadyUnrolled();
    changed |= result != LoopUnrollResult::Unmodified;
  }
  if (changed)
    analyses.invalidate(function, PreservedAnalyses::none());
  return changed;
}

} // namespace

bool unrollConstantLoops(Function &function, FunctionAnalysisManager &analyses) {
  return unrollInnermost(function, analyses, [](Loop &loop, unsigned trips) -> unsigned {
    const bool requested = hasUnrollTransformation(&loop) == TM_ForcedByUser;
    const bool fits = sizeOf(loop) * trips <= (requested ? kRequestedSize : kUnrolledSize);
    const auto stated = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    const bool whole = !stated || std::cmp_greater_equal(*stated, trips);
    return fits && whole && anyAccess(loop, [](const Value &) { return true; }) ? trips : 0;
  });
}

void unrollSharedLoops(Function &function, FunctionAnalysisManager &analyses) {
  unrollInnermost(function, analyses, [](Loop &loop, unsigned) -> unsigned {
    const bool shared =
        anyAccess(loop, [](const Value &address) { return originOf(address) == Region::Shared; });
    const auto stated = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count");
    if (!shared || (!stated && sizeOf(loop) > kPartialBodySize))
      return 0;
    return std::min<unsigned>(stated.value_or(kPartialCount), kPartialCount);
  });
}

} // namespace lanelint
