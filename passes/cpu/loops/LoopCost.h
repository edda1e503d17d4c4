// Predicts the cycles of one iteration of a loop, as it is and once its obstacle is gone.
//
// An iteration takes as long as the slowest of three things: issuing its instructions, by LLVM's
// cost model; the chain of latencies from one iteration to the next; and moving its bytes. The data
// is taken to be in cache, unless constant trip counts show that it cannot be.
#pragma once

#include "passes/cpu/loops/LoopRule.h"

namespace lanelint {

struct LoopCost {
  enum class Limit : std::uint8_t { Instructions, Chain, Memory };
  double cycles = 0;
  double curedCycles = 0;
  /// Of the loop as it is.
  Limit limit = Limit::Instructions;

  [[nodiscard]] double gain() const { return std::max(1.0, cycles / curedCycles); }
  [[nodiscard]] double savedMicroseconds() const;
  /// Such as "about 3× faster once cured".
  [[nodiscard]] std::string describe() const;
};

/// `width` is that of its vectors today, or 0.
LoopCost estimateCost(const LoopView &view, const Obstacle &obstacle, unsigned width);

} // namespace lanelint
