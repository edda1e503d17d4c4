#include "passes/cpu/hazards/Arithmetic.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAArch64.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

using Bits = std::optional<std::uint64_t>;

unsigned widthOf(const Type *type) { return type->isIntegerTy() ? type->getIntegerBitWidth() : 64; }

bool isWord(const Type *type) { return type->isIntOrPtrTy() && widthOf(type) <= 64; }

std::uint64_t lowBits(std::uint64_t count) {
  return maskTrailingOnes<std::uint64_t>(std::min<std::uint64_t>(count, 64));
}

Bits binary(unsigned opcode, std::uint64_t a, std::uint64_t b, unsigned width) {
  const std::int64_t signedA = SignExtend64(a, width);
  const std::int64_t signedB = SignExtend64(b, width);
  if (Instruction::isIntDivRem(opcode) && (b == 0 || signedB == -1))
    return std::nullopt;
  // Too long a shift has no defined result; processors take the count modulo the width.
  const unsigned shift = b % width;
  switch (opcode) {
  case Instruction::Add:
    return a + b;
  case Instruction::Sub:
    return a - b;
  case Instruction::Mul:
    return a * b;
  case Instruction::UDiv:
    return a / b;
  case Instruction::SDiv:
    return signedA / signedB;
  case Instruction::URem:
    return a % b;
  case Instruction::SRem:
    return signedA % signedB;
  case Instruction::Shl:
    return a << shift;
  case Instruction::LShr:
    return a >> shift;
  case Instruction::AShr:
    return signedA >> shift;
  case Instruction::And:
    return a & b;
  case Instruction::Or:
    return a | b;
  default:
    return a ^ b;
  }
}

/// Takes a predicate to another number of lanes, as SVE's casts do.
std::uint64_t respace(std::uint64_t bits, unsigned from, unsigned to) {
  std::uint64_t result = 0;
  const unsigned fewer = std::min(from, to);
  for (unsigned lane = 0; lane < fewer; ++lane)
    result |= (bits >> (lane * from / fewer) & 1) << (lane * to / fewer);
  return result;
}

/// The intrinsics about sizes and predicates that LLVM cannot fold.
Bits sizeIntrinsic(const IntrinsicInst &call, function_ref<std::uint64_t(unsigned)> argument) {
  constexpr std::uint64_t kAllLanes = 31;
  const auto typeOf = [&](unsigned index) { return call.getArgOperand(index)->getType(); };
  const auto count = [&](unsigned bytes) {
    return argument(0) == kAllLanes ? Bits(16 * kVectorScale / bytes) : std::nullopt;
  };
  switch (call.getIntrinsicID()) {
  case Intrinsic::expect:
  case Intrinsic::threadlocal_address:
  case Intrinsic::launder_invariant_group:
    return argument(0);
  case Intrinsic::is_constant:
    return 0;
  case Intrinsic::ptrmask:
    return argument(0) & argument(1);
  case Intrinsic::umul_with_overflow:
    return argument(0) * argument(1);
  case Intrinsic::uadd_with_overflow:
    return argument(0) + argument(1);
  case Intrinsic::vscale:
    return kVectorScale;
  case Intrinsic::aarch64_sve_cntb:
    return count(1);
  case Intrinsic::aarch64_sve_cnth:
    return count(2);
  case Intrinsic::aarch64_sve_cntw:
    return count(4);
  case Intrinsic::aarch64_sve_cntd:
    return count(8);
  case Intrinsic::aarch64_sve_ptrue:
    if (argument(0) == kAllLanes)
      return lowBits(laneCount(*call.getType()));
    return argument(0) <= std::min(8U, laneCount(*call.getType())) && argument(0) > 0
               ? Bits(lowBits(argument(0)))
               : std::nullopt;
  case Intrinsic::aarch64_sve_whilelo:
  case Intrinsic::aarch64_sve_whilelt:
  case Intrinsic::aarch64_sve_whilels:
  case Intrinsic::aarch64_sve_whilele: {
    const bool inclusive = is_contained(
        {Intrinsic::aarch64_sve_whilels, Intrinsic::aarch64_sve_whilele}, call.getIntrinsicID());
    const std::int64_t left =
        SignExtend64(argument(1) - argument(0) + (inclusive ? 1 : 0), widthOf(typeOf(0)));
    return lowBits(std::clamp<std::int64_t>(left, 0, laneCount(*call.getType())));
  }
  case Intrinsic::aarch64_sve_convert_to_svbool:
  case Intrinsic::aarch64_sve_convert_from_svbool:
    if (!typeOf(0)->isVectorTy() || !call.getType()->isVectorTy())
      return std::nullopt;
    return respace(argument(0), laneCount(*typeOf(0)), laneCount(*call.getType()));
  case Intrinsic::aarch64_sve_ptest_any:
    return (argument(0) & argument(1)) != 0;
  case Intrinsic::aarch64_sve_ptest_first:
    return (argument(0) & -argument(0) & argument(1)) != 0;
  case Intrinsic::aarch64_sve_cntp:
    return popcount(argument(0) & argument(1));
  default:
    if (call.getCalledFunction()->getName().starts_with("llvm.x86.bmi.bzhi"))
      return argument(0) & lowBits(argument(1) & 0xff);
    return std::nullopt;
  }
}

Bits onWords(const Step &step, ArrayRef<Datum> slots) {
  const Instruction &instruction = *step.instruction;
  const auto bits = [&](unsigned index) { return slots[step.operands[index]].bits; };
  const auto width = [&](unsigned index) {
    return widthOf(instruction.getOperand(index)->getType());
  };
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return sizeIntrinsic(*call, bits);
  if (!isWord(instruction.getType()))
    return std::nullopt;
  // The only aggregates with a value are those of arithmetic that did not overflow.
  if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
    return part->getIndices().front() == 0 ? bits(0) : 0;
  if (!isWord(instruction.getOperand(0)->getType()))
    return std::nullopt;
  if (!step.scales.empty()) {
    std::uint64_t address = step.offset;
    for (const auto [index, scale] : enumerate(step.scales))
      address += static_cast<std::uint64_t>(SignExtend64(bits(index), width(index))) * scale;
    return address;
  }
  if (instruction.isBinaryOp())
    return binary(instruction.getOpcode(), bits(0), bits(1), width(0));
  if (const auto *test = dyn_cast<ICmpInst>(&instruction))
    return ICmpInst::compare(APInt(width(0), bits(0)), APInt(width(0), bits(1)),
                             test->getPredicate());
  if (isa<SExtInst>(instruction))
    return SignExtend64(bits(0), width(0));
  return isa<CastInst, FreezeInst>(instruction) ? Bits(bits(0)) : std::nullopt;
}

Constant *fold(const Step &step, ArrayRef<Datum> slots) {
  SmallVector<Constant *, 4> operands;
  for (const auto [operand, slot] : zip(step.instruction->operands(), step.operands)) {
    Constant *value = isa<Constant>(operand) ? cast<Constant>(operand) : slots[slot].constant;
    if (!value && operand->getType()->isIntegerTy())
      value = ConstantInt::get(operand->getType(), slots[slot].bits);
    if (!value)
      return nullptr;
    operands.push_back(value);
  }
  return ConstantFoldInstOperands(step.instruction, operands, step.instruction->getDataLayout());
}

} // namespace

Datum Datum::of(Constant *constant, InputSet inputs) {
  if (!constant || isa<ConstantExpr, GlobalValue>(constant))
    return {.inputs = inputs};
  if (constant->getType()->isVectorTy() || constant->getType()->isFloatingPointTy())
    return {0, inputs, constant, true};
  const auto *number = dyn_cast<ConstantInt>(constant);
  if (number && number->getBitWidth() <= 64)
    return of(number->getZExtValue(), inputs);
  return {.inputs = inputs, .known = isa<ConstantPointerNull>(constant)};
}

Datum compute(const Step &step, ArrayRef<Datum> slots) {
  const Instruction &instruction = *step.instruction;
  if (isa<SelectInst>(instruction))
    if (const Datum &test = slots[step.operands[0]]; test.known && !test.constant) {
      Datum chosen = slots[step.operands[test.bits ? 1 : 2]];
      chosen.inputs |= test.inputs;
      return chosen;
    }
  InputSet inputs = 0;
  bool known = !step.operands.empty();
  bool words = true;
  for (const unsigned slot :
       ArrayRef(step.operands).drop_back(isa<CallBase>(instruction) ? 1 : 0)) {
    inputs |= slots[slot].inputs;
    known &= slots[slot].known;
    words &= !slots[slot].constant;
  }
  // Data that a size has merely been mixed into says nothing about that size.
  if (!known)
    return {.inputs = instruction.getType()->isIntOrPtrTy() ? inputs : 0};
  if (const Bits bits = words ? onWords(step, slots) : std::nullopt)
    return Datum::of(*bits & lowBits(widthOf(instruction.getType())), inputs);
  return Datum::of(fold(step, slots), inputs);
}

std::optional<std::uint64_t> activeLanes(const Datum &mask, unsigned lanes) {
  if (!mask.known || lanes > 64)
    return std::nullopt;
  if (!mask.constant)
    return mask.bits;
  std::uint64_t active = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const auto *value = dyn_cast_or_null<ConstantInt>(mask.constant->getAggregateElement(lane));
    if (!value)
      return std::nullopt;
    active |= static_cast<std::uint64_t>(value->isNegative()) << lane;
  }
  return active;
}

} // namespace lanelint::intrinsics
