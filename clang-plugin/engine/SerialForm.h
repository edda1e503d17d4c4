// A file with OpenMP is compiled a second time without it. The verdicts come from the real form, in
// which a region is a function that gets its variables by address and its range from the runtime.
// Causes and faults show in the serial form, whose indices and sizes are those of the source.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "core/Report.h"
#include "passes/source/SourceMap.h"

namespace lanelint {

/// The same job with the directives ignored, and the same branches of every `#if`.
FrontendJob serialForm(FrontendJob job);

/// Of what the serial form's loops gave, returns the warnings that `real` lacks for its loops in
/// `regions`. They take the place of its notes and reasons there.
std::vector<Finding> takeSerialCauses(Report &real, Report serial,
                                      llvm::ArrayRef<SourceSpan> regions, const SourceMap &source);

} // namespace lanelint
