#include "clang-plugin/compile/ClangCommand.h"

#include "clang-plugin/compile/Cuda.h"
#include "core/Target.h"

namespace lanelint {

llvm::Expected<Arguments> clangCommand(const CompileCommand &command,
                                       const ClangCommandOptions &options) {
  auto build = interpret(command);
  if (!build)
    return build.takeError();
  const Language language = build->language.value_or(Language::Cxx);
  const std::string toolkit = findToolkit(options.cudaPath, build->cudaPath);
  Arguments words{std::string(LANELINT_CLANG_DRIVER) + (language == Language::C ? "" : "++")};
  if (language == Language::Cuda) {
    std::string gpu = pickGpu(build->gpus);
    if (gpu.empty())
      gpu = options.gpu.empty() ? kDefaultGpu.str() : plainGpuName(options.gpu);
    llvm::append_range(words, cudaFlags(toolkit, gpu, CudaSide::Device, options.headers));
    words.insert(words.end(), {"-Wno-unknown-cuda-version", "-Wno-c++11-narrowing"});
  }
  llvm::append_range(words, build->clangFlags);
  if (language != Language::Cuda && build->compiler == Compiler::Nvcc)
    llvm::append_range(words, cudaHeaderFallback(toolkit, options.headers));
  words.insert(words.end(), {"-c", "-x", languageName(language), command.file});
  return words;
}

} // namespace lanelint
