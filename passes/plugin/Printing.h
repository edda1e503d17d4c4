// The pass plugin's output, as text.
#pragma once

#include "core/Report.h"

namespace lanelint {

/// As a compiler words its warnings and notes.
std::string describeFindings(const Report &report);

/// For `print<lanelint-warps>`: each kernel, and the figures of its accesses.
std::string describeWarps(const Report &report);

} // namespace lanelint
