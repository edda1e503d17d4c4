// Asks the build's own GCC which loops it vectorizes, and what it warns of.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "passes/cpu/loops/Loops.h"

namespace lanelint {

/// Reads the output of `-fopt-info-vec-optimized-missed`.
GccVerdicts parseGccRemarks(llvm::StringRef remarks, llvm::StringRef directory);

struct GccAnswer {
  GccVerdicts verdicts;
  /// Under the build's own warning flags.
  std::vector<Complaint> complaints;
};

/// Of the unsaved buffers, GCC can be given that of the command's own file only.
llvm::Expected<GccAnswer> askGcc(llvm::StringRef compiler, const Build &build, Language language,
                                 const CompileCommand &command, const Buffers &buffers,
                                 unsigned seconds);

} // namespace lanelint
