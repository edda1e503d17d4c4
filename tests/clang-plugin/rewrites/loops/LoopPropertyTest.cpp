// Generates loops, applies the fixes, and compares the results bit for bit. For a longer run:
// --gtest_filter='LoopProperty.*' --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=100
#include "tests/clang-plugin/rewrites/FixProperty.h"
#include "tests/clang-plugin/rewrites/loops/LoopGenerator.h"

#include <iostream>

namespace lanelint {
namespace {

constexpr unsigned kPrograms = 200;

using LoopProperty = FixProperty;

TEST_F(LoopProperty, SafeFixesKeepEveryBit) {
  const LoopGenerator::Options options{.isCpp = seed() % 2 == 0, .isWarningFree = seed() % 3 == 1};
  LoopGenerator generator(seed(), options);
  std::vector<TestProgram> programs;
  programs.reserve(kPrograms);
  for (unsigned number = 0; number < kPrograms; ++number)
    programs.push_back(generator.program(number));

  const std::string warnings = options.isWarningFree ? "-Wall -Wextra -Werror" : "";
  const std::vector<Change> changes =
      fix(options.isCpp ? "loops.cpp" : "loops.c", generator.prelude(), programs, "--fix",
          "--target=x86_64-linux-gnu -march=x86-64-v3 -O3 " + warnings);
  std::cout << text("seed {0}: {1} of {2} loop programs were fixed\n", seed(), changes.size(),
                    kPrograms);
  EXPECT_GE(changes.size(), kPrograms / 8);

  const char *language = options.isCpp ? "c++" : "c";
  const std::string compiler = compilerFor(language) + " -march=native";
  const std::string sanitized = text("{0} {1} {2}", compiler, kSanitizers, warnings);
  const Results expected = originalResults(changes, sanitized);
  expectResults(changes, sanitized, expected);
  // The sanitizers stop vectorization, which is where a wrong pragma in a fix would show.
  expectResults(changes, compiler + " -O2 -w", expected);

  // GCC brings its own OpenMP runtime, and Clang does not.
  const std::string other = text("g++ -x {0} -w -fopenmp -DOTHER_BUILD {1}", language, kSanitizers);
  const std::vector<Change> affected = configurable(changes);
  expectResults(affected, other, originalResults(affected, other));
}

TEST_F(LoopProperty, UnsafeFixesKeepSumsOfWholeNumbers) {
  constexpr unsigned kSums = 40;
  LoopGenerator generator(seed(), {.isCpp = true, .keepsPromises = true});
  // Each compiler is given other rewrites.
  for (const char *compiler : {"clang++-22", "g++"}) {
    std::vector<TestProgram> programs;
    programs.reserve(kSums);
    for (unsigned number = 0; number < kSums; ++number)
      programs.push_back(generator.program(number));
    const std::vector<Change> changes =
        fix("sums.cpp", generator.prelude(), programs, "--fix --unsafe-fixes",
            text("{0} -march=x86-64-v3 -O3", compiler));
    std::cout << text("seed {0}: {1} of {2} sums were fixed for {3}\n", seed(), changes.size(),
                      kSums, compiler);
    EXPECT_GE(changes.size(), kSums / 4);
    const std::string sanitized = text("{0} -w {1}", compilerFor("c++"), kSanitizers);
    const Results expected = originalResults(changes, sanitized);
    expectResults(changes, sanitized, expected);
    expectResults(changes, compilerFor("c++") + " -march=native -O2 -w", expected);
  }
}

} // namespace
} // namespace lanelint
