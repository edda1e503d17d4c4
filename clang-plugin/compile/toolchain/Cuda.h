// What it takes to get CUDA code through Clang, with a toolkit or without.
#pragma once

#include "clang-plugin/compile/flags/Command.h"
#include "core/Embedded.h"

namespace lanelint {

/// The files below headers/, and the folder where the compiler sees them.
llvm::ArrayRef<EmbeddedFile> embeddedHeaders();
inline constexpr llvm::StringLiteral kEmbeddedFolder = "/lanelint-embedded";

/// Asks for the stand-in although a toolkit is installed.
inline constexpr llvm::StringLiteral kNoToolkit = "none";

/// With this flag, CUDA's `warpSize` is 64.
inline constexpr llvm::StringLiteral kWideWarps = "-DLANELINT_WIDE_WARPS";

/// The folder above the `bin` that holds a compiler.
std::string installationOf(llvm::StringRef compiler, llvm::StringRef directory = "");

/// The first folder that fits, of: those named, those in the environment's variables, that of the
/// compiler on the PATH, and the usual ones. Empty if none does.
std::string findInstallation(std::vector<std::string> named,
                             llvm::ArrayRef<llvm::StringRef> variables, llvm::StringRef compiler,
                             llvm::ArrayRef<const char *> usual,
                             llvm::function_ref<bool(llvm::StringRef)> fits);

bool isToolkit(llvm::StringRef folder);

/// The folder itself, or the part of a conda environment that is laid out like a toolkit; else
/// empty.
std::string toolkitIn(llvm::StringRef folder);

/// The toolkit to use; empty for the stand-in. The user's choice comes first, then the command's,
/// then the environment, nvcc on the PATH and the usual folders.
std::string findToolkit(llvm::StringRef chosen, llvm::StringRef inCommand);

/// The path of nvcc or ptxas.
std::string toolkitProgram(llvm::StringRef toolkit, llvm::StringRef name);

/// Such as 12040 for 12.4; 0 if it cannot be read.
unsigned cudaVersionOf(llvm::StringRef toolkit);

/// Defines what nvcc tells of its version. That is read from the toolkit's files, and nvcc is not
/// run.
Arguments nvccVersionFlags(llvm::StringRef toolkit);

enum class Side : std::uint8_t { Device, Host };
Arguments cudaFlags(llvm::StringRef toolkit, llvm::StringRef gpu, Side side,
                    llvm::StringRef headers = kEmbeddedFolder);

/// Lets plain C and C++ files include the runtime's headers, as they can under nvcc.
Arguments cudaHeaderFallback(llvm::StringRef toolkit, llvm::StringRef headers = kEmbeddedFolder);

} // namespace lanelint
