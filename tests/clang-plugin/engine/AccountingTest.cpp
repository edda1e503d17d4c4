// Silence means clean: what was not judged is named, and ordinary code meets no limit.
#include "clang-plugin/engine/Engine.h"
#include "tests/support/Census.h"

#include <gtest/gtest-spi.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

Report accounted(StringRef name, StringRef source, const Arguments &flags = {}) {
  Request request = requestFor(text("/unsaved/{0}", name), flags);
  request.settings = {.fixes = false};
  request.buffers[request.command.file] = source;
  Report report = analyze(request).report;
  EXPECT_NE(report.files.front().status, FileStatus::Failed) << report.files.front().reason;
  expectAllAccountedFor(request, report);
  return report;
}

std::string repeated(unsigned times, const char *pattern) {
  std::string all;
  for (unsigned number = 0; number < times; ++number)
    all += llvm::formatv(/*Validate=*/false, pattern, number, number + 1);
  return all;
}

constexpr StringRef kFill =
    "__global__ void fill(float *a) { a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n";
constexpr StringRef kAllocate = "float *a; cudaMalloc(&a, 1024 * sizeof(float));";
const auto kOverrun = ElementsAre("1 error simt-missing-tail");

TEST(Accounting, TheCensusNoticesWhatAReportLacks) {
  Request request = requestFor("/unsaved/a.c");
  request.buffers[request.command.file] = kSumLoop;
  EXPECT_NONFATAL_FAILURE(expectAllAccountedFor(request, {}), "the loop at a.c:3");
}

TEST(Accounting, EveryDistinctLaunchIsJudged) {
  const std::string launches = repeated(30, "fill<<<{1}, 32>>>(a);\n");
  const auto run = [&](StringRef last) {
    return briefs(accounted(
        "a.cu", text("{0}void run() {{ {1} {2} {3} }", kFill, kAllocate, launches, last)));
  };
  EXPECT_THAT(run(""), IsEmpty());
  EXPECT_THAT(run("fill<<<3, 512>>>(a);"), kOverrun);
}

TEST(Accounting, ALaunchIsFollowedWhereverItStands) {
  const auto run = [&](const std::string &helpers, StringRef body) {
    return briefs(accounted("a.cu", text("{0}{1}void run() {{ {2} fill<<<4, 256>>>(a); {3} }",
                                         kFill, helpers, kAllocate, body)));
  };
  EXPECT_THAT(run("void f0(float *a, int n) { fill<<<n, 256>>>(a); }" +
                      repeated(40, "void f{1}(float *a, int n) {{ f{0}(a, n); }"),
                  "f40(a, 5);"),
              kOverrun);
  EXPECT_THAT(run("void risky();", "try { risky(); } catch (...) { fill<<<5, 256>>>(a); }"),
              kOverrun);
  EXPECT_THAT(run("#include <functional>\nvoid later(std::function<void()>);",
                  "later([=] { fill<<<5, 256>>>(a); });"),
              kOverrun);
  EXPECT_THAT(run("", "if (sizeof(float) == 8) fill<<<5, 256>>>(a);"), IsEmpty());
}

TEST(Accounting, ALaunchOfAnUnseenKernelIsNamed) {
  const Report report = accounted("a.cu", R"(__global__ void elsewhere(float *);
extern void (*chosen)(float *);
void run(float *a) {
  elsewhere<<<1, 32>>>(a);
  chosen<<<1, 32>>>(a);
})");
  EXPECT_THAT(briefs(report),
              ElementsAre("4 warning simt-not-analyzed", "5 warning simt-not-analyzed"));
  EXPECT_EQ(report.files.front().status, FileStatus::Partial);
}

TEST(Accounting, AFaultInTheFirstWarpOfAHeavyKernelIsFound) {
  const std::string source = text(
      R"(__global__ void heavy(float *a, int n) {{
  float x = a[threadIdx.x];
  {0}
  if (threadIdx.x < 32) a[threadIdx.x + 1000] = x;
}
void run() {{ {1} heavy<<<3, 1024>>>(a, 64); })",
      repeated(
          40,
          "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j) x += a[(i + j + {0}) % 1024]; "),
      kAllocate);
  EXPECT_THAT(briefs(accounted("a.cu", source)), Contains("4 error simt-missing-tail"));
}

TEST(Accounting, DeviceCodeThatNoKernelCallsByNameIsNamed) {
  constexpr StringRef kSource =
      R"(__device__ void clear(float *a) { for (int i = 0; i < 99; ++i) a[i] = 0; }
static __device__ void unused(float *a) { for (int i = 0; i < 99; ++i) a[i] = 1; }
)";
  EXPECT_THAT(briefs(accounted("a.cu", kSource)), IsEmpty());
  EXPECT_THAT(briefs(accounted("a.cu", kSource, {"-fgpu-rdc"})),
              ElementsAre("1 warning simt-not-analyzed"));
  EXPECT_THAT(
      briefs(accounted("a.cu", kSource.str() + "__device__ void (*step)(float *) = clear;")),
      ElementsAre("1 warning simt-not-analyzed"));
}

TEST(Accounting, HostLoopsOfAGpuProgramAreJudgedOrNamed) {
  EXPECT_THAT(briefs(accounted("a.cu", text("#ifndef __CUDA_ARCH__\n{0}#endif", kSumLoop))),
              ElementsAre("4 warning simd-reduction"));
  EXPECT_THAT(briefs(accounted("a.cu", text("{0}void host() {{ removedApi(); }", kSumLoop))),
              ElementsAre("3 warning simd-not-analyzed", "7 warning simt-not-analyzed"));
}

TEST(Accounting, ALoopThatOnlyUnusedCodeLeadsToIsJudged) {
  const Report report =
      accounted("a.cpp", text("struct Base {{ virtual ~Base(); virtual {0} };", kSumLoop));
  EXPECT_THAT(briefs(report), ElementsAre("3 warning simd-reduction"));
}

TEST(Accounting, ALongLoopOfIntrinsicsIsRunForItsTail) {
  const auto run = [](StringRef outer, StringRef bound, unsigned statements) {
    return briefs(accounted(
        "a.cpp",
        text(R"(#include <immintrin.h>
void f(float *a, const float *b, int n) {{ {0}
  for (int i = 0; i < {1}; i += 8) {{ __m256 v = _mm256_loadu_ps(b + i); {2} }
})",
             outer, bound,
             repeated(
                 statements,
                 "v = _mm256_add_ps(v, _mm256_loadu_ps(b + i)); _mm256_storeu_ps(a + i, v);"))));
  };
  const auto tail = ElementsAre(AllOf(testing::StartsWith("3 "), EndsWith("simd-missing-tail")));
  EXPECT_THAT(run("", "n", 600), tail);
  EXPECT_THAT(run("for (int round = 0; round < 100000; ++round)", "n", 1), tail);
  EXPECT_THAT(run("", "1 << 28", 1), IsEmpty());
  EXPECT_THAT(run("", "(1 << 28) + 1", 1), ElementsAre("3 warning simd-not-analyzed"));
}

using Accounts = Sandbox;

TEST_F(Accounts, TheWarningIsAnOrdinaryFinding) {
  write("a.cu", "__global__ void elsewhere();\nvoid run() { elsewhere<<<1, 32>>>(); }\n");
  const std::string lint = "lanelint --no-cache --cuda-path none a.cu ";
  EXPECT_EQ(shell(lint).status, 1);
  EXPECT_EQ(shell(lint + "--write-baseline known.json").status, 0);
  EXPECT_EQ(shell(lint + "--baseline known.json").status, 0);
}

TEST_F(Accounts, TemplatesThatNothingInstantiatesAreCounted) {
  write("t.hpp", "template <class T> T sum(const T *a, int n) { T s = 0; for (int i = 0; i < n; "
                 "++i) s += a[i]; return s; }\n"
                 "inline void bump(int *a, int n) { for (int i = 0; i < n; ++i) a[i] += 1; }\n");
  const Outcome outcome = shell("lanelint report --no-cache t.hpp -- -O3");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("never instantiated: 1 loop in t.hpp"));
  EXPECT_THAT(outcome.out, HasSubstr("the template is never instantiated"));
}

TEST_F(Accounts, OpenMpHidesNeitherATailNorACause) {
  const auto found = [&](StringRef source) {
    write("a.c", source);
    return briefs(
        shell("lanelint --no-cache --no-fixes --format=json a.c -- clang -O3 -fopenmp").report());
  };
  EXPECT_THAT(found("float a[512][512], b[512][512];\nvoid f(void) {\n"
                    "#pragma omp parallel for collapse(2)\n  for (int j = 0; j < 512; ++j)\n"
                    "    for (int i = 0; i < 512; ++i)\n      a[i][j] = b[i][j] + 1;\n}\n"),
              ElementsAre(EndsWith("warning simd-strided-access")));
#ifdef __x86_64__
  for (const char *directive : {"parallel for", "taskloop", "target parallel for map(a[0:n])"})
    EXPECT_THAT(found(text("#include <xmmintrin.h>\nvoid f(float *a, int n) {{\n#pragma omp {0}\n"
                           "  for (int i = 0; i < n; i += 4)\n"
                           "    _mm_storeu_ps(a + i, _mm_setzero_ps());\n}\n",
                           directive)),
                ElementsAre(EndsWith("simd-missing-tail")))
        << directive;
#endif
}

TEST_F(Accounts, GccJudgesTheLoopsOfOpenMpToo) {
  write("a.c", "void add(float *a, const float *b, int n) {\n#pragma omp parallel for\n"
               "  for (int i = 0; i < n; ++i)\n    a[i] += b[i];\n}\n");
  const auto loops = [&](StringRef flags) {
    return shell(
               text("lanelint report --no-cache --format=json a.c -- gcc -O3 -fopenmp {0}", flags))
        .report()
        .loops;
  };
  EXPECT_THAT(loops(""), ElementsAre(Field(&LoopRecord::vectorized, true)));
  EXPECT_THAT(loops("--param vect-max-version-for-alias-checks=0"),
              ElementsAre(AllOf(Field(&LoopRecord::vectorized, false),
                                Field(&LoopRecord::reason,
                                      testing::Property(&Reason::sentence, HasSubstr("GCC"))))));
}

} // namespace
} // namespace lanelint
