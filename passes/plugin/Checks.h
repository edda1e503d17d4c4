// The rules that read a module before it is optimized. They use it up, and so run in a fork.
#pragma once

#include "core/Settings.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

/// The SIMT rules on a module for a GPU, with the records of its kernels and accesses.
Report checkKernels(llvm::Module &module, const Settings &settings);

/// The hazards of code that is vectorized by hand.
Report checkVectorCode(llvm::Module &module, const Settings &settings);

/// Leaves the findings that the settings and the NOLINT comments want shown.
void filterFindings(Report &report, const Settings &settings);

} // namespace lanelint
