// An unsigned counter that is narrower than its bound, which may wrap and never reach it.
#pragma once

#include "passes/cpu/loops/LoopRule.h"

namespace lanelint {

std::optional<Obstacle> findWrappingCounter(const LoopView &view);

} // namespace lanelint
