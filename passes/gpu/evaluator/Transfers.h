// Asynchronous copies and matrix loads and stores, as requests that the evaluator can count.
#pragma once

#include "passes/gpu/evaluator/Builtins.h"

namespace lanelint {

/// Replaces each copy by a read and a write, under the copy's own predicate, and puts the matrix
/// load that it becomes in place of each WMMA load of 16-bit operands from shared memory. The
/// kernel's callees must have been inlined.
void lowerTransfers(llvm::Function &kernel);

/// The request of a call that `lowerTransfers` has made.
std::optional<MemoryOperation> transferOperation(const llvm::CallBase &call);

} // namespace lanelint
