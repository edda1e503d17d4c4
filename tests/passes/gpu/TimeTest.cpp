// The time model against an H100's timings, and how gains decide levels, fixes and ranks.
#include "clang-plugin/engine/Engine.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Its conflict costs the same whatever `steps` of arithmetic follow.
std::string tileThenWork(int steps, llvm::StringRef grid = "16384") {
  return text(R"(__global__ void k(const float *in, float *out) {{
  __shared__ float tile[32][32];
  const int i = blockIdx.x * 1024 + threadIdx.y * 32 + threadIdx.x;
  tile[threadIdx.x][threadIdx.y] = in[i];
  __syncthreads();
  float x = tile[threadIdx.y][threadIdx.x];
  for (int k = 0; k < {0}; ++k) x = x * x + 0.5f;
  out[i] = x;
}
void run(const float *in, float *out, int n) {{ k<<<{1}, dim3(32, 32)>>>(in, out); }
)",
              steps, grid);
}

bool isNear(double predicted, double measured, double factor) {
  return predicted <= measured * factor && measured <= predicted * factor;
}

TEST(Time, AgreesWithAnH100) {
  double rows = 0;
  double times = 0;
  double gains = 0;
  for (const auto &row : readTable("bench/gpu/pairs-h100.tsv")) {
    Request request = requestFor(sourcePath("bench/gpu/pairs/" + row.at("file")),
                                 {"-DCURED=0", "-DK=" + row.at("K")});
    request.settings.fixes = false;
    const Report report = analyze(request).report;
    const double time = std::stod(row.at("time_us"));
    double gain = 1;
    for (const Finding &finding : report.findings)
      gain = std::max(gain, finding.gain.value_or(1));
    ++rows;
    times += isNear(report.kernels.at(0).microseconds.value_or(0), time, 1.5) ? 1 : 0;
    gains += isNear(gain, std::max(1.0, time / std::stod(row.at("cured_us"))), 1.25) ? 1 : 0;
  }
  EXPECT_GE(times / rows, 0.9);
  EXPECT_GE(gains / rows, 0.8);
}

TEST(Time, OtherWorkMakesANoteOfTheSameWasteAndDropsItsFix) {
  const Report exposed = analyzeText("a.cu", tileThenWork(1));
  ASSERT_THAT(briefs(exposed), ElementsAre("4 warning simt-bank-conflict"));
  EXPECT_THAT(exposed.findings[0].evidence.back(),
              HasSubstr("faster once cured: shared memory is the limit"));
  EXPECT_FALSE(exposed.findings[0].fixes.empty());

  const Report hidden = analyzeText("a.cu", tileThenWork(8000));
  ASSERT_THAT(briefs(hidden), ElementsAre("4 note simt-bank-conflict"));
  EXPECT_THAT(hidden.findings[0].evidence.back(),
              HasSubstr("instruction issue is the limit, and hides it"));
  EXPECT_THAT(hidden.findings[0].fixes, IsEmpty());
  EXPECT_EQ(hidden.kernels[0].bound, Resource::Issue);
}

TEST(Time, MinGainSetsTheLevel) {
  EXPECT_THAT(briefs(analyzeText("a.cu", tileThenWork(1), {}, {.minGain = 50})), IsEmpty());
  EXPECT_THAT(briefs(analyzeText("a.cu", tileThenWork(8000), {}, {.minGain = 1})),
              ElementsAre("4 warning simt-bank-conflict"));
  EXPECT_THAT(errorOf(parseMinGain("0.5")), HasSubstr("1 or more"));
  EXPECT_THAT(errorOf(parseMinGain("nan")), HasSubstr("'nan'"));
}

TEST(Time, AToyOrUnknownSizeKeepsTheGain) {
  const Report toy = analyzeText("a.cu", tileThenWork(1, "1"));
  ASSERT_THAT(briefs(toy), ElementsAre("4 warning simt-bank-conflict"));
  EXPECT_LT(toy.findings[0].waste, 1);

  const Report unknown = analyzeText("a.cu", tileThenWork(1, "n"));
  EXPECT_FALSE(unknown.kernels.at(0).microseconds);
  EXPECT_EQ(unknown.kernels.at(0).timeReason, "the size of the launch is not known");
  EXPECT_GT(unknown.findings.at(0).gain.value_or(0), 1.25);
}

TEST(Time, AnotherGpuSaysThatItsRatesArePublished) {
  const Report report = analyzeText("a.cu", tileThenWork(1), {}, {.gpu = "sm_80"});
  EXPECT_THAT(report.kernels.at(0).timeReason, HasSubstr("published rates of the A100"));
  EXPECT_THAT(report.findings.at(0).assumptions, testing::Contains(HasSubstr("published rates")));
}

TEST(Time, LevelsDoNotDependOnFixes) {
  for (const std::string &file : sourceFiles("tests/fixtures/cases/cpu-rewrites", {".c", ".cpp"})) {
    Request request = requestFor(sourcePath(file));
    const std::vector<std::string> withFixes = briefs(analyze(request).report);
    request.settings.fixes = false;
    EXPECT_EQ(briefs(analyze(request).report), withFixes) << file;
  }
}

} // namespace
} // namespace lanelint
