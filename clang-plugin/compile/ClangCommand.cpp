#include "clang-plugin/compile/ClangCommand.h"

#include "clang-plugin/compile/GpuFlags.h"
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
  Arguments words{std::string(LANELINT_CLANG_DRIVER) + (isC ? "" : "++")};
  const std::optional<Dialect> dialect = dialectOf(language);
  if (dialect) {
    std::vector<std::string> notices;
    const auto gpus = chooseGpus(build->gpus, options.gpu, defaultGpuOf(*dialect), notices);
    llvm::append_range(words,
                       gpuFlags(language, toolkit, gpus.front(), Side::Device, options.headers));
    if (gpus.size() > 1 || !compilesFor(language, gpus.front().name))
      words.push_back(text("-D{0}{1}", kOwnGpus,
                           llvm::join(llvm::map_range(gpus, std::mem_fn(&JudgedGpu::name)), ",")));
    words.insert(words.end(), {"-Wno-unknown-cuda-version", "-Wno-c++11-narrowing"});
    if (language == Language::Ascend)
      words.emplace_back("-Wno-ignored-attributes");
  }
  llvm::append_range(words, flagsFitting(language, *build));
  if (!dialect && build->compiler == Compiler::Nvcc)
    llvm::append_range(words, cudaHeaderFallback(toolkit, options.headers));
  words.insert(words.end(), {"-c", "-x", languageName(language), command.file});
  return words;
}

} // namespace lanelint
