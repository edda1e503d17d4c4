// Finds the arrays that a kernel is given and stops short of, or runs past; and the same for a
// `__simd_vf__` function that is judged alone.
//
// An integer argument counts an array's elements if, with a round value for it, the code reaches
// exactly that far. The array has a missing tail if it then reaches less or further with the value
// that the argument has.
#pragma once

#include "clang-plugin/checks/ascend/Trial.h"

namespace lanelint::ascend {

/// `round` is the same launch with round sizes, or null if the sizes are constants.
std::optional<Finding> findArrayTail(VectorInterpreter &interpreter,
                                     const clang::FunctionDecl &function, const Launch &launch,
                                     const Sizes &sizes, Trial &trial, Trial *round);

} // namespace lanelint::ascend
