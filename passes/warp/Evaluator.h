// Runs sample warps of a launch over a kernel. docs/gpu-model.md describes the method.
#pragma once

#include "passes/warp/Program.h"
#include "passes/warp/Trace.h"

namespace lanelint {

/// Warps are run, from blocks spread over the grid, until about `steps` instructions are spent.
Trace traceLaunch(const Program &program, const LaunchPoint &launch, const Target &target,
                  std::uint64_t steps);

} // namespace lanelint
