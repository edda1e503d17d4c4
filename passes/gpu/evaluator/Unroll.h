// Unrolls as a GPU compiler does, because that decides which accesses it can join.
#pragma once

#include <llvm/IR/PassManager.h>

namespace lanelint {

/// Fully unrolls the innermost loops that are short, or that ask for it. Returns whether any was.
bool unrollConstantLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

/// Unrolls four times the small loops that are left and that use shared memory.
void unrollSharedLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace lanelint
