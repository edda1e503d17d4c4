// Lists a file's kernels, each with its parameters' names and its launches.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "core/KernelLink.h"
#include "passes/gpu/Kernels.h"

namespace lanelint {

struct KernelIndex {
  /// The user's kernels that produced code.
  KernelFactsByName facts;
  /// Those that did not.
  std::vector<KernelRecord> skipped;
  /// As Launches::ofEntry.
  std::map<const clang::FunctionDecl *, std::vector<Launch>> entryLaunches;
  /// What became of each launch and each loop in device code.
  Report account;
  std::vector<KernelLink> links;
};

/// Finds the kernels of a device compilation and their launches. In relocatable code, other files
/// can call its device functions.
KernelIndex indexKernels(const CompiledUnit &unit, bool isRelocatable,
                         llvm::ArrayRef<KernelLink> launchesElsewhere);

} // namespace lanelint
