// The warp evaluator: interprets a kernel for sample warps of a launch, all lanes at once.
//
// Only what branches and addresses depend on is computed. Blocks run in reverse post-order, so
// lanes rejoin as early as they can, and an unknown condition sends the lanes both ways. Warps and
// the iterations of long loops are sampled and weighted (Sampling.h), so counts are estimates.
// Warps do not see each other's stores.
#pragma once

#include "passes/gpu/evaluator/Sampling.h"

namespace lanelint {

/// Warps are run, from blocks spread over the grid, until about `steps` instructions are spent.
Trace traceLaunch(const Program &program, const LaunchPoint &launch, const Target &target,
                  std::uint64_t steps);

/// Is told of all that the warps of a block do.
class Observer {
public:
  /// How the run of a loop fell short of the real one.
  enum class Shortcut : std::uint8_t {
    Skipped,
    EndedEarly,
    /// Some lanes found no way out, and were dropped.
    LostLanes,
  };

  virtual ~Observer() = default;
  virtual void startWarp(unsigned warp, LaneMask present) = 0;
  /// `times` is how many iterations this one stands for.
  virtual void enter(unsigned block, LaneMask active, double times) = 0;
  /// Lanes are `sure` unless an unknown condition may have kept them away.
  virtual void step(unsigned block, const Program::Step &step, LaneMask active, LaneMask sure,
                    const Executor &registers) = 0;
  virtual void decide(unsigned /*block*/, const LaneValue & /*condition*/, LaneMask /*active*/) {}
  virtual void shorten(unsigned /*loop*/, Shortcut /*how*/) {}
  virtual void endWarp() = 0;
};

/// Runs the warps in turn, until about `steps` instructions are spent.
void observeWarps(const Program &program, const LaunchPoint &launch, const Target &target,
                  llvm::ArrayRef<WarpSample> warps, Observer &observer, std::uint64_t steps);

enum class BlockEnd : std::uint8_t {
  Finished,
  OutOfSteps,
  /// A product of assumed sizes overflowed.
  Overflowed,
};

/// Runs every warp of one block, and takes what that costs from `steps`.
BlockEnd observeBlock(const Program &program, const LaunchPoint &launch, const Target &target,
                      const Shape &block, Observer &observer, std::uint64_t &steps);

} // namespace lanelint
