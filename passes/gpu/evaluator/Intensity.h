// Operations for each byte of global memory, and the side of the roofline that this gives.
#pragma once

#include "passes/gpu/evaluator/Experiments.h"

namespace lanelint {

/// The program must be in memory form.
Intensity findIntensity(const Program &program, Experiments &experiments, const Target &target);

} // namespace lanelint
