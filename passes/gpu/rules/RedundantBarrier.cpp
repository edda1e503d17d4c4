// simt-redundant-barrier: no access on one side of a barrier can conflict with one on the other.
//
// Samples cannot prove that, so it looks at every path to the next barrier each way, and tells
// accesses apart only by their arrays.
#include "core/Text.h"
#include "passes/gpu/rules/KernelRule.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {
namespace {

using namespace llvm;

using Barriers = SmallPtrSet<const Instruction *, 8>;

bool isBarrier(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && classifyCall(*call).waits >= Builtin::Waits::Block;
}

/// What some stretch of code does to memory that threads share. Null stands for all global memory.
struct Effects {
  SmallPtrSet<const Value *, 4> reads;
  SmallPtrSet<const Value *, 4> writes;
  bool isUnknown = false;

  void add(const Instruction &instruction) {
    const auto operation = memoryOperation(instruction);
    if (!operation) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      isUnknown |=
          call ? !call->doesNotAccessMemory() && classifyCall(*call).waits == Builtin::Waits::Nobody
               : instruction.mayReadOrWriteMemory();
      return;
    }
    const Value *object = getUnderlyingObject(operation->address, 0);
    const auto *variable = dyn_cast<GlobalVariable>(object);
    if (originOf(*object) == Region::Private)
      return;
    const bool isShared = variable && isSharedVariable(*variable);
    isUnknown |= !operation->plain || !isa<Argument, GlobalVariable>(object);
    // All dynamic arrays are one, for which the kernel stands.
    if (isShared && variable->isDeclaration())
      object = instruction.getFunction();
    (operation->op == AccessOp::Load ? reads : writes).insert(isShared ? object : nullptr);
  }

  [[nodiscard]] bool writesWhatIsUsedBy(const Effects &other) const {
    return any_of(writes, [&](const Value *array) {
      return other.reads.contains(array) || other.writes.contains(array);
    });
  }
};

/// From a barrier to the next of the `kept` ones, forwards or backwards.
Effects effectsFrom(const Instruction &barrier, bool forwards, const Barriers &kept) {
  Effects effects;
  SmallPtrSet<const BasicBlock *, 16> seen;
  SmallVector<const Instruction *> work{&barrier};
  while (!work.empty()) {
    const Instruction *at = work.pop_back_val();
    const BasicBlock *block = at->getParent();
    for (; at && !kept.contains(at); at = forwards ? at->getNextNode() : at->getPrevNode())
      effects.add(*at);
    if (at)
      continue;
    for (const BasicBlock *next :
         forwards ? to_vector<4>(successors(block)) : to_vector<4>(predecessors(block)))
      if (seen.insert(next).second)
        work.push_back(forwards ? &next->front() : &next->back());
  }
  return effects;
}

void report(const KernelSummary &kernel, const Instruction &barrier, KernelFindings &findings) {
  const auto frames = kernel.source->frames(barrier.getDebugLoc().get());
  Finding finding{.level = levelOfAdvice(/*isSure=*/true, kernel),
                  .where = frames.front().where,
                  .message = "this barrier orders nothing",
                  .evidence = {"up to the next barrier each way, no array is written on one side "
                               "and used on the other"},
                  .advice = {"remove it"}};
  addContext(finding, kernel, frames);
  findings.add(std::move(finding), {[position = positionOf(barrier)](Workload &workload) {
                 workload.recost([&](const Instruction &each) {
                   return isBarrier(each) && positionOf(each) == position
                              ? std::optional(OperationCost())
                              : std::nullopt;
                 });
               }});
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  // Another instance of a template, or another caller of a helper, may need it.
  if (StringRef(kernel.name).contains('<'))
    return;
  const auto barriers = to_vector(
      make_filter_range(make_pointer_range(instructions(kernel.control.program->function)),
                        [](const Instruction *each) { return isBarrier(*each); }));
  Barriers kept(from_range, barriers);
  for (const Instruction *barrier : barriers) {
    if (!barrier->use_empty() || kernel.source->frames(barrier->getDebugLoc().get()).size() != 1)
      continue;
    kept.erase(barrier);
    const Effects before = effectsFrom(*barrier, /*forwards=*/false, kept);
    const Effects after = effectsFrom(*barrier, /*forwards=*/true, kept);
    if (before.isUnknown || after.isUnknown || before.writesWhatIsUsedBy(after) ||
        after.writesWhatIsUsedBy(before))
      kept.insert(barrier);
    else
      report(kernel, *barrier, findings);
  }
}

const Registered<KernelRule> kRule({kSimtRedundantBarrier, check});

} // namespace
} // namespace lanelint
