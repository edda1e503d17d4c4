// How much global memory a launch touches, and how much of that it touches again.
//
// The warps of one block are run, and each sector is looked up among those that the block has
// touched. A warp that comes back to its own data is charged the distance that it has gone in
// between, from which the time model tells which cache still holds it. Warps at the ends of the
// grid then show how far each array reaches. Reuse between blocks shows only in that reach.
#pragma once

#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/evaluator/Trace.h"

namespace lanelint {

/// By the base-2 logarithm of a distance in sectors.
using ByDistance = std::array<float, 24>;

struct Footprint {
  /// Counts of sectors, in the one block.
  struct Access {
    double requested = 0;
    /// Touched for the first time, and what DRAM moves for those, whose unit may be larger.
    double fresh = 0;
    double fetched = 0;
    ByDistance revisited{};
    /// Over the whole grid.
    std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t highest = 0;
    /// Its address has a part that was loaded, so the ends mean nothing.
    bool isRelative = false;
  };

  /// As Program::accesses.
  std::vector<Access> accesses;
  /// As Program::blocks: how much more often than the mean the block's busiest warp runs each.
  std::vector<double> skew;
};

Footprint traceFootprint(const Program &program, const LaunchPoint &launch, const Target &target,
                         std::uint64_t steps);

} // namespace lanelint
