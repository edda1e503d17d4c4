// Infers the shape of a block from the kernel, for when no launch tells it.
#pragma once

#include "passes/gpu/evaluator/Valuation.h"

namespace llvm {
class Function;
} // namespace llvm

namespace lanelint {

/// How a kernel uses its indices.
struct IndexUse {
  std::array<bool, 3> threadAxes{};
  std::array<bool, 3> gridAxes{};
  /// The constant in `blockIdx.x * 16 + threadIdx.x`, or 0.
  std::array<unsigned, 3> tile{};
  unsigned maxThreads = 0;
};

IndexUse findIndexUse(const llvm::Function &kernel);

/// The shapes that the kernel could sensibly be launched with, the likeliest first. `fits` tells
/// whether a shape stays inside the kernel's shared arrays.
std::vector<Shape> plausibleShapes(const IndexUse &use, const PartialShape &known,
                                   const Target &target,
                                   llvm::function_ref<bool(const Shape &)> fits);

} // namespace lanelint
