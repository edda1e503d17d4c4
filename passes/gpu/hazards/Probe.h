// Runs whole blocks at the corners of a grid, and gathers what the watches see.
#pragma once

#include "passes/gpu/hazards/MemoryWatch.h"
#include "passes/gpu/hazards/SharedWatch.h"
#include "passes/gpu/hazards/SyncWatch.h"

namespace lanelint {

struct Probe {
  Shape block{};
  Shape grid{};
  /// Every block that was asked for ran to its end.
  bool complete = true;
  bool outOfSteps = false;
  /// They were all the blocks of the grid.
  bool everyBlock = false;
  /// The kernel asserts that it is not launched like this. Nothing else is filled in.
  bool refused = false;
  std::vector<AccessEvidence> accesses;
  std::vector<SyncEvidence> syncs;
  std::vector<SharedEvidence> shared;
  /// By access of the program.
  std::vector<Extent> extents;
  /// By basic block: what its branch depended on.
  std::vector<UnknownSet> branchUnknowns;

  /// A thread's index from its number.
  [[nodiscard]] Shape threadOf(unsigned number) const {
    return {number % block[0], number / block[0] % block[1], number / block[0] / block[1]};
  }
};

/// How many blocks of an axis of this length are run.
unsigned blocksRunOf(unsigned length);

/// The last block comes first. With `onlyLast`, that axis has no other.
Probe probeCorners(const Program &program, const LaunchPoint &launch, const Target &target,
                   std::uint64_t steps, std::optional<unsigned> onlyLast = std::nullopt);

} // namespace lanelint
