// Turns any build's command into one that Clang's own tools accept.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

struct ClangCommandOptions {
  /// Where the files of headers/ lie on disk.
  std::string headers;
  /// As `--cuda-path` and `--gpu`.
  std::string cudaPath;
  std::string gpu;
  std::vector<std::string> allowedCompilers;
};

/// The compiler, its flags and the file. GPU code is compiled for the device, with the workarounds
/// and the toolkit or stand-in that lanelint itself would use.
llvm::Expected<Arguments> clangCommand(const CompileCommand &command,
                                       const ClangCommandOptions &options);

} // namespace lanelint
