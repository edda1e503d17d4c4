// simd-not-vectorized: the causes that no other rule claims.
#pragma once

#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/Remarks.h"

namespace lanelint {

Obstacle explainOtherFailure(const LoopView &view, const VectorizerVerdict &verdict);

} // namespace lanelint
