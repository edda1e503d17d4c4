// The source facts that the pass plugin can get from line information alone, for lack of an AST.
#pragma once

#include "passes/gpu/Kernels.h"

namespace llvm {
class BasicBlock;
} // namespace llvm

namespace lanelint {

/// The canonical path of the file that a module was compiled from.
std::string mainFileOf(const llvm::Module &module);

/// Where the loop that a block closes starts and ends; nulls if it closes none.
std::pair<const llvm::DILocation *, const llvm::DILocation *>
loopClosedBy(const llvm::BasicBlock &block);

/// The system headers, the extents of the loops, and the calls into the library.
SourceFacts readSourceFacts(const llvm::Module &module);

/// The same, with the names of the loads and stores.
SourceFacts readLoopFacts(const llvm::Module &module);

/// The user's kernels, with no launches.
KernelFactsByName readKernelFacts(const llvm::Module &module, const SourceMap &source);

} // namespace lanelint
