// Which sizes make sense for a loop, and which are worth trying.
#pragma once

#include "passes/cpu/hazards/Slice.h"

#include <set>

namespace lanelint::intrinsics {

/// The size of the structs that an address indexes; else of its elements, where their type shows.
std::int64_t unitOf(const Step &step);

/// Whether the loop runs to a size that was rounded up, which says that the arrays are padded.
bool boundIsRoundedUp(const llvm::Loop &loop);

/// Multiples of `grain` below three steps: all if they are few, else those around powers of two.
std::set<std::int64_t> trialSizes(std::int64_t step, std::int64_t grain);

} // namespace lanelint::intrinsics
