// What one warp's request costs. docs/internals/gpu-analysis.md states the two models.
#pragma once

#include "core/Report.h"
#include "passes/gpu/evaluator/Lanes.h"

namespace lanelint {

/// The kind of instruction behind a request.
enum class Transfer : std::uint8_t {
  Plain,
  /// Each lane names a row of a matrix.
  Matrix,
  /// One side of an asynchronous copy, through the first cache or past it.
  Copy,
  BypassingCopy,
};

struct WarpRequest {
  Space space = Space::Global;
  AccessOp op = AccessOp::Load;
  unsigned bytes = 0;
  LaneMask active = 0;
  LaneBits addresses{};
  Transfer transfer = Transfer::Plain;
};

/// Sectors for global memory, wavefronts for shared memory.
Figures requestCost(const WarpRequest &request, const Target &target);

/// What one side of an asynchronous copy costs, given the addresses of the other.
unsigned copyCost(const WarpRequest &request, const LaneBits &others, const Target &target);

Picture pictureOf(const WarpRequest &request, const Target &target);
/// `ways` holds the lanes that take each side of a branch.
Picture pictureOf(llvm::ArrayRef<LaneMask> ways, const Target &target);

/// Whether some phase of a shared request has to be replayed.
bool hasBankConflict(const WarpRequest &request, const Target &target);

/// The cost of a global request in units of another size than the GPU's own.
Figures globalCost(const WarpRequest &request, unsigned unitBytes);

} // namespace lanelint
