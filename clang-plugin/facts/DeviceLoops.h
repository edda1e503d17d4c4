// The loops in device code, which are judged as part of the kernels that run them.
#pragma once

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/compile/Frontend.h"
#include "core/Report.h"

namespace lanelint {

/// A record for each, and a finding for each function with loops that runs in some other way than
/// by a call from the user's kernels.
Report accountForDeviceLoops(const CompiledUnit &unit, const ast::CallGraph &calls,
                             bool isRelocatable);

} // namespace lanelint
