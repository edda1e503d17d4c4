// Finds a thread's own arrays that cannot stay in registers, because an index is not a constant
// even after unrolling. The compiler keeps short ones there all the same, and selects among them.
#pragma once

#include "passes/gpu/evaluator/Summary.h"

namespace lanelint {

/// The summary must have its memory form and its assembly.
std::vector<LocalArray> findLocalArrays(const KernelSummary &kernel);

} // namespace lanelint
