// Headers of the host's that stand in where Clang's own search finds none.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

/// Lends Clang the headers in a folder of GCC's, such as omp.h, that it may be installed without.
Arguments gccHeaderFallback(llvm::StringRef folder, llvm::StringRef headers);

/// That folder of the GCC beside Clang, or of the system's; empty if there is none.
std::string systemGccHeaders();

/// Conda's Clang has a C library of its own, and looks neither in its environment's headers nor in
/// the system's. This lends it both. Empty for any other Clang, and for a cross build.
Arguments systemHeaderFallback(const Build &build);

/// For another 64-bit Linux processor whose C library is not installed: the host's C and C++
/// headers, in which types have the same sizes. Empty for any other build.
Arguments crossHeaderFallback(const Build &build);

} // namespace lanelint
