// The entry point of the search for faults in code that is vectorized by hand.
#pragma once

#include "core/Settings.h"
#include "passes/SourceMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

/// The findings of simd-missing-tail and simd-misaligned-access. The module must not have been
/// optimized yet, and is left as it is.
std::vector<Finding> findVectorHazards(const llvm::Module &module, const SourceMap &source,
                                       const Settings &settings);

} // namespace lanelint
