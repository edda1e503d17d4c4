// Finds the root cause of a loop's failure to vectorize.
//
// The rules are asked in a fixed order. The first obstacle is removed from a copy of the loop, with
// no regard for the result, and the vectorizer runs on that copy. This repeats until the copy is
// legal, for at most four obstacles. A cause is a warning only if the copy then vectorizes.
#pragma once

#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/Remarks.h"

namespace lanelint {

/// Why a loop stayed scalar. The result is hasRemedy only if a copy of the loop vectorized once the
/// obstacle, and at most one more, had been lifted. If no rule knows the cause, it is
/// simd-not-vectorized's.
Obstacle diagnoseFailure(const LoopView &view, const VectorizerVerdict &verdict, Remarks &remarks);

/// What robs a vectorized loop of its gain, if anything.
std::optional<Obstacle> diagnoseWaste(const LoopView &view);

} // namespace lanelint
