// Finds missing tails and misaligned accesses in code that is vectorized by hand.
//
// Each function that reaches a vector access is copied with its callees inlined (Flatten.h), cut
// down to what decides branches and addresses (Slice.h), and interpreted for concrete sizes
// (Machine.h). Tails.h and Alignment.h judge the bytes that each run touches, and the size that
// shows a fault is its witness. Sizes are varied one at a time, so a fault that needs two unusual
// sizes at once is missed.
#pragma once

#include "core/Settings.h"
#include "passes/source/SourceMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

/// The findings of simd-missing-tail and simd-misaligned-access, and of the loops that they could
/// not finish. The module must not have been optimized yet, and is left as it is.
std::vector<Finding> findVectorHazards(const llvm::Module &module, const SourceMap &source,
                                       const Settings &settings);

} // namespace lanelint
