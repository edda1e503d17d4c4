#include "passes/cpu/hazards/Sizes.h"

#include <llvm/IR/PatternMatch.h>

namespace lanelint::intrinsics {

using namespace llvm;
using namespace PatternMatch;

std::int64_t unitOf(const Step &step) {
  if (!step.memory)
    return 1;
  const DataLayout &layout = step.instruction->getDataLayout();
  // An integer may hold several elements, as half a vector does.
  const auto *indexed = dyn_cast<GetElementPtrInst>(step.memory->pointer);
  Type *element = step.memory->element;
  std::uint64_t unit = 1;
  if (element->isFloatingPointTy() || (indexed && indexed->getResultElementType() == element))
    unit = layout.getTypeStoreSize(element);
  for (const auto *address = dyn_cast<GetElementPtrInst>(step.memory->pointer); address;
       address = dyn_cast<GetElementPtrInst>(address->getPointerOperand()))
    if (address->getSourceElementType()->isStructTy() && !isa<Constant>(address->getOperand(1)))
      unit = layout.getTypeAllocSize(address->getSourceElementType()).getKnownMinValue();
  return std::max<std::int64_t>(unit, 1);
}

bool boundIsRoundedUp(const Loop &loop) {
  const auto *branch = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
  const auto *test =
      branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
  const auto raised = m_CombineOr(m_Add(m_Value(), m_ConstantInt()),
                                  m_Sub(m_Add(m_Value(), m_ConstantInt()), m_One()));
  return test && any_of(test->operand_values(), [&](const Value *bound) {
           return match(bound, m_And(raised, m_ConstantInt())) ||
                  match(bound, m_c_Mul(m_IDiv(raised, m_ConstantInt()), m_ConstantInt()));
         });
}

std::set<std::int64_t> trialSizes(std::int64_t step, std::int64_t grain) {
  std::set<std::int64_t> sizes;
  const std::int64_t count = step / grain;
  for (std::int64_t rest = 0; rest < count; ++rest)
    if (count <= 16 || rest < 4 || rest + 1 == count || isPowerOf2_64(rest) ||
        isPowerOf2_64(rest - 1) || isPowerOf2_64(rest + 1))
      for (const std::int64_t whole : {0, 1, 2})
        sizes.insert((whole * count + rest) * grain);
  sizes.erase(0);
  return sizes;
}

} // namespace lanelint::intrinsics
