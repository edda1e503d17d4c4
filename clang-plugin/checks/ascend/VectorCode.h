// Judges the code of an Ascend file that no thread runs: the entries of hybrid kernels, and the
// `__simd_vf__` functions.
//
// Each launch is first run with what the host fixes, and a fault there is an error. Sizes that the
// host reads as input are then made round, and ragged; a fault with those is a warning.
#pragma once

#include "clang-plugin/facts/Kernels.h"

namespace lanelint::ascend {

std::vector<Finding> checkVectorCode(const CompiledUnit &unit, const KernelIndex &kernels,
                                     const Target &target, const Settings &settings);

} // namespace lanelint::ascend
