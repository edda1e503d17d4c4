// What the loop rewrites still offer, and under which grade, beside each thing that makes them
// refuse. FixTrapTest.cpp runs the programs that a wrong answer would break.
#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

/// A nest that walks down columns, with `ahead` before it.
std::string columns(StringRef top, StringRef ahead = "",
                    StringRef statement = "m[j][i] = m[j - 1][i] + 1;") {
  return text("{0}\nfloat m[99][99];\nvoid f(int n) {{\n{1}\n  for (int i = 0; i < n; i++)\n"
              "    for (int j = 1; j < n; j++)\n      {2}\n}\n",
              top, ahead, statement);
}

const auto kSafeSwap = ElementsAre(StartsWith("safe: swap the loops"));

TEST(LoopLegality, AConfigurableConstantIsAnUnknown) {
  const StringRef shifted = "m[j][i] = m[j - 1][i + SHIFT] + 1;";
  EXPECT_THAT(fixesOf("f.c", columns("#define SHIFT 0", "", shifted)), kSafeSwap);
  EXPECT_THAT(fixesOf("f.c", columns("#if 0\n#define SHIFT 1\n#else\n#define SHIFT 0\n#endif", "",
                                     shifted)),
              kSafeSwap);
  EXPECT_THAT(fixesOf("f.c", columns("#ifndef SHIFT\n#define SHIFT 0\n#endif", "", shifted)),
              IsEmpty());
  EXPECT_THAT(fixesOf("f.c", columns("", "", shifted), {"-DSHIFT=0"}), IsEmpty());
  EXPECT_THAT(fixesOf("f.c", columns("", "", "m[j][i] = m[j - 1][i] + STEP;"), {"-DSTEP=2"}),
              kSafeSwap);
}

TEST(LoopLegality, PragmasCountWhateverTheFlags) {
  const StringRef outer = "  for (int t = 0; t < n; t++)";
  for (const char *ahead : {"#pragma scop", "#pragma omp parallel for schedule(static)\n@"})
    EXPECT_THAT(fixesOf("f.c", columns("", llvm::join(llvm::split(ahead, '@'), outer))), kSafeSwap)
        << ahead;
  for (const char *ahead :
       {"#pragma omp parallel for", "_Pragma(\"omp parallel for\")", "PARALLEL",
        "#ifdef _OPENMP\n#pragma omp parallel for\n#endif",
        "#pragma omp parallel for collapse(2)\n@", "#ifdef SOMETIMES\nif (n > 9)\n#endif"})
    EXPECT_THAT(
        fixesOf("f.c", columns("#define PARALLEL", llvm::join(llvm::split(ahead, '@'), outer))),
        IsEmpty())
        << ahead;
}

TEST(LoopLegality, ACompilerThatMayRoundDifferentlyMakesAFixUnsafe) {
  const std::string source = columns("", "", "m[j][i] += m[j - 1][i] * 0.3f;");
  EXPECT_THAT(fixesOf("f.c", source), kSafeSwap);
  for (const char *flag : {"-ffp-contract=fast", "-ffast-math"})
    EXPECT_THAT(fixesOf("f.c", source, {flag}),
                ElementsAre(AllOf(StartsWith("unsafe: swap"), HasSubstr("changes rounding"))));
  EXPECT_THAT(fixesOf("f.c", columns(""), {"-ffp-contract=fast"}), kSafeSwap);
}

TEST(LoopLegality, FormulasNeverWrap) {
  const auto split = [](StringRef type, StringRef statement) {
    return withFixes(
        "f.c",
        text("typedef unsigned long size;\nvoid f(float *__restrict a, {0} n, {0} k, {0} d) {{\n"
             "  for ({0} i = 0; i < n; i++)\n    {1}\n}\n",
             type, statement));
  };
  EXPECT_THAT(split("size", "a[i + 4] = a[n - 1] + 1;"),
              HasSubstr("const size split = n >= 5 ? n - 4 : n;"));
  EXPECT_THAT(split("size", "a[i] = a[k] + 1;"), HasSubstr("split = k < n ? k + 1 : n;"));
  EXPECT_THAT(split("int", "a[i] = a[k - i] + 1;"), HasSubstr("((long long)k + 1) / 2"));
  // The sum may wrap, and then picks an element that no formula gives.
  EXPECT_THAT(split("unsigned", "a[i + d] = a[k] + 1;"), Not(HasSubstr("split")));
}

TEST(LoopLegality, TypesAreSpelledAsTheSourceSpellsThem) {
  const auto pivot = [](StringRef real) {
    return withFixes("f.c", text("{0}\nvoid f(real *__restrict a, int n) {{\n"
                                 "  for (int i = 0; i < n; i++)\n    a[i] = a[n / 2] + 1;\n}\n",
                                 real));
  };
  for (const char *real : {"#define real float", "typedef float real;",
                           "#ifdef WIDE\n#define real double\n#else\n#define real float\n#endif"})
    EXPECT_THAT(pivot(real), HasSubstr("real pivot = a[n / 2];")) << real;
}

TEST(LoopLegality, AFixMustSuitTheBuildsWarnings) {
  const StringRef source = "void f(float *__restrict a) {\n  int i;\n  a[0] = 1;\n"
                           "  for (i = 0; i < 999; i++)\n    a[i] = a[500] + 1;\n}\n";
  EXPECT_THAT(fixesOf("f.c", source, {"-Wall"}), Contains(StartsWith("safe: split")));
  EXPECT_THAT(fixesOf("f.c", source, {"-Werror=declaration-after-statement"}), IsEmpty());
}

TEST(LoopLegality, APragmaOfOneCompilerIsGuarded) {
  EXPECT_THAT(withFixes("f.c", kSumLoop),
              HasSubstr("#ifdef __clang__\n    #pragma clang fp reassociate(on)\n    #endif\n"));
}

} // namespace
} // namespace lanelint
