#include "clang-plugin/engine/Jobs.h"

#include "clang-plugin/compile/Invocation.h"
#include "clang-plugin/compile/Modules.h"
#include "clang-plugin/compile/TextScan.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/HostHeaders.h"
#include "clang-plugin/compile/toolchain/MacroViews.h"
#include "core/Gpus.h"
#include "core/Text.h"

#include <llvm/Support/Path.h>

namespace lanelint {

const Toolchain &Jobs::toolchainFor(const Build &build, Language language) {
  if (!toolchains_.contains(language))
    toolchains_[language] =
        toolchainOf(build, language, request_.command.directory, request_.allowedCompilers);
  return toolchains_.at(language);
}

FrontendJob Jobs::assemble(const CompileCommand &command, const Build &build,
                           const Toolchain &toolchain, const ParseMode &mode,
                           Arguments first) const {
  const Language language = mode.language;
  const bool isForeign = build.compiler == Compiler::Gcc || build.compiler == Compiler::Nvcc;
  FrontendJob job{.directory = command.directory,
                  .file = command.namedFile(),
                  .language = language,
                  .flags = std::move(first),
                  .buffers = &request_.buffers,
                  .forFrontend = build.forFrontend,
                  .inputs = &inputs_,
                  .identity = mode.asClang ? Macros() : toolchain.identity,
                  .obeysTargetPragmas = build.compiler != Compiler::Clang,
                  .modules = &modules_,
                  .optionalHeaders = mode.headers.optional};
  const auto add = [&](const Arguments &flags) { llvm::append_range(job.flags, flags); };
  add(toolchain.defaults);
  add(flagsFitting(language, build));
  add(toolchain.headers);
  if (!dialectOf(language))
    add(runtimeHeaderFallback(build, mode.toolkit));
  add(mode.flags);
  add(mode.headers.flags);
  // Kokkos's headers hold its kernels, however the build includes them.
  if (dialectOf(language) && !llvm::sys::path::filename(command.file).starts_with("Kokkos_"))
    add({"--system-header-prefix=Kokkos_"});
  add(moduleFlags_);
  if (language != Language::OpenCl && !build.forFrontend && toolchain.defaults.empty()) {
    add(crossHeaderFallback(build));
    add(systemHeaderFallback(build));
  }
  // Clang makes errors of some things that GCC and nvcc let pass.
  if (dialectOf(language) || isForeign)
    add({"-Wno-everything"});
  static const std::string systemHeaders = systemGccHeaders();
  if (!build.forFrontend)
    add(gccHeaderFallback(toolchain.gccHeaders.empty() ? systemHeaders : toolchain.gccHeaders,
                          kEmbeddedFolder));
  add(macroViewFlags(job.identity));
  if (!mode.toolkit.empty())
    job.toolkitFolders.push_back(mode.toolkit + "/include");
  if (isForeign)
    dropRefusedFlags(job);
  return job;
}

FrontendJob Jobs::make(const Build &build, const ParseMode &mode, const Buffers &buffers,
                       const JudgedGpu *gpu, Side side) {
  FrontendJob job =
      assemble(request_.command, build, toolchainFor(build, mode.language), mode,
               gpu ? gpuFlags(mode.language, build, mode.toolkit, *gpu, side) : Arguments());
  job.buffers = &buffers;
  job.preambles = &preambles_;
  job.othersFollow = request_.othersFollow;
  return job;
}

llvm::Error Jobs::compileModules() {
  llvm::Error errors = llvm::Error::success();
  for (const CompileCommand &unit : request_.modules) {
    auto build = interpret(unit);
    const auto compileAs = [&](bool asClang) {
      return precompileModule(
          assemble(unit, *build,
                   toolchainOf(*build, Language::Cxx, unit.directory, request_.allowedCompilers),
                   {.flags = build->namesStandard ? Arguments() : Arguments{"-std=gnu++20"},
                    .asClang = asClang},
                   {}));
    };
    auto bytes = build ? compileAs(false) : build.takeError();
    if (build && !bytes) {
      llvm::consumeError(bytes.takeError());
      bytes = compileAs(true);
    }
    if (!bytes) {
      errors = joinErrors(std::move(errors), bytes.takeError());
      continue;
    }
    const std::string path = text("/lanelint-modules/{0}.pcm", modules_.size());
    modules_[path] = std::move(*bytes);
    moduleFlags_.push_back(
        text("-fmodule-file={0}={1}",
             scanDependencies(contentsOf(unit.file, request_.buffers)).providedModule, path));
  }
  return errors;
}

} // namespace lanelint
