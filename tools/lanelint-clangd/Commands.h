// From the command that clangd has found for a file, to one for clangd and one for the engine.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace clang::tooling {
struct CompileCommand;
} // namespace clang::tooling

namespace lanelint {

/// As on the command line.
struct ServerOptions {
  std::string cudaPath;
  std::vector<std::string> allowedCompilers;
};

/// What the engine compiles to judge a file.
struct Subject {
  /// The build's own command, with the flags that clangd's settings add.
  CompileCommand command;
  /// For a header, `writtenFor` includes it, and is compiled in its place.
  bool throughIncluder = false;
};

/// Makes `command` one that Clang accepts for `file`. `mangle` is clangd's own step to that end.
Subject adaptCommand(clang::tooling::CompileCommand &command, llvm::StringRef file,
                     const ServerOptions &options,
                     llvm::function_ref<void(clang::tooling::CompileCommand &)> mangle);

} // namespace lanelint
