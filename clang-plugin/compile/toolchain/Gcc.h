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

/// `sources` are the user's files that the command reads. If a header has unsaved text, GCC is
/// shown copies of them all.
llvm::Expected<GccAnswer> askGcc(llvm::StringRef compiler, const Build &build, Language language,
                                 const CompileCommand &command, const Buffers &buffers,
                                 const std::set<std::string> &sources, unsigned seconds);

} // namespace lanelint
