// Finds the CUDA source that a Python or C++ program holds in string literals. Nothing is run.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace lanelint {

struct KernelString {
  /// Where its first `__global__` stands.
  size_t offset = 0;
  /// The whole file, with blanks for all but this string, so that lines and columns stay.
  std::string source;
  /// The program formats it, or replaces parts of it.
  bool isBuilt = false;
};

/// Whether the text names one of the functions that compile CUDA from Python, and has a kernel.
bool isPythonWithKernels(llvm::StringRef source);
std::vector<KernelString> kernelStringsInPython(llvm::StringRef source);
/// Empty unless the file names a compiler for run time, such as NVRTC.
std::vector<KernelString> kernelStringsInCxx(llvm::StringRef source);

} // namespace lanelint
