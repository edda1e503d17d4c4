// Finds the sources of the C++20 modules that files import.
#pragma once

#include "tools/lanelint/inputs/Plan.h"

namespace lanelint {

/// Fills in Request::modules, from the plan's own sources and those of its databases.
void addImports(Plan &plan);

} // namespace lanelint
