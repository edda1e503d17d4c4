#include "passes/gpu/evaluator/Folding.h"

#include "passes/gpu/evaluator/Program.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Equal for addresses that differ by a constant.
std::uint64_t baseOf(const SCEV *value) {
  if (isa<SCEVConstant>(value))
    return 0;
  // A narrower sum is a remainder, which wraps.
  if (isa<SCEVCastExpr, SCEVAddExpr>(value) &&
      (value->getType()->isPointerTy() || value->getType()->getIntegerBitWidth() >= 32))
    return sum_of(map_range(value->operands(), baseOf));
  if (const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value))
    return baseOf(recurrence->getStart()) +
           hash_combine(recurrence->getLoop(), recurrence->getOperand(1));
  if (const auto *factor = isa<SCEVMulExpr>(value) && value->operands().size() == 2
                               ? dyn_cast<SCEVConstant>(value->operands()[0])
                               : nullptr)
    return factor->getAPInt().getLimitedValue() * baseOf(value->operands()[1]);
  return hash_value(value);
}

} // namespace

bool isLinear(const SCEV *value, const Loop &loop, ScalarEvolution &evolution) {
  const auto varies = [&](const SCEV *part) { return !evolution.isLoopInvariant(part, &loop); };
  if (!varies(value))
    return true;
  if (const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value))
    return recurrence->getLoop() == &loop && recurrence->isAffine();
  if (!isa<SCEVCastExpr, SCEVAddExpr>(value) &&
      (!isa<SCEVMulExpr>(value) || count_if(value->operands(), varies) != 1))
    return false;
  return all_of(value->operands(),
                [&](const SCEV *part) { return isLinear(part, loop, evolution); });
}

DenseSet<const Instruction *> findIssued(const Program &program, ScalarEvolution &evolution) {
  DenseSet<const Instruction *> issued;
  DenseSet<const Instruction *> foldedAccesses;
  SmallVector<const Instruction *> work;
  const auto need = [&](const Value *value) {
    if (const auto *instruction = dyn_cast<Instruction>(value);
        instruction && issued.insert(instruction).second)
      work.push_back(instruction);
  };
  std::set<std::uint64_t> bases;
  for (const Program::Block &block : program.blocks) {
    const Loop *loop = program.loopInfo.getLoopFor(block.block);
    for (const Instruction &instruction : *block.block) {
      if (const Value *pointer = getLoadStorePointerOperand(&instruction)) {
        const SCEV *address = evolution.getSCEV(const_cast<Value *>(pointer));
        if (!bases.insert(baseOf(address)).second ||
            (loop && !evolution.isLoopInvariant(address, loop) &&
             isLinear(address, *loop, evolution)))
          foldedAccesses.insert(&instruction);
      }
      if (instruction.isTerminator() || instruction.mayHaveSideEffects())
        need(&instruction);
    }
  }
  while (!work.empty()) {
    const Instruction *next = work.pop_back_val();
    for (const Value *operand : next->operand_values())
      if (operand != getLoadStorePointerOperand(next) || !foldedAccesses.contains(next))
        need(operand);
  }
  return issued;
}

} // namespace lanelint
