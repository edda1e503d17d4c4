#pragma once

#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint {

/// Searches for paddings and swizzles of a shared array.
BankConflictFacts findLayouts(const SharedArray &array, const KernelSummary &kernel);

} // namespace lanelint
