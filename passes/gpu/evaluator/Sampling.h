// Which warps of a launch are run, and which iterations of a long loop.
#pragma once

#include "passes/gpu/evaluator/Executor.h"

namespace lanelint {

struct WarpSample {
  Shape block;
  unsigned warp;
  double weight;
};

/// In an order that can be cut short anywhere and still be a fair sample.
std::vector<WarpSample> sampleWarps(const LaunchPoint &launch, unsigned warpSize);

/// Skips iterations of one run of a loop, so that those that are run spread over all of it.
class LoopSampler {
public:
  LoopSampler(const Program &program, const Program::Loop &loop, Executor &registers)
      : program_(program), loop_(loop), registers_(registers) {}

  /// To be called between iterations. Moves the counters on if that is due, and returns how many
  /// iterations the next one stands for.
  std::uint64_t advance(LaneMask active, unsigned iterationsRun);

  /// Whether the last call could tell when the loop will end.
  [[nodiscard]] bool endInSight() const { return endInSight_; }

private:
  const Program &program_;
  const Program::Loop &loop_;
  Executor &registers_;
  /// The difference between the sides of the exit test in the last iteration.
  std::array<std::int64_t, kMaxLanes> gap_{};
  std::int64_t lastJump_ = 0;
  bool endInSight_ = false;
};

} // namespace lanelint
