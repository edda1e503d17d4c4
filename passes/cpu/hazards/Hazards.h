// The entry point of the search for faults in code that is vectorized by hand.
#pragma once

#include "core/Settings.h"
#include "passes/source/SourceMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

inline constexpr llvm::StringLiteral kMissingTail = "simd-missing-tail";
inline constexpr llvm::StringLiteral kMisalignedAccess = "simd-misaligned-access";

/// The findings of those two rules, and of the loops that they could not finish. The module must
/// not have been optimized yet, and is left as it is.
std::vector<Finding> findVectorHazards(const llvm::Module &module, const SourceMap &source,
                                       const Settings &settings);

} // namespace lanelint
