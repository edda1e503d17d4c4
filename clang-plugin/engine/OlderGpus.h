// The GPUs of a build for which a file has other code than for the one that is judged.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "core/Gpus.h"

namespace lanelint {

/// Of the GPUs that the build compiles for, the newest on each side of the user's tests of
/// `__CUDA_ARCH__` that `judged` is not on.
std::vector<JudgedGpu> gpusWithOtherCode(const Build &build, llvm::StringRef toolkit,
                                         const JudgedGpu &judged, const SourceFiles &files,
                                         const Buffers &buffers);

} // namespace lanelint
