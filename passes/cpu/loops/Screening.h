#pragma once

#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

/// Why nobody would expect this loop to vectorize; empty if somebody might.
std::string notACandidate(const LoopView &view);

/// Whether a call computes a number from numbers with the C math library, or is LLVM's form of one.
bool isMathCall(const llvm::CallBase &call, const LoopView &view);

/// Whether it is the runtime's routine for a complex product or quotient.
bool isComplexArithmetic(const llvm::CallBase &call);

/// Whether it measures the same string again in each iteration.
bool isRepeatedLength(const llvm::CallBase &call, const LoopView &view);

/// Whether the vectorizer has nothing to put in the place of this call.
bool blocksVectorizer(const llvm::CallBase &call, const LoopView &view);

/// Whether a loop keeps books and computes nothing, so that reshaping it or its data would not pay:
/// it compares or stores pointers, or is an incidental step that only looks up, counts or marks.
bool keepsBooks(const LoopView &view, const Statement *statement);

} // namespace lanelint
