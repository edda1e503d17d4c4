// The GPU dialects, and what each calls the things that advice and rewrites name.
#pragma once

#include <array>
#include <cstdint>

namespace lanelint {

enum class Dialect : std::uint8_t { Cuda, Hip, OpenCl, Ascend };

/// The defaults are CUDA's.
struct Vocabulary {
  using ByAxis = std::array<const char *, 3>;
  ByAxis threadIndex{"threadIdx.x", "threadIdx.y", "threadIdx.z"};
  ByAxis blockIndex{"blockIdx.x", "blockIdx.y", "blockIdx.z"};
  ByAxis blockSize{"blockDim.x", "blockDim.y", "blockDim.z"};
  const char *gridSizeX = "gridDim.x";
  const char *barrier = "__syncthreads()";
  const char *sharedKeyword = "__shared__";
  const char *restrictKeyword = "__restrict__";
  const char *asyncCopy = "__pipeline_memcpy_async";
  const char *sharedMemory = "shared memory";
  const char *localMemory = "local memory";
};

Vocabulary vocabularyOf(Dialect dialect);

} // namespace lanelint
