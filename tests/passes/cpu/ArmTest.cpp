// Findings and rewrites for AArch64, from whatever the host is.
#include "tests/clang-plugin/rewrites/gpu/KernelRuns.h"

#include <llvm/Support/Path.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::HasSubstr;

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class Arm : public KernelRuns, public testing::WithParamInterface<std::string> {
protected:
  Arm() { armFlags_ = GetParam() == "sve" ? "-march=armv8.2-a+sve" : "-march=armv8-a"; }

  [[nodiscard]] Report report(StringRef source) const {
    write("a.c", source);
    return shell("lanelint report --no-cache --format=json --target=aarch64-linux-gnu a.c -- -O3 " +
                 armFlags_)
        .report();
  }
};

TEST_P(Arm, ASumInOrderIsAFailureEvenIfVectorsTakeIt) {
  const Report found = report(kSumLoop);
  ASSERT_THAT(briefs(found), ElementsAre("3 warning simd-reduction"));
  EXPECT_EQ(found.findings.front().fixes.at(0).result, "vectorizes 4 wide");
}

TEST_P(Arm, OnlySveDividesIntegers) {
  const Report found = report("void f(long *restrict a, const long *b, int n) {\n"
                              "  for (int i = 0; i < n; ++i)\n    a[i] /= b[i];\n}\n");
  EXPECT_EQ(found.loops.at(0).vectorized, GetParam() == "sve");
}

TEST_P(Arm, RewrittenLoopsGiveTheSameResultsUnderQemu) {
  unsigned changed = 0;
  for (const std::string &file : sourceFiles("tests/fixtures/loop-rewrites", {".c", ".cpp"})) {
    SCOPED_TRACE(file);
    const std::string source = readFile(sourcePath(file));
    const StringRef name = llvm::sys::path::filename(file);
    expectSameResults(name, source, fixed(name, source, "--fix"), Inputs::Awkward);
    const std::string after = fixed(name, source, "--fix --unsafe-fixes");
    expectSameResults(name, source, after, Inputs::Whole);
    for (const auto &[kernel, code] : kernelsOf(after))
      changed += code != kernelsOf(source).at(kernel) ? 1 : 0;
  }
  RecordProperty("rewritten", static_cast<int>(changed));
  EXPECT_GE(changed, 20U);
}

INSTANTIATE_TEST_SUITE_P(, Arm, testing::Values("neon", "sve"), testName);

using OtherCpu = Sandbox;

TEST_F(OtherCpu, TakesABuildsFlagsWithoutThoseOfItsProcessor) {
  write("a.c", "#ifndef __ARM_NEON\n#error\n#endif\n" + kSumLoop.str());
  write(
      "compile_commands.json",
      text(
          R"([{{"directory": "{0}", "file": "a.c", "command": "gcc -O3 -mavx2 -march=native -c a.c"}])",
          path("")));
  const Outcome outcome = shell("lanelint --no-cache -p . --target=aarch64-linux-gnu");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("vectorizes 4 wide"));
  EXPECT_THAT(shell("lanelint --target=gfx942 a.c").err, HasSubstr("'gfx942' is not a target"));
}

TEST_F(OtherCpu, JudgesScalableTailsOnlyAtALengthThatTheBuildAllows) {
  write("a.c", "#include <arm_sve.h>\n#include <assert.h>\nvoid clear(float *a, int n) {\n  "
               "assert(n % 4 == 0);\n"
               "  for (int i = 0; i < n; i += svcntw())\n    svst1(svptrue_b32(), a + i, "
               "svdup_f32(0));\n}\n");
  const std::string command = "lanelint --no-cache --target=arm64 a.c -- -march=armv8.2-a+sve";
  EXPECT_THAT(shell(command).out, HasSubstr("taken to have 256 bits"));
  EXPECT_EQ(shell(command + " -msve-vector-bits=128").status, 0);
}

TEST_F(OtherCpu, BorrowsTheHostsHeadersWhereItHasNone) {
  write("a.cpp",
        "#include <cstdint>\n#include <vector>\nstatic_assert(sizeof(std::intptr_t) == 8);\n");
  const Outcome outcome = shell("lanelint --no-cache --target=loongarch64-linux-gnu a.cpp");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("the host's headers stood in"));
}

} // namespace
} // namespace lanelint
