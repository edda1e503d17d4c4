#include "passes/cpu/hazards/MemoryOp.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

constexpr std::uint64_t kLeastAlignedVector = 16;

MemoryOp opOn(const Value *pointer, Type *type, Align alignment, bool writes,
              const DataLayout &layout) {
  const TypeSize size = layout.getTypeStoreSize(type);
  MemoryOp op{.pointer = pointer,
              .element = type->getScalarType(),
              .bytes = size.getKnownMinValue() * (size.isScalable() ? kVectorScale : 1),
              .writes = writes};
  // Calling conventions pass a pair of floats as a vector.
  op.isVector = type->isVectorTy() && (op.bytes > 8 || (op.bytes == 8 && !op.element->isFloatTy()));
  if (op.isVector) {
    op.lanes = laneCount(*type);
    op.alignment = alignment.value() >= kLeastAlignedVector ? alignment.value() : 0;
  }
  return op;
}

/// Whether a scalar becomes one lane of a vector, beside other loaded ones.
bool fillsLane(const Value &loaded) {
  const auto isScalarLoad = [](const Value *argument) {
    return isa<LoadInst>(argument) && !argument->getType()->isVectorTy() &&
           !argument->getType()->isPointerTy();
  };
  return any_of(loaded.users(), [&](const User *user) {
    const auto *call = dyn_cast<CallBase>(user);
    return call && call->getType()->isVectorTy() && all_of(call->args(), isScalarLoad) &&
           !all_equal(call->args());
  });
}

/// An intrinsic that takes one pointer and moves whole vectors to or from it.
std::optional<MemoryOp> intrinsicOp(const IntrinsicInst &call) {
  const StringRef name = call.getCalledFunction()->getName();
  const auto isPointer = [](const Use &use) { return use->getType()->isPointerTy(); };
  if (call.doesNotAccessMemory() || count_if(call.args(), isPointer) != 1 ||
      name.contains("gather") || name.contains("scatter"))
    return std::nullopt;
  const Use &pointer = *find_if(call.args(), isPointer);
  const bool writes = call.getType()->isVoidTy();
  const Value *mask = nullptr;
  SmallVector<const Value *, 4> vectors;
  for (const Value *argument : call.args()) {
    const Type *type = argument->getType();
    if (type->isVectorTy() && type->getScalarType()->isIntegerTy(1))
      mask = argument;
    else if (type->isVectorTy())
      vectors.push_back(argument);
    else if (argument != pointer.get())
      return std::nullopt;
  }
  // Before AVX-512 a mask is an ordinary vector, whose sign bits count.
  if (!mask && name.contains("mask") && !vectors.empty()) {
    const auto *chosen = pointer.getOperandNo() == 0 ? vectors.begin() : vectors.end() - 1;
    mask = *chosen;
    vectors.erase(chosen);
  }
  Type *type = writes && !vectors.empty() ? vectors.front()->getType() : call.getType();
  unsigned count = writes ? vectors.size() : 1;
  if (type->isStructTy()) {
    count = type->getStructNumElements();
    type = type->getStructElementType(0);
  }
  // Arm's replicating and first-faulting loads read less than they return, and x86's narrowing
  // stores write less than they are given.
  const StringRef stem = name.split(".v").first.split(".nxv").first;
  if (!type->isVectorTy() || stem.ends_with("r") || stem.contains("ld1r") || stem.contains("f1") ||
      stem.contains("pmov") || stem.contains("bcst") ||
      (mask && laneCount(*mask->getType()) != laneCount(*type)))
    return std::nullopt;
  MemoryOp op = opOn(pointer.get(), type, call.getParamAlign(pointer.getOperandNo()).valueOrOne(),
                     writes, call.getDataLayout());
  op.bytes *= count;
  op.isVector = true;
  op.lanes = laneCount(*type);
  op.mask = mask;
  op.packs = is_contained({Intrinsic::masked_expandload, Intrinsic::masked_compressstore},
                          call.getIntrinsicID());
  return op;
}

} // namespace

unsigned laneCount(const Type &vector) {
  const ElementCount count = cast<VectorType>(vector).getElementCount();
  return count.getKnownMinValue() * (count.isScalable() ? kVectorScale : 1);
}

std::optional<MemoryOp> memoryOp(const Instruction &instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) {
    MemoryOp op = opOn(getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction),
                       getLoadStoreAlignment(&instruction), isa<StoreInst>(instruction),
                       instruction.getDataLayout());
    op.isVector |= isa<GetElementPtrInst>(op.pointer) && fillsLane(instruction);
    return op;
  }
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? intrinsicOp(*call) : std::nullopt;
}

bool reachesIntoArray(const Instruction &instruction) {
  const std::optional<MemoryOp> op = memoryOp(instruction);
  if (!op || !op->isVector)
    return false;
  if (const auto *local = dyn_cast<AllocaInst>(op->pointer))
    return local->getAlign().value() < op->alignment || local->getAllocatedType()->isArrayTy();
  const auto *argument = dyn_cast<Argument>(op->pointer);
  return !argument || !argument->hasPointeeInMemoryValueAttr();
}

} // namespace lanelint::intrinsics
