#include "passes/cpu/hazards/Slice.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

bool hasEffect(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call || instruction.isTerminator())
    return instruction.isTerminator() || instruction.mayReadOrWriteMemory();
  if (isa<AssumeInst>(call))
    return true;
  return !call->isLifetimeStartOrEnd() && call->getIntrinsicID() != Intrinsic::prefetch &&
         any_of(call->args(), [&](const Use &use) {
           return use->getType()->isPointerTy() ||
                  (use->getType()->isIntegerTy(1) && !isa<IntrinsicInst>(call));
         });
}

/// Numbers the values that effects depend on. Data is followed only where it is an integer or a
/// pointer, or may become a mask.
DenseMap<const Value *, unsigned> number(Function &function, std::vector<Value *> &values) {
  DenseMap<const Value *, unsigned> slots;
  const auto need = [&](Value *value) {
    if (!isa<BasicBlock, Function, MetadataAsValue>(value) &&
        slots.try_emplace(value, values.size()).second)
      values.push_back(value);
  };
  bool masks = false;
  for (Instruction &instruction : instructions(function))
    if (hasEffect(instruction)) {
      need(&instruction);
      const std::optional<MemoryOp> op = memoryOp(instruction);
      masks |= op && op->mask;
    }
  for (size_t next = 1; next < values.size(); ++next) {
    auto *instruction = dyn_cast<Instruction>(values[next]);
    if (!instruction)
      continue;
    const std::optional<MemoryOp> op = memoryOp(*instruction);
    for (Value *operand : instruction->operands()) {
      const Type *type = operand->getType();
      const bool isData = op && operand != op->mask &&
                          !(op->writes && isa<AllocaInst>(getUnderlyingObject(op->pointer)));
      if (!type->isVectorTy() || (masks && !isData))
        need(operand);
    }
  }
  return slots;
}

void measureAddress(const GetElementPtrInst &address, Step &step) {
  const DataLayout &layout = address.getDataLayout();
  step.scales.push_back(1);
  for (auto index = gep_type_begin(address); index != gep_type_end(address); ++index) {
    if (StructType *record = index.getStructTypeOrNull()) {
      const auto field = cast<Constant>(index.getOperand())->getUniqueInteger().getZExtValue();
      step.offset += layout.getStructLayout(record)->getElementOffset(field).getKnownMinValue();
      step.scales.push_back(0);
    } else {
      const TypeSize stride = index.getSequentialElementStride(layout);
      step.scales.push_back(stride.getKnownMinValue() * (stride.isScalable() ? kVectorScale : 1));
    }
  }
}

/// Follows an edge for as long as constants decide the way, as they do through the blocks that end
/// the variables of a scope on a `break` or a `return`.
bool leaves(const Loop &loop, const BasicBlock *from, const BasicBlock *to) {
  DenseMap<const Value *, const Value *> chosen;
  const auto resolve = [&](const Value *value) { return chosen.lookup_or(value, value); };
  for (unsigned hop = 0; hop < 16 && to && loop.contains(to) && to != loop.getHeader(); ++hop) {
    for (const PHINode &phi : to->phis()) {
      const Value *incoming = resolve(phi.getIncomingValueForBlock(from));
      chosen[&phi] = incoming;
    }
    from = to;
    to = from->getSingleSuccessor();
    const Instruction *end = from->getTerminator();
    if (to || !isa<BranchInst, SwitchInst>(end))
      continue;
    const auto *test = dyn_cast<ConstantInt>(resolve(end->getOperand(0)));
    // A switch with one case has become a comparison.
    if (const auto *compare = dyn_cast<ICmpInst>(end->getOperand(0))) {
      const auto *left = dyn_cast<ConstantInt>(resolve(compare->getOperand(0)));
      const auto *right = dyn_cast<ConstantInt>(compare->getOperand(1));
      if (left && right)
        test = ConstantInt::getBool(
            end->getContext(),
            ICmpInst::compare(left->getValue(), right->getValue(), compare->getPredicate()));
    }
    if (const auto *choice = dyn_cast<SwitchInst>(end); choice && test)
      to = choice->findCaseValue(test)->getCaseSuccessor();
    else if (test)
      to = end->getSuccessor(test->isOne() ? 0 : 1);
  }
  return to && !loop.contains(to);
}

} // namespace

Slice::Slice(Function &sliced) : function(sliced), dominators(sliced), loops(dominators) {
  const DenseMap<const Value *, unsigned> slots = number(function, values);
  for (const BasicBlock &source : function) {
    blockIndex[&source] = blocks.size();
    blocks.push_back({&source, loops.getLoopFor(&source)});
  }
  DenseSet<const Loop *> vectorized;
  for (BasicBlock *source : post_order(&function)) {
    Block &made = blocks[blockIndex[source]];
    for (const BasicBlock *next : successors(source)) {
      made.successors.push_back(&block(next));
      made.exits.push_back(made.loop && leaves(*made.loop, source, next));
    }
    const Instruction *end = source->getTerminator();
    made.doomed = isa<InvokeInst>(end)
                      ? made.successors.front()->doomed
                      : !isa<ReturnInst>(end) &&
                            all_of(made.successors, [](const Block *b) { return b->doomed; });
    for (Instruction &instruction : *source) {
      Step step{.instruction = &instruction, .slot = slots.lookup(&instruction), .loop = made.loop};
      if (step.slot == 0)
        continue;
      for (const Value *operand : instruction.operands())
        step.operands.push_back(slots.lookup(operand));
      if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
        measureAddress(*address, step);
      step.memory = memoryOp(instruction);
      if (step.memory) {
        step.pointer = slots.lookup(step.memory->pointer);
        step.mask = slots.lookup(step.memory->mask);
        step.isField =
            !isa<PHINode, GetElementPtrInst>(step.memory->pointer->stripInBoundsConstantOffsets());
      }
      if (reachesIntoArray(instruction)) {
        hasAlignedAccess |= step.memory->alignment > 0;
        hasDeclaredArray |=
            isa<AllocaInst, GlobalVariable>(step.memory->pointer->stripPointerCasts());
        for (const Loop *loop = made.loop; loop; loop = loop->getParentLoop())
          vectorized.insert(loop);
      }
      (isa<PHINode>(instruction) ? made.phis : made.steps).push_back(std::move(step));
    }
  }
  const auto outerFirst = loops.getLoopsInPreorder();
  for (const Loop *loop : reverse(outerFirst))
    if (vectorized.contains(loop))
      vectorLoops.push_back(loop);
}

} // namespace lanelint::intrinsics
