// What a loop's finding gains, and how findings are ranked with and without a `perf record` file.
#include "tests/support/Support.h"

#include <linux/perf_event.h>

namespace lanelint {
namespace {

using testing::HasSubstr;

constexpr llvm::StringRef kProgram = R"(
float once(const float *a, int n) {
  float s = 0;
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) s += a[j * n + i];
  return s;
}
float often(const float *a, int n) {
  float s = 0;
  for (int i = 0; i < n; ++i) s += a[i];
  return s;
}
void drive(float *a, int n) {
  for (int step = 0; step < 5000; ++step) a[step] = often(a, n);
}
)";

class LoopTimes : public Sandbox {
protected:
  LoopTimes() { write("a.c", kProgram); }

  [[nodiscard]] Outcome lint(llvm::StringRef options,
                             llvm::StringRef flags = "-march=x86-64-v3") const {
    return shell(text("lanelint --no-cache --no-fixes {0} a.c -- -O3 --target=x86_64-linux-gnu {1}",
                      options, flags));
  }

  /// A recording of a.so, with so many samples at each of some lines.
  [[nodiscard]] std::string recording(const std::map<unsigned, unsigned> &samples) const {
    constexpr std::uint64_t kBase = 1 << 20;
    constexpr std::uint64_t kProcess = 7;
    constexpr std::uint64_t kHeader = 104;
    const auto words = [](llvm::ArrayRef<std::uint64_t> values) {
      return std::string(reinterpret_cast<const char *>(values.data()), 8 * values.size());
    };
    const auto record = [&](std::uint64_t type, const std::string &body) {
      return words({type | (body.size() + 8) << 48}) + body;
    };
    EXPECT_EQ(shell("gcc -g -shared -fPIC a.c -o a.so").status, 0);
    std::string data = record(PERF_RECORD_MMAP, words({kProcess, kBase, kBase, 0}) + path("a.so") +
                                                    std::string(8 - path("a.so").size() % 8, '\0'));
    for (const auto [line, count] : samples) {
      std::uint64_t address = 0;
      const Outcome table = shell(
          text("llvm-dwarfdump-22 --debug-line a.so | awk '/^0x/ && $2 == {0} {{ print $1; exit }'",
               line));
      EXPECT_TRUE(llvm::to_integer(llvm::StringRef(table.out).trim(), address));
      for (unsigned sample = 0; sample < count; ++sample)
        data += record(PERF_RECORD_SAMPLE, words({kBase + address, kProcess}));
    }
    const std::string attributes = words({0, 0, 0, PERF_SAMPLE_IP | PERF_SAMPLE_TID});
    return "PERFILE2" +
           words({kHeader, attributes.size(), kHeader, attributes.size(),
                  kHeader + attributes.size(), data.size(), 0, 0, 0, 0, 0, 0}) +
           attributes + data;
  }
};

TEST_F(LoopTimes, CallsInLoopsOutrankDepth) {
  const Report report = lint("--format=json --sort waste").report();
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_EQ(report.findings.front().function, "often");
  EXPECT_GT(report.findings.front().gain.value_or(0), 8);
}

TEST_F(LoopTimes, ALoopThatWaitsForDramIsANote) {
  const auto findingFor = [](unsigned length) {
    return analyzeText("b.c", text("void f(double *restrict a, double *restrict b) {{\n  for (int "
                                   "i = 0; i < {0}; ++i) {{\n"
                                   "    a[i] *= 3;\n    b[i] += a[i + 1];\n  }\n}\n",
                                   length))
        .findings.at(0);
  };
  EXPECT_EQ(findingFor(1000).level, Level::Warning);
  const Finding streamed = findingFor(100'000'000);
  EXPECT_EQ(streamed.level, Level::Note);
  EXPECT_THAT(streamed.evidence, testing::Contains(HasSubstr("waits for memory")));
}

TEST_F(LoopTimes, SetUpBesideFarHotterLoopsIsANote) {
  write("a.c", kProgram.str() + "int main(int n, char **v) {\n  float s = 0;\n  for (int i = 0; i "
                                "< n; ++i) s += v[0][i];\n"
                                "  drive((float *)v, n);\n  return s;\n}\n");
  EXPECT_THAT(briefs(lint("--format=json --notes").report()),
              testing::Contains("18 note simd-reduction"));
}

TEST_F(LoopTimes, NarrowVectorsAreMentionedOnlyWithoutMarch) {
  write("a.c", "void f(float *a, int n) {\n  for (int t = 0; t < 100000; ++t)\n    for (int i = 0; "
               "i < n; ++i) a[i] *= 3;\n}\n");
  EXPECT_THAT(lint("", "").err, HasSubstr("-march=x86-64-v3"));
  EXPECT_THAT(lint("").err, Not(HasSubstr("-march")));
}

TEST_F(LoopTimes, SamplesRankByTimeSavedAndListTheHottestLoops) {
  write("perf.data", recording({{5, 6}, {10, 3}, {6, 1}}));
  const Outcome outcome = lint("--format=json --profile perf.data");
  const Finding first = outcome.report().findings.at(0);
  EXPECT_EQ(first.function, "once");
  EXPECT_NEAR(first.runShare.value_or(0), 0.6 * (1 - 1 / first.gain.value_or(1)), 0.005);
  EXPECT_THAT(outcome.err,
              HasSubstr("60% of the time is in the loop at a.c:5, in 'once': not vectorized"));
}

TEST_F(LoopTimes, ABadRecordingIsRefusedWithItsCause) {
  const std::string whole = recording({{5, 1}});
  const auto expectRefusal = [&](const std::string &contents, const char *cause) {
    write("perf.data", contents);
    const Outcome outcome = lint("--profile perf.data");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expectRefusal("PERFILE2", "pipe");
  expectRefusal(whole.substr(0, whole.size() - 5), "cut short");
  expectRefusal(recording({}), "no samples");
  ASSERT_EQ(shell("strip a.so").status, 0);
  expectRefusal(whole, "build with -g");
}

} // namespace
} // namespace lanelint
