// Finds the source files in a compiler command, for `lanelint launch`.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

/// The C, C++ and CUDA files from which a command, run in the working directory, makes code. There
/// are none for a link, for preprocessing, and for a build system's probe of the compiler.
std::vector<std::string> compiledSources(llvm::ArrayRef<std::string> command);

} // namespace lanelint
