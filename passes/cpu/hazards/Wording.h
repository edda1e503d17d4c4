// Turns a tail or alignment fault into a finding, with its message and advice.
#pragma once

#include "passes/cpu/hazards/Faults.h"

namespace lanelint::intrinsics {

Finding findingFor(const TailFault &fault, const SourceMap &source);
Finding findingFor(const AlignmentFault &fault, const SourceMap &source);

} // namespace lanelint::intrinsics
