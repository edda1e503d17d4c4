// The faults that one block shows in the unified buffer: misaligned addresses, sizes and pitches,
// and vector loops that stop short of their data or run past it. The data is what is copied in or
// out.
#pragma once

#include "clang-plugin/facts/VectorInterpreter.h"

namespace lanelint::ascend {

std::vector<Finding> findBufferFaults(const VectorTrace &trace,
                                      const VectorInterpreter &interpreter);

} // namespace lanelint::ascend
