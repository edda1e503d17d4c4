#include "passes/gpu/evaluator/Gathers.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

namespace {

class Splitter {
public:
  Splitter(const Program &program, ArrayRef<LaneValue> registers, LaneMask active)
      : program_(program), registers_(registers), active_(active) {}

  /// Adds `factor` times the value. False if it cannot be split.
  bool add(const Value &value, std::int64_t factor, unsigned depth = 12) {
    const LaneValue *own = registerOf(value);
    if (!own || depth == 0)
      return false;
    if (!own->opaque()) {
      forEachLane(active_,
                  [&](unsigned lane) { sum.bits[lane] += factor * signedBits(value, *own, lane); });
      sum.unknowns |= own->unknowns;
      return true;
    }
    const auto *instruction = dyn_cast<Instruction>(&value);
    const auto operand = [&](unsigned index, std::int64_t times) {
      return add(*instruction->getOperand(index), times, depth - 1);
    };
    switch (instruction ? instruction->getOpcode() : 0) {
    case Instruction::GetElementPtr:
      return addIndices(*cast<GetElementPtrInst>(instruction), depth - 1) && operand(0, factor);
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::Trunc:
    case Instruction::AddrSpaceCast:
      return operand(0, factor);
    case Instruction::Add:
    case Instruction::Sub:
      return operand(0, factor) &&
             operand(1, instruction->getOpcode() == Instruction::Add ? factor : -factor);
    case Instruction::Mul:
      for (const unsigned side : {0, 1})
        if (const auto known = uniformNumber(*instruction->getOperand(side)))
          return operand(1 - side, factor * *known);
      return false;
    default:
      if (!isUniform(own->bits, active_) && std::abs(factor) > rowBytes) {
        rowBytes = std::abs(factor);
        rowIds = own;
        idsAreLoaded = isa<LoadInst>(value);
      }
      return !value.getType()->isPointerTy() && own->doubt >= Doubt::Condition;
    }
  }

  /// Of the known terms.
  GatheredAddresses sum;
  /// The unknown term with the largest factor.
  std::int64_t rowBytes = 0;
  const LaneValue *rowIds = nullptr;
  bool idsAreLoaded = false;

private:
  [[nodiscard]] const LaneValue *registerOf(const Value &value) const {
    const auto slot = program_.slots.find(&value);
    return slot == program_.slots.end() ? nullptr : &registers_[slot->second];
  }

  static std::uint64_t signedBits(const Value &value, const LaneValue &own, unsigned lane) {
    return SignExtend64(own.bits[lane], value.getType()->isIntegerTy()
                                            ? std::min(64U, value.getType()->getIntegerBitWidth())
                                            : 64);
  }

  std::optional<std::int32_t> uniformNumber(const Value &value) {
    const LaneValue *own = registerOf(value);
    if (!own || !own->exact() || !isUniform(own->bits, active_))
      return std::nullopt;
    sum.unknowns |= own->unknowns;
    const auto number = static_cast<std::int64_t>(signedBits(value, *own, firstLane(active_)));
    return isInt<24>(number) ? std::optional<std::int32_t>(number) : std::nullopt;
  }

  /// Constant offsets move all lanes alike, and are left out.
  bool addIndices(const GetElementPtrInst &element, unsigned depth) {
    for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index)
      if (!isa<Constant>(index.getOperand()) &&
          !add(*index.getOperand(),
               static_cast<std::int64_t>(index.getSequentialElementStride(element.getDataLayout())),
               depth))
        return false;
    return true;
  }

  const Program &program_;
  ArrayRef<LaneValue> registers_;
  LaneMask active_;
};

} // namespace

GatheredAddresses guessAddresses(const Value &address, const Program &program,
                                 ArrayRef<LaneValue> registers, LaneMask active,
                                 unsigned lineBytes) {
  Splitter split(program, registers, active);
  if (laneCount(active) < 2 || !split.add(address, 1))
    return {};
  GatheredAddresses &made = split.sum;
  if (std::cmp_greater_equal(split.rowBytes, lineBytes)) {
    // Counters that depend on data mostly agree.
    if (!split.idsAreLoaded)
      return {};
    SmallDenseMap<std::uint64_t, std::uint64_t, kMaxLanes> rows;
    forEachLane(active, [&](unsigned lane) {
      made.bits[lane] +=
          rows.try_emplace(split.rowIds->bits[lane], rows.size()).first->second * split.rowBytes;
    });
    made.kind = Gather::Rows;
    return made;
  }
  SmallDenseSet<std::uint64_t, kMaxLanes> lines;
  forEachLane(active, [&](unsigned lane) { lines.insert(made.bits[lane] / lineBytes); });
  made.kind = lines.size() == laneCount(active) ? Gather::WithinRows : Gather::None;
  return made;
}

} // namespace lanelint
