// Predicts the time of a launch.
//
// Each resource is busy for its demand over its rate. The latency is the longest chain of
// dependences through a block, once for each wave of blocks. The warps on a processor are then the
// customers of a closed queueing network, which mean value analysis solves: the result is close to
// the busiest resource where many warps overlap, and to the sum where few do. Where its warps keep
// in step, a whole block is one customer. Data that fits in L2 is taken to be there already.
#pragma once

#include "core/Timing.h"
#include "passes/gpu/time/Workload.h"

namespace lanelint {

/// In microseconds.
struct Estimate {
  double time = 0;
  std::array<double, kResources> demands{};

  double &operator[](Resource resource) { return demands[static_cast<size_t>(resource)]; }
  double operator[](Resource resource) const { return demands[static_cast<size_t>(resource)]; }
  [[nodiscard]] Resource bound() const;
};

Estimate estimate(const Workload &workload);

} // namespace lanelint
