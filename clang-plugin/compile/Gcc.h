// Asks the build's own GCC which loops it vectorizes, and what it warns of.
#pragma once

#include "clang-plugin/compile/Frontend.h"
#include "passes/simd/Loops.h"

namespace lanelint {

/// The path to run for a command's compiler. It must be what the PATH gives for that name, or be
/// one of `allowed`: a database must not get a program of its own choice run.
llvm::Expected<std::string> trustedCompiler(llvm::StringRef program, llvm::StringRef directory,
                                            llvm::ArrayRef<std::string> allowed);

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
