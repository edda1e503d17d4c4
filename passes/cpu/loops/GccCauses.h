// Why GCC leaves a loop scalar that Clang vectorizes. GCC's own remarks rarely name the cause.
#pragma once

#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/Loops.h"

namespace lanelint {

/// In Finding::facts: the loop has arithmetic under a condition, which GCC assumes may trap.
struct MayTrap {};

Obstacle explainGccFailure(const LoopView &view, const GccVerdicts::Verdict &verdict,
                           const GccVerdicts &gcc);

} // namespace lanelint
