#include "clang-plugin/engine/OlderGpus.h"

#include "clang-plugin/compile/toolchain/Cuda.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Stands for a test against a macro, which may tell any two GPUs apart.
constexpr unsigned kUnknownBound = 0;

/// The value of `__CUDA_ARCH__`.
unsigned archOf(StringRef gpu) {
  unsigned number = 0;
  llvm::to_integer(gpu.drop_until(llvm::isDigit).take_while(llvm::isDigit), number, 10);
  return 10 * number;
}

/// The least values of `__CUDA_ARCH__` at which some comparison may turn.
std::set<unsigned> boundsIn(StringRef source) {
  constexpr StringRef kMacro = "__CUDA_ARCH__";
  std::set<unsigned> bounds;
  for (size_t at = source.find(kMacro); at != StringRef::npos; at = source.find(kMacro, at + 1)) {
    const StringRef rest = source.substr(at + kMacro.size()).ltrim(") \t");
    const StringRef test = rest.take_while([](char c) { return StringRef("<>=!").contains(c); });
    unsigned bound = kUnknownBound;
    llvm::to_integer(rest.drop_front(test.size()).ltrim("( \t").take_while(llvm::isDigit), bound,
                     10);
    if (!test.empty() && (bound == kUnknownBound || (test != ">" && test != "<=")))
      bounds.insert(bound);
    if (bound != kUnknownBound && test != ">=" && test != "<")
      bounds.insert(bound + 1);
  }
  return bounds;
}

} // namespace

std::vector<JudgedGpu> gpusWithOtherCode(const Build &build, StringRef toolkit,
                                         const JudgedGpu &judged, const SourceFiles &files,
                                         const Buffers &buffers) {
  std::vector<std::string> built = build.gpus;
  if (built.empty() && build.compiler == Compiler::Nvcc && !toolkit.empty())
    built.emplace_back(cudaVersionOf(toolkit) >= 13000 ? "sm_75" : "sm_52");
  llvm::erase_if(
      built, [&](StringRef gpu) { return archOf(gpu) == 0 || archOf(gpu) == archOf(judged.name); });
  if (built.empty())
    return {};
  llvm::sort(built, [](StringRef a, StringRef b) { return archOf(a) > archOf(b); });
  std::set<unsigned> bounds;
  for (const std::string &file : files.user)
    bounds.merge(boundsIn(contentsOf(file, buffers)));
  const auto sideOf = [&](StringRef gpu) -> unsigned {
    return bounds.contains(kUnknownBound)
               ? archOf(gpu)
               : std::distance(bounds.begin(), bounds.upper_bound(archOf(gpu)));
  };
  std::set<unsigned> sides{sideOf(judged.name)};
  std::vector<JudgedGpu> others;
  std::vector<std::string> notices;
  for (const std::string &gpu : built)
    if (sides.insert(sideOf(gpu)).second)
      others.push_back(chooseGpus({gpu}, "", kDefaultGpu, notices).front());
  return others;
}

} // namespace lanelint
