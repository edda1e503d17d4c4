#include "clang-plugin/compile/flags/ClangCommand.h"

#include "clang-plugin/compile/Invocation.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/HostHeaders.h"
#include "clang-plugin/compile/toolchain/OwnClang.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

llvm::Expected<Arguments> clangCommand(const CompileCommand &command,
                                       const ClangCommandOptions &options) {
  auto build = interpret(command);
  if (!build)
    return build.takeError();
  const Language language = build->language.value_or(Language::Cxx);
  const std::string toolkit = headersFor(language, *build, options.cudaPath);
  const bool isC = language == Language::C || language == Language::OpenCl;
  Arguments words{clangDriver() + (isC ? "" : "++")};
  const std::optional<Dialect> dialect = dialectOf(language);
  if (dialect) {
    std::vector<std::string> notices;
    const auto gpus = chooseGpus(build->gpus, options.gpu, defaultGpuOf(*dialect), notices);
    llvm::append_range(
        words, gpuFlags(language, *build, toolkit, gpus.front(), Side::Device, options.headers));
    if (gpus.size() > 1 || !compilesFor(language, gpus.front().name))
      words.push_back(text("-D{0}{1}", kOwnGpus,
                           llvm::join(llvm::map_range(gpus, std::mem_fn(&JudgedGpu::name)), ",")));
    if (build->compiler == Compiler::Nvcc)
      words.push_back(text("-D{0}", kBuiltByNvcc));
    words.insert(words.end(), {"-Wno-unknown-cuda-version", "-Wno-c++11-narrowing"});
    if (language == Language::Ascend)
      words.emplace_back("-Wno-ignored-attributes");
  }
  const Toolchain toolchain =
      toolchainOf(*build, language, command.directory, options.allowedCompilers);
  llvm::append_range(words, toolchain.defaults);
  llvm::append_range(words, flagsFitting(language, *build));
  llvm::append_range(words, toolchain.headers);
  if (toolchain.defaults.empty())
    llvm::append_range(words, systemHeaderFallback(*build));
  llvm::append_range(words, gccHeaderFallback(toolchain.gccHeaders, options.headers));
  if (!dialect && build->compiler == Compiler::Nvcc)
    llvm::append_range(words, cudaHeaderFallback(toolkit, options.headers));
  if (build->compiler == Compiler::Gcc || build->compiler == Compiler::Nvcc) {
    FrontendJob job{command.directory, command.namedFile(), language,
                    Arguments(words.begin() + 1, words.end())};
    dropRefusedFlags(job);
    words.resize(1);
    llvm::append_range(words, job.flags);
  }
  words.insert(words.end(), {"-c", "-x", languageName(language), command.namedFile()});
  return words;
}

} // namespace lanelint
