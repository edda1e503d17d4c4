// The rows of `report` for one launch of a kernel.
#pragma once

#include "passes/gpu/evaluator/Summary.h"

namespace lanelint {

void addRecords(const KernelSummary &kernel, Report &report);

} // namespace lanelint
