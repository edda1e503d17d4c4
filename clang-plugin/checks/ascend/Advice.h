// The advice of Huawei's guide that is about a hybrid kernel's entry: the size of its grid, and how
// much each call of a VF function does. passes/gpu/rules/ has the advice about its threads.
#pragma once

#include "clang-plugin/checks/ascend/Trial.h"
#include "core/Target.h"

namespace lanelint::ascend {

std::vector<Finding> adviseOnEntry(const clang::FunctionDecl &entry, const Launch &launch,
                                   const Sizes &sizes, const Trial &trial, const Target &target);

} // namespace lanelint::ascend
