// Shares out the samples of a profile among the loops of a report.
#pragma once

#include "core/Report.h"
#include "tools/lanelint/run/PerfData.h"

namespace lanelint {

/// Gives each loop's finding the share of all the time that curing it would save, and lists the
/// hottest innermost loops with their verdicts.
void addLoopTimes(Report &report, llvm::ArrayRef<Hotspot> hotspots);

} // namespace lanelint
