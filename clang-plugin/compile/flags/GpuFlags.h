// The flags that get each dialect through Clang, whichever GPU it is judged for.
#pragma once

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Gpus.h"

namespace lanelint {

/// In a command that was translated for Clang's own tools, a definition that names the GPUs of the
/// original.
inline constexpr llvm::StringLiteral kOwnGpus = "LANELINT_GPUS=";

/// Likewise, a definition that says that the original was nvcc's.
inline constexpr llvm::StringLiteral kBuiltByNvcc = "LANELINT_NVCC";

bool isRocm(llvm::StringRef folder);

/// The ROCm whose headers to use; empty for the stand-in. The command's comes first, then the
/// environment, hipcc on the PATH and the usual folders.
std::string findRocm(llvm::StringRef inCommand);

/// The vendor's headers for a language; empty for a stand-in, or where there are none.
std::string headersFor(Language language, const Build &build, llvm::StringRef chosenCudaPath);

/// Whether Clang can compile the language for that very GPU.
bool compilesFor(Language language, llvm::StringRef gpu);

/// "sm_90a" for "sm_90", if the command names that. Some instructions need the suffix.
std::string withSuffix(llvm::StringRef gpu, llvm::ArrayRef<std::string> inCommand);

/// They go before the command's own.
Arguments gpuFlags(Language language, const Build &build, llvm::StringRef toolkit,
                   const JudgedGpu &gpu, Side side, llvm::StringRef headers = kEmbeddedFolder);

/// The flags of a build that a language takes. One set may be given for files of several.
Arguments flagsFitting(Language language, const Build &build);

/// Lets plain C and C++ files include the headers of their project's GPU runtime.
Arguments runtimeHeaderFallback(const Build &build, llvm::StringRef cudaToolkit,
                                llvm::StringRef headers = kEmbeddedFolder);

} // namespace lanelint
