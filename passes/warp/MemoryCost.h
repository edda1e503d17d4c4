// What one warp's request costs. docs/gpu-model.md states the two models.
#pragma once

#include "core/Report.h"
#include "passes/warp/Lanes.h"

namespace lanelint {

struct WarpRequest {
  Space space = Space::Global;
  AccessOp op = AccessOp::Load;
  unsigned bytes = 0;
  LaneMask active = 0;
  LaneBits addresses{};
};

/// Sectors for global memory, wavefronts for shared memory.
Figures requestCost(const WarpRequest &request, const Target &target);

/// Whether some phase of a shared request has to be replayed.
bool hasBankConflict(const WarpRequest &request, const Target &target);

} // namespace lanelint
