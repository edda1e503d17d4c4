// LLVM's arithmetic, for all lanes at once.
#pragma once

#include "passes/gpu/evaluator/Lanes.h"

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Instruction;
class Type;
} // namespace llvm

namespace lanelint {

/// The width of an integer or a pointer; 0 for any other type and for integers beyond 64 bits.
unsigned integerWidth(const llvm::Type &type);

/// The bits of a number in an integer, pointer, float or double type.
std::optional<std::uint64_t> encode(long double number, const llvm::Type &type);

class LaneArithmetic {
public:
  explicit LaneArithmetic(unsigned lanes) : lanes_(lanes) {}

  /// Computes an instruction that depends on its operands alone. What has no exact meaning here,
  /// such as half-precision arithmetic, gives tokens.
  void compute(const llvm::Instruction &instruction, llvm::ArrayRef<const LaneValue *> operands,
               LaneMask active, LaneValue &result);

  /// Makes `value`, in `lanes`, either what it is or `other`: an unknown condition decides. With
  /// `perLane` each lane's own data does.
  static void either(LaneValue &value, const LaneValue &other, LaneMask lanes,
                     const llvm::Type &type, bool perLane);

  /// Gives an opaque integer that the active lanes share a sample value, so that an address built
  /// from it keeps its lane-to-lane differences.
  void settle(LaneValue &value, const llvm::Type &type, LaneMask active) const;

  /// Whether a product of assumed sizes has overflowed, which means that they were too large.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

private:
  using Operands = llvm::ArrayRef<const LaneValue *>;

  bool computeExactly(const llvm::Instruction &instruction, Operands operands, LaneMask active,
                      LaneValue &result);
  bool integerBinary(const llvm::Instruction &instruction, const LaneValue &a, const LaneValue &b,
                     LaneMask active, LaneValue &result);
  void select(const llvm::Type &type, Operands operands, LaneMask active, LaneValue &result) const;
  void tokens(const llvm::Instruction &instruction, Operands operands, LaneValue &result) const;

  unsigned lanes_;
  bool overflowed_ = false;
};

} // namespace lanelint
