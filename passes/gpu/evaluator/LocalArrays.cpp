#include "passes/gpu/evaluator/LocalArrays.h"

#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/evaluator/AccessSummaries.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

namespace {

/// nvcc keeps arrays of up to this many elements in registers: under any index, and under a
/// counter.
constexpr std::uint64_t kSelectedElements = 4;
constexpr std::uint64_t kUnrolledElements = 16;
/// The same under any index that is only read with.
constexpr std::uint64_t kSelectedReads = 9;

/// `Chosen` is a counter that branches move, such as the top of a stack.
enum class Index : std::uint8_t { Unrollable, Counter, Chosen, Dynamic };

/// The type of a thread's own variable, or of a parameter that nvcc copies to one; else null.
Type *ownType(const Value &object) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object))
    return variable->getAllocatedType();
  const auto *parameter = dyn_cast<Argument>(&object);
  return parameter && parameter->hasByValAttr() &&
                 dialectOf(*parameter->getParent()->getParent()) == Dialect::Cuda &&
                 !parameter->hasAttribute("nvvm.grid_constant")
             ? parameter->getParamByValType()
             : nullptr;
}

/// What keeps an address from being a constant once the compiler has unrolled all that it can.
Index indexOf(const Value *value, const KernelForm &form, SmallPtrSetImpl<const Value *> &seen) {
  if (isa<Constant>(value) || ownType(*value) || !seen.insert(value).second)
    return Index::Unrollable;
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->mayReadFromMemory() ||
      (isa<CallBase>(instruction) &&
       classifyCall(*cast<CallBase>(instruction)).kind != Builtin::Kind::Pure))
    return Index::Dynamic;
  Index worst = Index::Unrollable;
  const Loop *loop = form.program->loopInfo.getLoopFor(instruction->getParent());
  if (isa<PHINode>(instruction) && loop && loop->getHeader() == instruction->getParent()) {
    const Program::Loop &own =
        form.program
            ->loops[form.program->blocks[form.program->blockIndex.at(loop->getHeader())].loop];
    if (!own.exitTest || any_of(own.exitTest->operand_values(), [&](const Value *side) {
          return indexOf(side, form, seen) != Index::Unrollable;
        }))
      worst = Index::Counter;
  } else if (isa<PHINode>(instruction) && instruction->getNumOperands() > 1) {
    // The compiler may copy the access into each arm.
    worst = Index::Chosen;
  }
  for (const Value *operand : instruction->operand_values())
    worst = std::max(worst, indexOf(operand, form, seen));
  return worst;
}

/// `worst` is the least predictable of its indices.
bool staysInRegisters(const LocalArray &array, Index worst, const KernelSummary &kernel) {
  if (kernel.assembly)
    return kernel.assembly->localBytes < array.bytes;
  const bool scatters =
      any_of(array.uses, [](const LocalArray::Use &use) { return use.op != AccessOp::Load; });
  const std::uint64_t selected = scatters ? kSelectedElements : kSelectedReads;
  return array.elements <=
         static_cast<double>(worst == Index::Dynamic ? selected : kUnrolledElements);
}

} // namespace

std::vector<LocalArray> findLocalArrays(const KernelSummary &kernel) {
  constexpr unsigned kMostUses = 1 << 16;
  MapVector<const Value *, std::pair<LocalArray, Index>> arrays;
  DenseMap<const Value *, bool> captured;
  DenseMap<const Value *, std::vector<LocalArray::Use>> fixedUses;
  for (const auto [index, block] : enumerate(kernel.memory.program->blocks))
    for (const Instruction &instruction : *block.block) {
      const auto operation = memoryOperation(instruction);
      const Value *object = operation ? getUnderlyingObjectAggressive(operation->address) : nullptr;
      if (!object || !ownType(*object))
        continue;
      // What a call is given has to be in memory.
      if (!captured.contains(object))
        captured[object] = PointerMayBeCaptured(object, /*ReturnCaptures=*/true, kMostUses);
      SmallPtrSet<const Value *, 16> seen;
      const Index kind =
          captured[object] ? Index::Unrollable : indexOf(operation->address, kernel.memory, seen);
      const auto place = static_cast<unsigned>(index);
      if (kind == Index::Unrollable) {
        fixedUses[object].push_back({&instruction, place, operation->op, operation->bytes});
        continue;
      }
      AccessSummary access = describeAccess({&instruction, *operation, place}, *kernel.source);
      if (access.frames.empty() || access.byLibrary)
        continue;
      auto &[array, worst] = arrays[object];
      worst = std::max(worst, kind);
      array.object = object;
      array.bytes = instruction.getDataLayout().getTypeAllocSize(ownType(*object));
      const auto elements =
          std::floor(static_cast<double>(array.bytes) / std::max(operation->bytes, 4U));
      array.elements = array.uses.empty() ? elements : std::min(array.elements, elements);
      array.byCounters = worst == Index::Counter;
      array.uses.push_back({&instruction, place, operation->op, operation->bytes,
                            kind == Index::Dynamic, std::move(access)});
    }
  std::vector<LocalArray> found;
  for (auto &[array, worst] : make_second_range(arrays))
    if (!staysInRegisters(array, worst, kernel)) {
      array.fixedUses = std::move(fixedUses[array.object]);
      found.push_back(std::move(array));
    }
  return found;
}

} // namespace lanelint
