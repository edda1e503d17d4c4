// Hands each launch of another file's kernel to the file that defines the kernel.
//
// Every file is first analyzed by itself, which tells the kernels that it defines and those that it
// only launches. The files whose kernels got launches are then analyzed again.
#pragma once

#include "tools/lanelint/inputs/Plan.h"
#include "tools/lanelint/run/Pool.h"

namespace lanelint {

/// An answer for each of the plan's sources. Of the other shards, it asks the files that name one
/// of the kernels in question.
std::vector<Answer> analyzeSources(const Plan &plan, Pool &pool);

} // namespace lanelint
