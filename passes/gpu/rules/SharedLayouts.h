// Searches for the paddings and swizzles that free a shared array of bank conflicts.
#pragma once

#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint {

BankConflictFacts findLayouts(const SharedArray &array, const KernelSummary &kernel);

} // namespace lanelint
