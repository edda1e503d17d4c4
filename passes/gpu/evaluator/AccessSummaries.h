// Turns the evaluator's trace into sector and wavefront figures for each access in the source.
#pragma once

#include "passes/gpu/evaluator/Experiments.h"
#include "passes/gpu/evaluator/Summary.h"

namespace lanelint {

/// Where an access stands in the source and what it is called there, without any figures.
AccessSummary describeAccess(const Program::Access &access, const SourceMap &source);

/// Gathers the traces of a kernel's accesses by their place in the source, and tests the wasteful
/// ones against other assumptions.
std::vector<AccessSummary> summarizeAccesses(const Program &program, Experiments &experiments,
                                             const SourceMap &source);

} // namespace lanelint
