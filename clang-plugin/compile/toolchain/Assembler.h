// Asks ptxas what the kernels of a file take of a GPU.
#pragma once

#include "clang-plugin/compile/flags/Command.h"
#include "passes/gpu/evaluator/Launch.h"

#include <chrono>

namespace lanelint {

/// Reads the output of `ptxas -v`, by mangled name.
std::map<std::string, Assembly> parseAssemblies(llvm::StringRef output);

class Assembler {
public:
  using Deadline = std::chrono::steady_clock::time_point;

  /// Of the build's flags, only a limit on registers is used.
  static llvm::Expected<std::shared_ptr<Assembler>> assemble(llvm::StringRef toolkit,
                                                             std::string ptx, llvm::StringRef gpu,
                                                             const Build &build, Deadline deadline);

  /// A kernel's name is as Clang mangles it. For `cap`, see KernelFacts::assemble.
  std::optional<Assembly> kernel(llvm::StringRef name, unsigned cap);

private:
  llvm::Expected<std::map<std::string, Assembly>> run(const Arguments &flags);

  Arguments command_;
  std::string ptx_;
  Deadline deadline_;
  /// By demangled name, since the compilers mangle local names differently.
  std::map<std::string, std::string> symbols_;
  std::map<std::pair<std::string, unsigned>, std::optional<Assembly>> results_;
};

/// At least 1.
unsigned secondsUntil(Assembler::Deadline deadline);

} // namespace lanelint
