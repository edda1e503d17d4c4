// Analyzes the GPU kernels of a module and runs the SIMT rules.
//
// For each launch, the evaluator runs sample warps with concrete thread indices
// (evaluator/Evaluator.h), once for each guess at the sizes that are unknown
// (evaluator/Experiments.h). The results go into a KernelSummary, which is all that the rules read.
// Loaded data is unknown, so an address that depends on it gets no figure.
#pragma once

#include "core/Settings.h"
#include "passes/gpu/evaluator/Launch.h"
#include "passes/source/SourceMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

struct Target;

/// By mangled name.
using KernelFactsByName = std::map<std::string, KernelFacts>;

/// Evaluates every kernel of the user's in a device module, and runs the SIMT rules. The module is
/// used up. Once `outOfTime` says so, the kernels that are left are listed as not analyzed.
/// The evaluator's budget is divided by `budgetDivisor`, so that it samples fewer warps.
Report analyzeKernels(llvm::Module &module, const KernelFactsByName &facts, const SourceMap &source,
                      const Target &target, const Settings &settings,
                      llvm::function_ref<bool()> outOfTime, unsigned budgetDivisor = 1);

} // namespace lanelint
