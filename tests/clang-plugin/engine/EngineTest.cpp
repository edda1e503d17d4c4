// What a file's status and its report say.
#include "clang-plugin/engine/Engine.h"
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Report attempt(llvm::StringRef name, llvm::StringRef contents,
               llvm::StringRef toolkit = kNoToolkit) {
  Request request = requestFor("/unsaved/" + name.str());
  request.buffers[request.command.file] = contents;
  request.cudaPath = toolkit;
  request.settings.fixes = false;
  return analyze(request).report;
}

constexpr llvm::StringLiteral kStrided = "__global__ void k(int *p) { p[8 * threadIdx.x] = 0; }\n";

TEST(Engine, ListsEveryLoopWithItsFate) {
  const Report report = analyzeText("a.cpp", R"(void f(float *__restrict a, const float *b, int n) {
    for (int i = 0; i < n; ++i) a[i] += b[i];
    for (int i = 0; i < n; ++i) a[n + i] = b[i];
    for (int j = 0; j < n; ++j)
      for (int i = 0; i < n; ++i) a[j * n + i] *= 2;
    for (int i = 0; i < 2; ++i) a[i] += 1;
    do { a[0] = 1; } while (0);
  }
  template <class T> void never(T *a) { for (int i = 0; i < 99; ++i) a[i] = 0; }
  inline void unused(int *a, int n) { for (int i = 0; i < n; ++i) a[i] += 1; })");
  std::vector<std::string> fates;
  fates.reserve(report.loops.size());
  for (const LoopRecord &loop : report.loops)
    fates.push_back(
        text("{0} {1}", loop.where.line,
             loop.vectorized ? std::to_string(loop.width) : explained(loop.reason, loop.analyzed)));
  EXPECT_THAT(fates,
              ElementsAre("2 8", HasSubstr("3 it became a library call"),
                          "4 it contains another loop", "5 8", "6 it was unrolled completely",
                          "9 not analyzed: the template is never instantiated", "10 8"));
}

TEST(Engine, InstrumentationDoesNotChangeTheVerdict) {
  const Report report =
      analyzeText("a.c", "void f(int *a, int n) { for (int i = 0; i < n; ++i) a[i] += 1; }",
                  {"-O0", "-flto=thin", "-fsanitize=undefined", "--coverage"});
  EXPECT_TRUE(report.loops.at(0).vectorized);
  EXPECT_THAT(report.notices, ElementsAre(HasSubstr("judged at -O2")));
}

TEST(Engine, DisabledAssertionsDoNotChangeTheVerdict) {
  for (const char *name : {"a.c", "a.cpp"}) {
    const Report report = analyzeText(name, R"(#include <assert.h>
      int valid(int);
      void f(int *a, int n) { for (int i = 0; i < n; ++i) { assert(valid(a[i])); a[i] += 1; } })",
                                      {"-DNDEBUG"});
    EXPECT_TRUE(report.loops.at(0).vectorized);
  }
}

TEST(Engine, DisabledAssertionsNeedNotCompile) {
  for (const char *name : {"a.cpp", "a.cu"})
    EXPECT_THAT(briefs(analyzeText(name, R"(#include <cassert>
      constexpr int half(int n) { assert(n % 2 == 0); return n / 2; }
      int f(int (&a)[half(8)]) { assert(onlyInDebugBuilds(a)); return a[0]; })",
                                   {"-DNDEBUG"})),
                ElementsAre());
}

TEST(Engine, HasOpenMpAndAtomicsInC) {
  EXPECT_THAT(briefs(analyzeText("a.c", R"(#include <omp.h>
      #include <stdatomic.h>
      int next(atomic_int *n) { return atomic_fetch_add(n, omp_get_thread_num()); })")),
              ElementsAre());
}

TEST(Engine, JudgesAParallelRegionThatCallsTheOpenMpLibrary) {
  for (const char *name : {"a.c", "a.cpp"})
    EXPECT_THAT(briefs(analyzeText(name, R"(#include <omp.h>
      void add(const float *a, float *sums, int n) {
      #pragma omp parallel
        {
          float sum = 0;
          for (int i = 0; i < n; ++i)
            sum += a[i];
          sums[omp_get_thread_num()] = sum;
        }
      })",
                                   {"-O3", "-fopenmp"})),
                ElementsAre("6 warning simd-reduction"));
}

TEST(Engine, HonoursFastMath) {
  EXPECT_THAT(briefs(analyzeText("a.c", kSumLoop, {"-ffast-math"})), ElementsAre());
}

TEST(Engine, TriesALoneFileInOtherLanguages) {
  EXPECT_THAT(briefs(analyzeText("a.h", (kSumLoop + "int new, class;").str())),
              ElementsAre("3 warning simd-reduction"));
  EXPECT_THAT(
      briefs(analyzeText("a.cpp", (kSumLoop + "template <class T> concept Any = true;").str(), {})),
      ElementsAre("3 warning simd-reduction"));
  EXPECT_THAT(briefs(analyzeText("a.h", kStrided)),
              ElementsAre("1 warning simt-uncoalesced-access"));
}

TEST(Engine, AFileThatDoesNotCompileFailsWithItsErrors) {
  for (const auto &[name, contents] :
       {std::pair("a.cpp", "int f() { return x; }"), {"a.cu", "__global__ void f() { x; }"}}) {
    const FileRecord file = attempt(name, contents).files.at(0);
    EXPECT_EQ(file.status, FileStatus::Failed);
    EXPECT_THAT(file.reason,
                testing::ContainsRegex(":1:[0-9]+: error: use of undeclared identifier 'x'"));
  }
}

TEST(Engine, AnErrorInHostCodeLeavesTheKernelsAnalyzed) {
  const Report report = attempt("a.cu", (kStrided + "void host() { removedApi(); }").str());
  EXPECT_EQ(report.files.at(0).status, FileStatus::Partial);
  EXPECT_THAT(report.files.at(0).reason, HasSubstr("removedApi"));
  EXPECT_THAT(briefs(report),
              ElementsAre("1 warning simt-uncoalesced-access", "2 warning simt-not-analyzed"));
}

TEST(Engine, AKernelPastTheStepLimitIsNotClean) {
  Request request = requestFor("/unsaved/long.cu");
  request.buffers[request.command.file] =
      "#define TEN(x) x x x x x x x x x x\n"
      "__global__ void many(float *a, int n) {\n"
      "  TEN(for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j)) a[threadIdx.x + j] += 1;\n"
      "}\n";
  const FileRecord file = analyze(request).report.files.at(0);
  EXPECT_EQ(file.status, FileStatus::Partial);
  EXPECT_THAT(file.reason, HasSubstr("a warp of 'many' passed the evaluator's limit"));
}

TEST(Engine, NamesAPartialSpecializationAsItsTemplate) {
  const Report report = analyzeText(
      "a.cpp",
      "template <class T, int N> struct Sum;\n"
      "template <class T> struct Sum<T, 0> {\n"
      "  static T of(T *a, int n) { T s = 0; for (int i = 0; i < n; ++i) s += a[i]; return s; }\n"
      "};\n"
      "float f(float *a, int n) { return Sum<float, 0>::of(a, n); }\n");
  EXPECT_EQ(report.findings.at(0).function, "Sum::of");
}

TEST(Engine, ATrialSeesTheStaticVariablesAndHelpersOfItsLoop) {
  const Report report =
      analyzeText("a.c", "static int count;\n"
                         "static void store(int n) { count = n; }\n"
                         "void configure(int n) { for (; n > 99; n /= 3) store(n); }\n"
                         "static float twice(float x) { return 2 * x; }\n"
                         "static inline float unused(float *a) { return twice(*a); }\n"
                         "float sum(const float *a) {\n"
                         "  float s = 0;\n"
                         "  for (int i = 0; i < count; ++i) s += twice(a[i]);\n"
                         "  return s;\n"
                         "}\n");
  ASSERT_THAT(briefs(report), ElementsAre("8 warning simd-reduction"));
  EXPECT_THAT(report.findings[0].fixes.at(0).result, HasSubstr("vectorizes"));
}

TEST(Engine, AFixMayTurnALoopIntoAMemset) {
  const Report report = analyzeText(
      "a.c",
      "struct Text { char *letters; int size; };\n"
      "void blank(struct Text *t, char *out) { for (int i = 0; i < t->size; ++i) out[i] = 32; }\n");
  EXPECT_EQ(report.findings.at(0).fixes.at(0).result, "becomes a memset or memcpy");
}

TEST(Engine, TheHostLoopsOfAWholeCudaProgramGetNotes) {
  const std::string program = kSumLoop.str() + "__global__ void clear(float *a) { *a = 0; }\n"
                                               "int main() { clear<<<1, 1>>>(nullptr); }\n";
  EXPECT_THAT(briefs(analyzeText("a.cu", program)), ElementsAre("3 note simd-reduction"));
}

TEST(Engine, JudgesTheHostLoopsOfACudaFile) {
  EXPECT_THAT(briefs(analyzeText("a.cu", (kSumLoop + kStrided).str())),
              ElementsAre("3 warning simd-reduction", "7 warning simt-uncoalesced-access"));
}

TEST(Engine, TakesTheGpuFromTheCommandThenFromTheSettings) {
  const auto notes = [](const Arguments &flags, const char *gpu) {
    return llvm::join(analyzeText("a.cu", kStrided, flags, {.gpu = gpu}).findings.at(0).notes(),
                      "\n");
  };
  EXPECT_THAT(notes({}, ""), HasSubstr("on sm_90"));
  EXPECT_THAT(notes({}, "sm_75"), HasSubstr("on sm_75"));
  EXPECT_THAT(notes({"-arch=sm_86"}, "sm_75"), HasSubstr("on sm_86"));
  for (const char *gpu : {"sm_70", "sm_100f", "sm_110", "sm_120", "sm_52"})
    EXPECT_THAT(notes({text("--cuda-gpu-arch={0}", gpu)}, ""), HasSubstr("on sm_"));
}

TEST(Engine, TheStandInCoversOrdinaryKernels) {
  const Report report =
      attempt("a.cu", readFile(sourcePath("tests/fixtures/standin/everything.cu")));
  EXPECT_EQ(report.files.at(0).status, FileStatus::Analyzed) << report.files.at(0).reason;
  EXPECT_GT(
      llvm::count_if(report.accesses, [](const AccessRecord &a) { return a.figures.has_value(); }),
      20);
}

TEST(Engine, TheToolkitGivesTheStandInsFindings) {
  if (findToolkit("", "").empty())
    GTEST_SKIP() << "no CUDA toolkit is installed";
  for (const std::string &file : sourceFiles("tests/fixtures/simt", {".cu"})) {
    const std::string contents = readFile(sourcePath(file));
    const Report real = attempt("a.cu", contents, "");
    EXPECT_EQ(real.files.at(0).status, FileStatus::Analyzed) << real.files.at(0).reason;
    EXPECT_EQ(briefs(real), briefs(attempt("a.cu", contents))) << file;
  }
}

} // namespace
} // namespace lanelint
