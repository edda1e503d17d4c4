// Lists the machine operations of each basic block, and what each must wait for. It stands for the
// compiler's back end: multiplications fuse, small loops are unrolled, and loads move up as far as
// barriers and stores allow.
#pragma once

#include "passes/gpu/time/Workload.h"

namespace lanelint {

/// The workload must have its blocks and accesses.
void scheduleOperations(const Program &program, Workload &workload);

} // namespace lanelint
