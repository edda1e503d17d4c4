// The built files and the programs that the tests of the build integration run.
#pragma once

#include "tests/support/Support.h"

#include <llvm/Support/Path.h>

namespace lanelint {

/// A path in the build tree.
inline std::string builtPath(llvm::StringRef relative) {
  using llvm::sys::path::parent_path;
  return text("{0}/{1}", parent_path(parent_path(LANELINT_PROGRAM)), relative);
}

/// A kernel with a 32-way bank conflict on line 5, in a block of any likely shape.
inline constexpr llvm::StringLiteral kColumnKernel =
    "__global__ void column(float *out) {\n"
    "  __shared__ float tile[32][32];\n"
    "  tile[0][threadIdx.x] = out[threadIdx.x];\n"
    "  __syncthreads();\n"
    "  out[threadIdx.x] = tile[threadIdx.x % 32][0];\n"
    "}\n";

} // namespace lanelint
