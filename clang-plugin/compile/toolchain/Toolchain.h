// What the build's own compiler brings to a file: its default standard, its headers and its macros.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

#include <map>

namespace lanelint {

/// By name: a definition, or nothing for a macro that is not defined.
using Macros = std::map<std::string, std::optional<std::string>>;

struct Toolchain {
  /// For Clang. The defaults go before the command's own flags, and the headers after them.
  Arguments defaults;
  Arguments headers;
  /// The folder of GCC's that holds omp.h.
  std::string gccHeaders;
  /// The macros that say which compiler it is, where they differ from Clang's.
  Macros identity;
};

/// The GCC of a build, which for nvcc is the host's compiler; empty if there is none.
std::string gccOf(const Build &build, llvm::StringRef directory);

/// The path to run for a command's compiler. It must be one of `allowed`, or be what the PATH gives
/// for that name and no script: a database must not get a program of its own choice run.
llvm::Expected<std::string> trustedCompiler(llvm::StringRef program, llvm::StringRef directory,
                                            llvm::ArrayRef<std::string> allowed);

/// A trusted GCC is asked. Of any other, the files of its installation are read.
Toolchain toolchainOf(const Build &build, Language language, llvm::StringRef directory,
                      llvm::ArrayRef<std::string> allowed);

} // namespace lanelint
