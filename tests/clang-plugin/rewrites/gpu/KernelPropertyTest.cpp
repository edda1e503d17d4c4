// Generates CUDA kernels, applies the fixes, runs them on the CPU, and
// compares the results bit for bit. For a longer run:
// --gtest_filter='KernelProperty.*' --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=20
#include "tests/clang-plugin/rewrites/FixProperty.h"
#include "tests/clang-plugin/rewrites/gpu/KernelGenerator.h"

#include <iostream>

namespace lanelint {
namespace {

constexpr unsigned kKernels = 100;

using KernelProperty = FixProperty;

TEST_F(KernelProperty, FixesKeepEveryBit) {
  KernelGenerator generator(seed());
  std::vector<TestProgram> programs;
  programs.reserve(kKernels);
  for (unsigned number = 0; number < kKernels; ++number)
    programs.push_back(generator.program(number));

  const std::vector<Change> changes =
      fix("kernels.cu", "#include <stddef.h>\n", programs,
          "--fix --unsafe-fixes --min-gain=1 --select simt-bank-conflict,simt-uncoalesced-access "
          "--cuda-path=none",
          "-O3");
  std::cout << text("seed {0}: {1} of {2} kernels were fixed\n", seed(), changes.size(), kKernels);
  EXPECT_GE(changes.size(), kKernels / 8);

  const std::string compiler =
      text("{0} -std=c++17 -w -include cuda_on_cpu.h {1}", compilerFor("c++"), kSanitizers);
  expectResults(changes, compiler, originalResults(changes, compiler));

  const std::string other = compiler + " -DOTHER_BUILD";
  const std::vector<Change> affected = configurable(changes);
  expectResults(affected, other, originalResults(affected, other));
}

TEST_F(KernelProperty, SharedWorkKeepsSumsOfWholeNumbers) {
  constexpr unsigned kWarpKernels = 60;
  KernelGenerator generator(seed());
  std::vector<TestProgram> programs;
  programs.reserve(kWarpKernels);
  for (unsigned number = 0; number < kWarpKernels; ++number)
    programs.push_back(generator.warpProgram(number));
  const std::vector<Change> changes = fix(
      "kernels.cu", "#include <stddef.h>\n", programs,
      "--fix --unsafe-fixes --min-gain=1 --notes --cuda-path=none", "-O3 --cuda-gpu-arch=sm_90");
  std::map<std::string, unsigned> kinds;
  for (const Change &change : changes)
    ++kinds[change.before.kind];
  std::cout << text("seed {0}: {1} of {2} kernels were fixed: {3}\n", seed(), changes.size(),
                    kWarpKernels, testing::PrintToString(kinds));
  EXPECT_GE(changes.size(), kWarpKernels / 4);
  const std::string compiler =
      text("{0} -std=c++17 -w -include cuda_on_cpu.h {1}", compilerFor("c++"), kSanitizers);
  expectResults(changes, compiler, originalResults(changes, compiler));
}

} // namespace
} // namespace lanelint
