// C++20 modules. They are compiled from their sources, so that it does not matter whether the
// build has run, nor with which compiler.
#pragma once

#include "clang-plugin/compile/Frontend.h"

namespace lanelint {

/// A partition's name includes that of its module.
struct ModuleNames {
  /// Empty unless other files can import this one.
  std::string provided;
  std::vector<std::string> imported;
};

/// Every branch of an `#if` counts.
ModuleNames scanModuleNames(llvm::StringRef source);

/// The bytes of the compiled interface. The error holds the compiler's first errors.
llvm::Expected<std::string> precompileModule(const FrontendJob &job);

} // namespace lanelint
