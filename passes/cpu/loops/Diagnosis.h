// Finds the root cause of a loop's failure, by asking the rules and trying out their remedies.
#pragma once

#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/Remarks.h"

namespace lanelint {

/// Why a loop stayed scalar. The result is curable only if a copy of the loop vectorized once the
/// obstacle, and at most one more, had been lifted. If no rule knows the cause, it is
/// simd-not-vectorized's.
Obstacle diagnoseFailure(const LoopView &view, const VectorizerVerdict &verdict, Remarks &remarks);

/// What robs a vectorized loop of its gain, if anything.
std::optional<Obstacle> diagnoseWaste(const LoopView &view);

} // namespace lanelint
