// Translates nvcc's flags into Clang's.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

/// Whether some flag is one that only nvcc takes.
bool hasNvccFlags(llvm::ArrayRef<std::string> flags);

/// The same command in Clang's flags. Option files are read relative to `directory`.
/// `build` receives what only nvcc knows of.
llvm::Expected<Arguments> translateNvccFlags(llvm::ArrayRef<std::string> flags,
                                             llvm::StringRef directory, Build &build);

} // namespace lanelint
