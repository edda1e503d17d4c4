// What Clang's scanner and lexer show of a file without a preprocessor. Every branch of an `#if`
// counts.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <vector>

namespace lanelint {

/// A partition's name includes that of its module.
struct Dependencies {
  /// As they are written.
  std::vector<std::string> includes;
  /// Empty unless other files can import this one.
  std::string providedModule;
  std::vector<std::string> importedModules;
};

Dependencies scanDependencies(const std::string &source);

struct WrittenCode {
  unsigned line = 0;
  bool isLoop = false;
  /// An `#if` around it asks whether the host's or the device's side is being compiled.
  bool dependsOnSide = false;
};

/// The loops and the kernels.
std::vector<WrittenCode> scanLoopsAndKernels(const std::string &source);

/// How often `<<<` is written.
size_t countLaunches(const std::string &source);

/// The string literals, with their prefixes and quotes. Those that are adjacent form one list.
std::vector<std::vector<llvm::StringRef>> scanStringLiterals(llvm::StringRef source);

} // namespace lanelint
