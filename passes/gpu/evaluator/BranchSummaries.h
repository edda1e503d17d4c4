// Turns the evaluator's trace into the work and the idle lanes behind each divergent branch or
// loop.
#pragma once

#include "passes/gpu/evaluator/Experiments.h"
#include "passes/gpu/evaluator/Summary.h"

namespace lanelint {

/// The branches and loops at which the lanes of a warp part, outer ones first. The program must be
/// in control form.
std::vector<BranchSummary> summarizeBranches(const Program &program, Experiments &experiments,
                                             const SourceMap &source);

} // namespace lanelint
