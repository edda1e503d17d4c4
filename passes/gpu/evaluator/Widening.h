// Finds the neighbouring accesses that the compiler or the assembler joins into one wide access.
#pragma once

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class Function;
class Instruction;
class ScalarEvolution;
} // namespace llvm

namespace lanelint {

class AddressSpace;
struct Target;

/// What the hardware sees in place of an access.
struct WideAccess {
  /// From the instruction's own address.
  std::int64_t offset = 0;
  /// 0 where another instruction's wide access covers this one.
  unsigned bytes = 0;
};

using WideAccesses = llvm::DenseMap<const llvm::Instruction *, WideAccess>;

/// Joins accesses of one basic block that are adjacent, provably aligned, and not separated by
/// anything that may touch the same memory. In global memory only the types prove alignment. In
/// shared memory the index arithmetic does too, because the assembler places the arrays itself.
WideAccesses findWideAccesses(llvm::Function &function, llvm::ScalarEvolution &evolution,
                              const AddressSpace &memory, const Target &target,
                              bool unalignedGlobal);

} // namespace lanelint
