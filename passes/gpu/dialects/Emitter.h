// Helpers with which a dialect's table turns each built-in into IR that the evaluator understands.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanelint::dialects {

/// Builds the replacement of one call. Indices and sizes have 32 bits, and masks of lanes 64.
class Emitter : public llvm::IRBuilder<> {
public:
  using Value = llvm::Value;

  Emitter(llvm::Instruction &replaced, llvm::StringRef spelled, unsigned warpSize)
      : IRBuilder(&replaced), name(spelled), lanes(warpSize), replaced_(replaced) {}

  Value *operator[](unsigned argument) const { return replaced_.getOperand(argument); }
  [[nodiscard]] llvm::CallBase &call() const { return llvm::cast<llvm::CallBase>(replaced_); }
  [[nodiscard]] llvm::Type *type() const { return replaced_.getType(); }

  /// One of PTX's special registers, such as "laneid" or "tid.x".
  Value *special(const llvm::Twine &which);
  /// "tid", "ntid", "ctaid" or "nctaid", on an axis that may be known only later.
  Value *special(llvm::StringRef which, Value *axis);
  /// In the whole grid.
  Value *globalIndex(Value *axis);
  Value *globalSize(Value *axis);

  Value *activeLanes();
  Value *lanesBelow();
  Value *ballot(Value *predicate);
  /// `how` is "idx", "up", "down" or "bfly", within segments of `width` lanes.
  Value *shuffle(llvm::StringRef how, Value *value, Value *lane, Value *width);
  Value *barrier();
  /// Of the call's type: unknown, and the same in all lanes.
  Value *uniform();
  /// The same, after all of the block have arrived.
  Value *uniformInBlock();
  /// Of the call's type and arguments: a function that costs what `function` does in CUDA.
  Value *math(const llvm::Twine &function);
  /// The intrinsic for a function of one argument that indices may pass through, such as "floor";
  /// null for any other.
  Value *exactMath(llvm::StringRef function);
  Value *atomic(llvm::AtomicRMWInst::BinOp op, Value *operand);

  /// Of the callee, without any mangling.
  llvm::StringRef name;
  unsigned lanes;

private:
  enum class Effect : std::uint8_t { None, Convergent };
  Value *neutral(const llvm::Twine &what, llvm::Type *result, llvm::ArrayRef<Value *> arguments,
                 Effect effect);

  llvm::Instruction &replaced_;
};

struct Row {
  /// With a final `*`, any name that starts so.
  llvm::StringLiteral name;
  /// Null leaves the call as it is.
  llvm::Value *(*lower)(Emitter &);
};

/// Replaces a call by the first row that has its name.
void lowerBy(llvm::ArrayRef<Row> table, llvm::CallBase &call, llvm::StringRef name, unsigned lanes);

/// The register that holds the lanes of a sub-group, until settleSubGroups.
inline constexpr llvm::StringLiteral kSubGroupSize = "subgroup";
inline constexpr llvm::StringLiteral kRegisterPrefix = "read.ptx.sreg.";

/// Each takes any instruction of a function that has not been optimized.
void lowerAmdgpu(llvm::Instruction &instruction, unsigned lanes);
void lowerOpenCl(llvm::Instruction &instruction, unsigned lanes);
/// Clang loads a whole vector for `p[i].x`, which a back end narrows.
void narrowComponents(llvm::Function &function);

} // namespace lanelint::dialects
