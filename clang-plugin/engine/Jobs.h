// Puts together the flags with which Clang compiles a request's file.
#pragma once

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "clang-plugin/engine/ParseModes.h"
#include "core/Gpus.h"

namespace lanelint {

class Jobs {
public:
  /// `inputs` receives what the jobs read from disk.
  Jobs(const Request &request, Preambles &preambles, Inputs &inputs)
      : request_(request), preambles_(preambles), inputs_(inputs) {}

  /// Compiles the modules that the file imports, for the jobs that follow.
  llvm::Error compileModules();

  /// `gpu` is null for C and C++.
  FrontendJob make(const Build &build, const ParseMode &mode, const Buffers &buffers,
                   const JudgedGpu *gpu = nullptr, Side side = Side::Host);

  /// That of the request's own command.
  const Toolchain &toolchainFor(const Build &build, Language language);

private:
  [[nodiscard]] FrontendJob assemble(const CompileCommand &command, const Build &build,
                                     const Toolchain &toolchain, const ParseMode &mode,
                                     Arguments first) const;

  const Request &request_;
  Preambles &preambles_;
  Inputs &inputs_;
  std::map<Language, Toolchain> toolchains_;
  /// The compiled modules, and the flags that name them.
  Buffers modules_;
  Arguments moduleFlags_;
};

} // namespace lanelint
