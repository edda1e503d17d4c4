#include "passes/gpu/evaluator/Arithmetic.h"

#include "passes/gpu/evaluator/AddressSpace.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace lanelint {

using namespace llvm;
using Bits = std::uint64_t;

namespace {

bool isReal(const Type &type) { return type.isFloatTy() || type.isDoubleTy(); }

double toReal(Bits bits, const Type &type) {
  return type.isFloatTy() ? bit_cast<float>(static_cast<std::uint32_t>(bits))
                          : bit_cast<double>(bits);
}

Bits fromReal(double value, const Type &type) {
  return type.isFloatTy() ? bit_cast<std::uint32_t>(static_cast<float>(value))
                          : bit_cast<Bits>(value);
}

Bits truncateReal(long double value) {
  constexpr long double kLimit = 0x1p63L;
  if (value >= kLimit && value < 2 * kLimit)
    return static_cast<Bits>(value);
  return std::abs(value) < kLimit ? static_cast<std::int64_t>(value) : 0;
}

/// Sets every lane of a result from the same lane of up to three operands.
class Lanewise {
public:
  Lanewise(ArrayRef<const LaneValue *> operands, unsigned lanes, const Type &type, LaneBits &result)
      : a_(operands.front()->bits), b_(operands[operands.size() / 2]->bits),
        c_(operands.back()->bits), lanes_(lanes), type_(type), result_(result) {}

  template <typename Op> [[nodiscard]] bool integers(Op op) const {
    const unsigned width = integerWidth(type_);
    const Bits mask = maskTrailingOnes<Bits>(width != 0 ? width : 64);
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result_[lane] = static_cast<Bits>(op(a_[lane], b_[lane])) & mask;
    return true;
  }

  template <typename Op> [[nodiscard]] bool reals(Op op) const {
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result_[lane] = fromReal(
          op(toReal(a_[lane], type_), toReal(b_[lane], type_), toReal(c_[lane], type_)), type_);
    return true;
  }

private:
  const LaneBits &a_;
  const LaneBits &b_;
  const LaneBits &c_;
  unsigned lanes_;
  const Type &type_;
  LaneBits &result_;
};

bool realOperation(const Instruction &instruction, const Lanewise &each) {
  switch (instruction.getOpcode()) {
  case Instruction::FAdd:
    return each.reals([](double a, double b, double) { return a + b; });
  case Instruction::FSub:
    return each.reals([](double a, double b, double) { return a - b; });
  case Instruction::FMul:
    return each.reals([](double a, double b, double) { return a * b; });
  case Instruction::FDiv:
    return each.reals([](double a, double b, double) { return a / b; });
  case Instruction::FNeg:
    return each.reals([](double a, double, double) { return -a; });
  default:
    break;
  }
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::fmuladd:
  case Intrinsic::fma:
    return each.reals([](double a, double b, double c) { return a * b + c; });
  case Intrinsic::floor:
    return each.reals([](double a, double, double) { return std::floor(a); });
  case Intrinsic::ceil:
    return each.reals([](double a, double, double) { return std::ceil(a); });
  case Intrinsic::trunc:
    return each.reals([](double a, double, double) { return std::trunc(a); });
  case Intrinsic::round:
    return each.reals([](double a, double, double) { return std::round(a); });
  case Intrinsic::sqrt:
    return each.reals([](double a, double, double) { return std::sqrt(a); });
  case Intrinsic::fabs:
    return each.reals([](double a, double, double) { return std::abs(a); });
  case Intrinsic::minnum:
    return each.reals([](double a, double b, double) { return std::fmin(a, b); });
  case Intrinsic::maxnum:
    return each.reals([](double a, double b, double) { return std::fmax(a, b); });
  default:
    return false;
  }
}

bool integerIntrinsic(const IntrinsicInst &call, const Lanewise &each) {
  const unsigned width = integerWidth(*call.getType());
  const auto sign = [width](Bits bits) { return SignExtend64(bits, width); };
  switch (call.getIntrinsicID()) {
  case Intrinsic::smin:
    return each.integers([&](Bits a, Bits b) { return std::min(sign(a), sign(b)); });
  case Intrinsic::smax:
    return each.integers([&](Bits a, Bits b) { return std::max(sign(a), sign(b)); });
  case Intrinsic::umin:
    return each.integers([](Bits a, Bits b) { return std::min(a, b); });
  case Intrinsic::umax:
    return each.integers([](Bits a, Bits b) { return std::max(a, b); });
  case Intrinsic::abs:
    return each.integers([&](Bits a, Bits) { return sign(a) < 0 ? -a : a; });
  case Intrinsic::ctpop:
    return each.integers([](Bits a, Bits) { return popcount(a); });
  case Intrinsic::ctlz:
    return each.integers([&](Bits a, Bits) { return width - bit_width(a); });
  case Intrinsic::cttz:
    return each.integers([&](Bits a, Bits) { return std::min<unsigned>(countr_zero(a), width); });
  case Intrinsic::bitreverse:
    return each.integers([&](Bits a, Bits) { return reverseBits(a) >> (64 - width); });
  default:
    return false;
  }
}

bool compare(const CmpInst &test, const Lanewise &each) {
  const Type &type = *test.getOperand(0)->getType();
  const unsigned width = integerWidth(type);
  // The low bits of a floating-point predicate say which outcomes it accepts.
  constexpr unsigned kEqual = 1;
  constexpr unsigned kGreater = 2;
  constexpr unsigned kLess = 4;
  constexpr unsigned kUnordered = 8;
  const auto accepts = [](unsigned outcomes, auto a, auto b) {
    const unsigned ordered = (a < b ? kLess : 0) | (a > b ? kGreater : 0) | (a == b ? kEqual : 0);
    return (outcomes & (ordered != 0 ? ordered : kUnordered)) != 0;
  };
  if (isReal(type))
    return each.integers([&](Bits a, Bits b) {
      return accepts(test.getPredicate(), toReal(a, type), toReal(b, type));
    });
  if (width == 0)
    return false;
  const auto holds = [&](Bits a, Bits b) {
    return ICmpInst::compare(APInt(8, a), APInt(8, b), test.getPredicate());
  };
  const unsigned outcomes =
      (holds(0, 0) ? kEqual : 0) | (holds(1, 0) ? kGreater : 0) | (holds(0, 1) ? kLess : 0);
  const Bits flip = test.isSigned() ? Bits{1} << (width - 1) : 0;
  return each.integers([&](Bits a, Bits b) { return accepts(outcomes, a ^ flip, b ^ flip); });
}

bool convert(const CastInst &cast, const Lanewise &each) {
  const Type &from = *cast.getSrcTy();
  const Type &to = *cast.getDestTy();
  const unsigned width = integerWidth(from);
  if ((width == 0 && !isReal(from)) || (integerWidth(to) == 0 && !isReal(to)))
    return false;
  switch (cast.getOpcode()) {
  case Instruction::SExt:
    return each.integers([&](Bits a, Bits) { return SignExtend64(a, width); });
  case Instruction::SIToFP:
    return each.integers(
        [&](Bits a, Bits) { return fromReal(static_cast<double>(SignExtend64(a, width)), to); });
  case Instruction::UIToFP:
    return each.integers([&](Bits a, Bits) { return fromReal(static_cast<double>(a), to); });
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return each.integers([&](Bits a, Bits) { return truncateReal(toReal(a, from)); });
  case Instruction::FPExt:
  case Instruction::FPTrunc:
    return each.integers([&](Bits a, Bits) { return fromReal(toReal(a, from), to); });
  default:
    return each.integers([](Bits a, Bits) { return a; });
  }
}

/// Whether a sample stands in for a factor or a divisor of something that differs between lanes.
bool sampleSetsSpacing(const Instruction &instruction, const LaneValue &a, const LaneValue &b,
                       LaneMask active) {
  const bool scales = instruction.getOpcode() == Instruction::Mul || instruction.isIntDivRem() ||
                      instruction.isShift() || instruction.getOpcode() == Instruction::And;
  return scales &&
         ((!a.exact() && !isUniform(b.bits, active)) || (!b.exact() && !isUniform(a.bits, active)));
}

} // namespace

unsigned integerWidth(const Type &type) {
  if (type.isPointerTy())
    return 64;
  return type.isIntegerTy() && type.getIntegerBitWidth() <= 64 ? type.getIntegerBitWidth() : 0;
}

std::optional<Bits> encode(long double number, const Type &type) {
  if (isReal(type))
    return fromReal(static_cast<double>(number), type);
  if (const unsigned width = integerWidth(type))
    return truncateReal(number) & maskTrailingOnes<Bits>(width);
  return std::nullopt;
}

void LaneArithmetic::compute(const Instruction &instruction, Operands operands, LaneMask active,
                             LaneValue &result) {
  if (isa<SelectInst>(instruction)) {
    select(*instruction.getType(), operands, active, result);
  } else if (isa<FreezeInst>(instruction)) {
    result = *operands.front();
  } else {
    result.reset();
    for (const LaneValue *operand : operands)
      result.inherit(*operand);
    if (operands.empty() || result.opaque() ||
        !computeExactly(instruction, operands, active, result))
      tokens(instruction, operands, result);
  }
  settle(result, *instruction.getType(), active);
}

bool LaneArithmetic::computeExactly(const Instruction &instruction, Operands operands,
                                    LaneMask active, LaneValue &result) {
  const Type &type = *instruction.getType();
  const Lanewise each(operands, lanes_, type, result.bits);
  // A sample may shift an address, but it must not decide a branch.
  if (!result.exact() && integerWidth(type) <= 1)
    return false;
  if (const auto *test = dyn_cast<CmpInst>(&instruction))
    return compare(*test, each);
  if (const auto *cast = dyn_cast<CastInst>(&instruction))
    return convert(*cast, each);
  if (isReal(type))
    return realOperation(instruction, each);
  if (integerWidth(type) == 0)
    return false;
  if (const auto *call = dyn_cast<IntrinsicInst>(&instruction))
    return integerIntrinsic(*call, each);
  return instruction.isBinaryOp() &&
         integerBinary(instruction, *operands[0], *operands[1], active, result);
}

bool LaneArithmetic::integerBinary(const Instruction &instruction, const LaneValue &a,
                                   const LaneValue &b, LaneMask active, LaneValue &result) {
  const unsigned width = integerWidth(*instruction.getType());
  const auto sign = [width](Bits bits) { return SignExtend64(bits, width); };
  const Lanewise each({&a, &b}, lanes_, *instruction.getType(), result.bits);
  if (!result.exact() && sampleSetsSpacing(instruction, a, b, active)) {
    result.degrade(Knowledge::Opaque, Doubt::Spacing);
    return false;
  }
  const unsigned first = firstLane(active);
  if (instruction.isIntDivRem() && b.bits[first] == 0) {
    result.degrade(Knowledge::Opaque, Doubt::Parameter);
    return false;
  }
  switch (instruction.getOpcode()) {
  case Instruction::Add:
    return each.integers(std::plus<>());
  case Instruction::Sub:
    return each.integers(std::minus<>());
  case Instruction::Mul:
    if (width == 32 && a.unknowns != 0 && b.unknowns != 0 && result.exact() &&
        isUniform(a.bits, active) && isUniform(b.bits, active))
      overflowed_ |= !isInt<32>(sign(a.bits[first]) * sign(b.bits[first]));
    return each.integers(std::multiplies<>());
  case Instruction::UDiv:
    return each.integers([](Bits x, Bits y) { return y != 0 ? x / y : 0; });
  case Instruction::URem:
    return each.integers([](Bits x, Bits y) { return y != 0 ? x % y : 0; });
  case Instruction::SDiv:
    return each.integers([&](Bits x, Bits y) {
      return y == 0 || sign(y) == -1 ? x * y : static_cast<Bits>(sign(x) / sign(y));
    });
  case Instruction::SRem:
    return each.integers(
        [&](Bits x, Bits y) { return y == 0 || sign(y) == -1 ? 0 : sign(x) % sign(y); });
  case Instruction::Shl:
    return each.integers([&](Bits x, Bits y) { return y < width ? x << y : 0; });
  case Instruction::LShr:
    return each.integers([&](Bits x, Bits y) { return y < width ? x >> y : 0; });
  case Instruction::AShr:
    return each.integers([&](Bits x, Bits y) { return sign(x) >> std::min<Bits>(y, 63); });
  case Instruction::And:
    return each.integers(std::bit_and<>());
  case Instruction::Or:
    return each.integers(std::bit_or<>());
  case Instruction::Xor:
    return each.integers(std::bit_xor<>());
  default:
    return false;
  }
}

void LaneArithmetic::select(const Type &type, Operands operands, LaneMask active,
                            LaneValue &result) const {
  const LaneValue &condition = *operands[0];
  if (!condition.exact()) {
    result = *operands[1];
    either(result, *operands[2], active, type,
           condition.doubt >= Doubt::LaneData && !isUniform(condition.bits, active));
    if (!result.opaque())
      return;
    result.inherit(condition);
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result.bits[lane] = token(result.bits[lane], condition.bits[lane]);
    return;
  }
  result.reset();
  result.unknowns = condition.unknowns;
  for (unsigned lane = 0; lane < lanes_; ++lane) {
    const LaneValue &chosen = *operands[condition.bits[lane] != 0 ? 1 : 2];
    result.bits[lane] = chosen.bits[lane];
    if (hasLane(active, lane))
      result.inherit(chosen);
  }
}

void LaneArithmetic::either(LaneValue &value, const LaneValue &other, LaneMask lanes,
                            const Type &type, bool perLane) {
  const unsigned width = integerWidth(type);
  LaneBits difference{};
  forEachLane(lanes, [&](unsigned lane) {
    difference[lane] =
        (value.bits[lane] - other.bits[lane]) & maskTrailingOnes<Bits>(width != 0 ? width : 64);
  });
  const bool even = isUniform(difference, lanes);
  value.inherit(other);
  if (even && difference[firstLane(lanes)] == 0)
    return;
  if (even && !perLane && !value.opaque() && width > 1) {
    value.degrade(Knowledge::Relative, Doubt::Condition);
    return;
  }
  value.degrade(Knowledge::Opaque, perLane ? Doubt::LaneData : Doubt::Condition);
  forEachLane(lanes, [&](unsigned lane) {
    value.bits[lane] = token(token(value.bits[lane], other.bits[lane]), perLane ? lane : 0);
  });
}

void LaneArithmetic::tokens(const Instruction &instruction, Operands operands,
                            LaneValue &result) const {
  result.degrade(Knowledge::Opaque, Doubt::Parameter);
  std::fill_n(result.bits.begin(), lanes_, instruction.getOpcode());
  // The two halves of a butterfly add the same values in opposite order. Calls count as
  // commutative too, since that is what min and max in assembly or in a library look like.
  const bool unordered =
      operands.size() == 2 && (instruction.isCommutative() || isa<CallBase>(instruction));
  for (const LaneValue *operand : operands)
    for (unsigned lane = 0; lane < lanes_; ++lane)
      result.bits[lane] = unordered ? result.bits[lane] + token(operand->bits[lane], 0)
                                    : token(result.bits[lane], operand->bits[lane]);
}

void LaneArithmetic::settle(LaneValue &value, const Type &type, LaneMask active) const {
  if (!value.opaque() || !isUniform(value.bits, active))
    return;
  value.doubt = std::min(value.doubt, Doubt::UniformData);
  const unsigned width = integerWidth(type);
  if (width <= 1)
    return;
  // Like an unknown size, an unknown offset is taken to keep the alignment.
  const Bits identity = token(value.bits[firstLane(active)], 0);
  const Bits sample = type.isPointerTy() ? AddressSpace::someGlobal(identity)
                                         : (1 + identity % 3) * (width > 8 ? 256 : 32);
  std::fill_n(value.bits.begin(), lanes_, sample);
  value.knowledge = Knowledge::Relative;
}

} // namespace lanelint
