// What an instruction does to memory, read from its types.
#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>

namespace lanelint::intrinsics {

/// Scalable vectors are run at this multiple of their least size, which is 256 bits on SVE.
inline constexpr unsigned kVectorScale = 2;

struct MemoryOp {
  const llvm::Value *pointer = nullptr;
  /// Null where every lane takes part.
  const llvm::Value *mask = nullptr;
  /// Of one lane, or of the scalar.
  llvm::Type *element = nullptr;
  std::uint64_t bytes = 0;
  /// The alignment that a vector access insists on; 0 if its elements' will do.
  std::uint64_t alignment = 0;
  unsigned lanes = 1;
  bool writes = false;
  /// Also true of a scalar load that fills one lane, as the arguments of `_mm_set_epi16` do.
  bool isVector = false;
  /// The active lanes lie side by side in memory, as in a compressing store.
  bool packs = false;
};

/// Empty unless the instruction reads or writes one stretch of memory whose size its types give.
std::optional<MemoryOp> memoryOp(const llvm::Instruction &instruction);

/// Whether it is a vector access to something other than a vector variable.
bool reachesIntoArray(const llvm::Instruction &instruction);

unsigned laneCount(const llvm::Type &vector);

} // namespace lanelint::intrinsics
