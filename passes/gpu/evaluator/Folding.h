// Finds the address arithmetic that a GPU compiler folds away, so that it is not counted as work.
// An address that lies a constant away from an earlier one becomes an immediate offset, and one
// that moves evenly with a loop becomes a pointer that is stepped.
#pragma once

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Instruction;
class Loop;
class SCEV;
class ScalarEvolution;
} // namespace llvm

namespace lanelint {

struct Program;

/// Whether an expression changes by the same amount in every iteration, if nothing wraps.
bool isLinear(const llvm::SCEV *value, const llvm::Loop &loop, llvm::ScalarEvolution &evolution);

/// The instructions that are left. The program needs only its blocks.
llvm::DenseSet<const llvm::Instruction *> findIssued(const Program &program,
                                                     llvm::ScalarEvolution &evolution);

} // namespace lanelint
