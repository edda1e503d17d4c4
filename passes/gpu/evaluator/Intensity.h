// Operations for each byte of global memory, and the side of the roofline that this gives.
#pragma once

#include "passes/gpu/evaluator/Experiments.h"

namespace lanelint {

/// Why the trace does not tell how much work is done; empty if it does.
std::string whyWorkIsUnknown(const Program &program, const Trace &trace);

/// The program must be in memory form.
Intensity findIntensity(const Program &program, Experiments &experiments, const Target &target);

} // namespace lanelint
