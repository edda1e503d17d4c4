#include "passes/gpu/evaluator/Operations.h"

#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr OperationCost kPlain{.slots = 1, .latency = 4};
constexpr OperationCost kInteger{.slots = 1, .latency = 4, .integers = 1};
constexpr OperationCost kDouble{.slots = 1, .latency = 8, .doubles = 1};
constexpr OperationCost kSpecial{.slots = 1, .latency = 18, .specials = 1};

struct MathFunction {
  StringRef stem;
  /// Instructions and latency, on floats and on doubles.
  double slots;
  double latency;
  double doubleSlots;
  double doubleLatency;
};

/// The first whose stem starts a function's name counts.
constexpr MathFunction kMathFunctions[] = {
    {"div", 14, 57, 27, 124},      {"fmod", 14, 57, 27, 124},     {"sqrt", 10, 56, 28, 92},
    {"rsqrt", 3, 40, 20, 66},      {"exp", 8, 38, 40, 149},       {"log", 24, 88, 102, 289},
    {"sinh", 22, 95, 73, 249},     {"cosh", 22, 95, 73, 249},     {"tanh", 16, 64, 78, 289},
    {"sin", 25, 110, 61, 232},     {"cos", 25, 110, 61, 232},     {"tan", 23, 118, 80, 261},
    {"asin", 18, 77, 72, 275},     {"acos", 18, 77, 72, 275},     {"atan", 18, 77, 72, 275},
    {"erf", 22, 70, 120, 385},     {"cbrt", 17, 78, 60, 257},     {"pow", 71, 257, 253, 789},
    {"lgamma", 30, 247, 104, 401}, {"tgamma", 30, 247, 104, 401},
};

OperationCost mathCost(StringRef name, bool isDouble) {
  const auto *found = find_if(
      kMathFunctions, [&](const MathFunction &each) { return name.starts_with(each.stem); });
  if (found == std::end(kMathFunctions))
    return isDouble ? kDouble : kPlain;
  // An instruction on doubles takes two slots' time on the GPU that was measured.
  return isDouble ? OperationCost{.slots = found->doubleSlots,
                                  .latency = found->doubleLatency,
                                  .doubles = found->doubleSlots / 2}
                  : OperationCost{.slots = found->slots, .latency = found->latency, .specials = 1};
}

OperationCost callCost(const CallBase &call, bool isDouble) {
  const Builtin builtin = classifyCall(call);
  if (builtin.isShuffle())
    return {.slots = 1, .latency = 24, .shuffles = 1};
  if (builtin.waits >= Builtin::Waits::Block)
    return {.slots = 2, .latency = 30};
  // Sizes are constants in memory, which an instruction can name directly.
  if (is_contained({Builtin::Kind::BlockSize, Builtin::Kind::GridSize, Builtin::Kind::WarpSize},
                   builtin.kind) ||
      (isa<IntrinsicInst>(call) && cast<IntrinsicInst>(call).isAssumeLikeIntrinsic()))
    return {};
  if (multipliesMatrices(call))
    return {.slots = 16, .latency = 33};
  StringRef name = calleeName(call);
  if (!name.consume_front("__nv_") && !name.consume_front(kMathPrefix) &&
      !name.consume_front("llvm."))
    // Printing from a kernel is for debugging, not work to be tuned.
    return call.isInlineAsm() || name.ends_with("printf") || name.starts_with(kNeutralPrefix)
               ? kPlain
               : kPlain.scaled(16);
  if (name.starts_with("fast_"))
    return {.slots = 3, .latency = 26, .specials = 1};
  if (name.contains("_as_") || name.starts_with("expect"))
    return {};
  return call.getType()->isFPOrFPVectorTy() ? mathCost(name, isDouble) : kInteger;
}

OperationCost divisionCost(const Instruction &division) {
  const bool isSigned = is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
  const bool isWide = division.getType()->getScalarSizeInBits() > 32;
  // nvcc corrects for a negative dividend even where that is a thread's index.
  if (match(division.getOperand(1), m_Power2()))
    return kInteger.scaled(isSigned ? 4 : 1);
  if (isa<Constant>(division.getOperand(1)))
    return kPlain.scaled(isWide ? 10 : 4);
  // A good part of the work is the reciprocal, which is kept for as long as the divisor stays.
  const auto *divisor = dyn_cast<Instruction>(division.getOperand(1));
  const bool isNew = divisor && divisor->getParent() == division.getParent();
  return OperationCost{.slots = 16, .latency = 70, .specials = 1}.scaled(isWide || isNew ? 1.6 : 1);
}

/// It becomes part of a multiply-add, or of an address.
bool fuses(const Instruction &instruction) {
  if (!instruction.hasOneUse() ||
      !is_contained({Instruction::FMul, Instruction::Mul, Instruction::Shl},
                    instruction.getOpcode()))
    return false;
  const auto &user = *cast<Instruction>(instruction.user_back());
  const auto *first = dyn_cast<Instruction>(user.getOperand(0));
  return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub, Instruction::Add,
                                 Instruction::Sub, Instruction::GetElementPtr},
                                user.getOpcode()) &&
         (first == &instruction || !first || !fuses(*first));
}

OperationCost costAlone(const Instruction &instruction, bool inFloat) {
  const auto isDouble = [&](const Value *value) {
    return !inFloat && value->getType()->getScalarType()->isDoubleTy();
  };
  if (memoryOperation(instruction))
    return kPlain;
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return callCost(*call, isDouble(call));
  if (instruction.isIntDivRem())
    return divisionCost(instruction);
  if (is_contained({Instruction::FDiv, Instruction::FRem}, instruction.getOpcode()))
    return mathCost("div", isDouble(&instruction));
  if (const auto *element = dyn_cast<GetElementPtrInst>(&instruction))
    return element->hasAllConstantIndices() ? OperationCost() : kPlain;
  if (isa<FPExtInst, FPTruncInst>(instruction))
    return isDouble(&instruction) || isDouble(instruction.getOperand(0))
               ? kSpecial
               : kPlain.scaled(inFloat ? 0 : 1);
  if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(instruction))
    return instruction.getType()->isFloatTy() ? kInteger : kSpecial;
  if (instruction.isTerminator())
    return instruction.getNumSuccessors() == 1 ? OperationCost()
                                               : OperationCost{.slots = 1, .latency = 10};
  if (!isa<BinaryOperator, CmpInst, SelectInst>(instruction))
    return {};
  if (isDouble(instruction.getOperand(0)))
    return kDouble;
  // Additions and multiplications of integers can run in the pipe for floats too.
  return isa<BinaryOperator>(instruction) && !instruction.isShift() &&
                 !instruction.isBitwiseLogicOp()
             ? kPlain
             : kInteger;
}

} // namespace

OperationCost costOf(const Instruction &instruction, bool inFloat) {
  return fuses(instruction) ? OperationCost() : costAlone(instruction, inFloat);
}

unsigned issueCost(const Instruction &instruction) {
  constexpr unsigned kMemoryCost = 4;
  if (memoryOperation(instruction))
    return kMemoryCost;
  return instruction.isTerminator() || isa<GetElementPtrInst, CastInst>(instruction)
             ? 0
             : static_cast<unsigned>(costAlone(instruction, /*inFloat=*/false).slots);
}

bool combinesInWarp(const Instruction &atomic) {
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  return update && !update->isFloatingPointOperation() &&
         update->getOperation() != AtomicRMWInst::Xchg;
}

} // namespace lanelint
