// Tells which loops nobody expects to vectorize, and which calls stand in the way of the others.
#pragma once

#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

/// Why nobody would expect this loop to vectorize; empty if somebody might.
Reason notACandidate(const LoopView &view);

/// Whether a call computes a number from numbers with the C math library, or is LLVM's form of one.
bool isMathCall(const llvm::CallBase &call, const LoopView &view);
/// Whether the processor has no instruction for it, so that only a library can do it in vectors.
bool needsLibrary(const llvm::CallBase &call);

/// Whether it is the runtime's routine for a complex product or quotient.
bool isComplexArithmetic(const llvm::CallBase &call);

/// Whether it measures the same string again in each iteration.
bool isRepeatedLength(const llvm::CallBase &call, const LoopView &view);

/// Whether the vectorizer has nothing to put in the place of this call.
bool blocksVectorizer(const llvm::CallBase &call, const LoopView &view);

/// Whether a loop does no arithmetic on its elements, so that reshaping it or its data would not
/// pay: it compares or stores pointers, or is a small step of a long function that looks up, counts
/// or marks.
bool isBookkeepingLoop(const LoopView &view, const Statement *statement);

} // namespace lanelint
