// Accounts for what errors in a file, or limits, kept from being judged.
#pragma once

#include "clang-plugin/facts/Kernels.h"
#include "passes/source/SourceFacts.h"

namespace lanelint {

/// A GPU program's host code or vector code may hold launches that were lost to errors.
std::vector<Finding> findLostCode(const CompiledUnit &unit, const KernelIndex &kernels,
                                  const std::string &file, const Buffers &buffers);

/// A file does not compile for one of the older GPUs of its build.
Finding describeLostGpu(const std::string &file, llvm::StringRef gpu,
                        const CompileFailure &failure);

/// The records of a GPU program's host loops, where the host's side is not compiled. Those that
/// index an array are not analyzed.
std::vector<LoopRecord> describeHostLoops(const SourceFacts &facts);

/// Whether some file has a loop under an `#if` on which side is being compiled.
bool mayHideHostCode(const SourceFiles &files, const Buffers &buffers);

/// Adds a finding for each loop that is not analyzed, other than in a template.
void reportLostLoops(Report &report, const CompileFailure &cause, llvm::StringRef remedy,
                     Level level);

} // namespace lanelint
