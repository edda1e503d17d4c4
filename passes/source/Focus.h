// Shrinks a module to the functions that an edit affects, so that a trial of a fix is quick.
#pragma once

#include "passes/source/SourceMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

/// Drops the body of every function that has no bearing on the given parts of the source: it has no
/// code from there, shares no static variable with such code, calls none that has, and is called by
/// none of these.
void narrowTo(llvm::ArrayRef<SourceSpan> spans, llvm::Module &module, const SourceMap &source);

} // namespace lanelint
