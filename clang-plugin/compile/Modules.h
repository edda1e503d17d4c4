// C++20 modules. They are compiled from their sources, so that it does not matter whether the
// build has run, nor with which compiler.
#pragma once

#include "clang-plugin/compile/Frontend.h"

namespace lanelint {

/// The bytes of the compiled interface. The error holds the compiler's first errors.
llvm::Expected<std::string> precompileModule(const FrontendJob &job);

} // namespace lanelint
