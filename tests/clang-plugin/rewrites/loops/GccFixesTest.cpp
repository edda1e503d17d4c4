// The causes and the fixes of a GCC build, in its headers, under OpenMP and in clang-tidy.
#include "tests/support/HostSupport.h"

namespace lanelint {
namespace {

using testing::HasSubstr;

constexpr llvm::StringRef kSelect =
    "void leaky(double *restrict y, const double *restrict x, double slope, int n) {\n"
    "  for (int i = 0; i < n; i++)\n    y[i] = x[i] > 0 ? x[i] : slope * x[i];\n}\n";

class GccFixes : public Sandbox {
protected:
  /// Fixes a file, after which GCC must have nothing left to be told of. Returns the text of
  /// `edited`.
  std::string fixed(llvm::StringRef file, llvm::StringRef edited, llvm::StringRef command) {
    const Outcome outcome = shell(text(
        "lanelint --no-cache --fix --unsafe-fixes {0} -- {1} -O3 -march=x86-64-v3", file, command));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_EQ(shell(text("{0} -Wall -Werror -c {1}", command, file)).status, 0);
    return readFile(path(edited));
  }
};

TEST_F(GccFixes, ASumInAHeaderGetsPartialSums) {
  write("include/sum.h", "static inline " + kSumLoop.str());
  write("src/a.c",
        "#include <sum.h>\nfloat twice(const float *a, int n) { return 2 * sum(a, n); }\n");
  ASSERT_EQ(shell("git init -q").status, 0);
  EXPECT_THAT(fixed("src/a.c", "include/sum.h", "gcc -Iinclude"), HasSubstr("s_lanes[32]"));
}

TEST_F(GccFixes, TooManyOverlapTestsGetIvdep) {
  write("a.cpp", "#include <vector>\nstruct Swarm { std::vector<double> x, y, z, u, v, w; };\n"
                 "void drift(Swarm &s, int n) {\n  for (int i = 0; i < n; i++) {\n"
                 "    s.x[i] += s.u[i];\n    s.y[i] += s.v[i];\n    s.z[i] += s.w[i];\n  }\n}\n");
  EXPECT_THAT(fixed("a.cpp", "a.cpp", "g++"), HasSubstr("#pragma GCC ivdep"));
}

TEST_F(GccFixes, WorkUnderAConditionMayBeSpeculated) {
  write("a.c", kSelect);
  EXPECT_THAT(fixed("a.c", "a.c", "gcc"), HasSubstr("no-trapping-math"));
}

TEST_F(GccFixes, ASharedOutSumGetsTheSimdClause) {
  write("a.c", "float sum(const float *a, int n) {\n  float s = 0;\n#pragma omp parallel for "
               "reduction(+ : s)\n"
               "  for (int i = 0; i < n; ++i)\n    s += a[i];\n  return s;\n}\n");
  EXPECT_THAT(fixed("a.c", "a.c", "gcc -fopenmp"), HasSubstr("parallel for simd reduction"));
}

TEST_F(GccFixes, ClangTidyHasGccsVerdicts) {
  write("a.c", kSelect);
  write("compile_commands.json", databaseOf(path(""), {{"a.c", "gcc -O3 -march=x86-64-v3"}}));
  for (const char *command : {"-p .", "-- gcc -O3 -march=x86-64-v3 -c a.c"})
    EXPECT_THAT(shell(text("{0} --checks='-*,lanelint-*' a.c {1}", tidyCommand(), command)).out,
                HasSubstr("stops GCC"))
        << command;
  EXPECT_THAT(shell(tidyCommand() + " --checks='-*,lanelint-*' a.c -- -O3 -march=x86-64-v3").out,
              Not(HasSubstr("GCC")));
}

} // namespace
} // namespace lanelint
