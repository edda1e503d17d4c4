// Carries out a plan: has every source and header analyzed, and joins the answers in one report.
#pragma once

#include "tools/lanelint/inputs/Plan.h"
#include "tools/lanelint/run/Pool.h"

namespace lanelint {

/// Analyzes the sources, then the headers that none of them included: through a file that does
/// include them if there is one, because only there are their templates instantiated, else alone.
Report carryOut(const Plan &plan, Pool &pool);

} // namespace lanelint
