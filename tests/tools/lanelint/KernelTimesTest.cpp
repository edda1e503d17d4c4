// Ranking by the time that a cure saves, with and without a profiler's table.
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::HasSubstr;

class KernelTimes : public Sandbox {
protected:
  KernelTimes() {
    write("a.cu", R"(
template <class T> __global__ void small(T *p) { p[(blockIdx.x * 256 + threadIdx.x) * 64] = 0; }
__global__ void large(float *p) { p[(blockIdx.x * 256 + threadIdx.x) * 8] = 0; }
void run(float *p) { small<<<8, 256>>>(p); large<<<65536, 256>>>(p); }
)");
  }

  [[nodiscard]] Outcome lint(llvm::StringRef options) const {
    return shell("lanelint --no-cache --no-fixes --cuda-path none a.cu " + options.str());
  }

  [[nodiscard]] Finding firstUnder(llvm::StringRef table) const {
    write("times.csv", table);
    return lint("--format=json --profile times.csv").report().findings.at(0);
  }
};

TEST_F(KernelTimes, WasteIsTimeSaved) {
  const Report report = lint("--format=json --sort waste").report();
  EXPECT_EQ(report.findings.at(0).function, "large");
  EXPECT_GT(report.findings.at(0).waste, 100 * report.findings.at(1).waste);
  EXPECT_THAT(lint("--format=html").out, HasSubstr("<td>DRAM<td><meter"));
}

TEST_F(KernelTimes, EachProfilersTableGivesTheShareOfTheRun) {
  for (const char *table :
       {"Time (%),Total Time (ns),Instances,Name\n"
        "75.0,3000,9,\"void small<float>(T1 *)\"\n25.0,1000,1,large(float *)\n",
        "\xEF\xBB\xBFthe program's own output\r\n"
        "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\r\n"
        "\"0\",\"void small<float>(T1 *)\",\"gpu__time_duration.sum\",\"ns\",\"1,500\"\r\n"
        "\"1\",\"void small<float>(T1 *)\",\"Duration\",\"us\",\"1.5\"\r\n"
        "\"1\",\"void small<float>(T1 *)\",\"SM Frequency\",\"Ghz\",\"1.98\"\r\n"
        "\"2\",\"large(float *)\",\"Duration\",\"us\",\"1\"\r\n",
        "ID,Kernel Name,gpu__time_duration.sum\n,,ms\n0,small,3\n1,_Z5largePf,1\n"}) {
    const Finding first = firstUnder(table);
    EXPECT_EQ(first.function, "small<float>") << table;
    EXPECT_NEAR(first.runShare.value_or(0), 0.75 * (1 - 1 / first.gain.value_or(1)), 0.005)
        << table;
  }
  EXPECT_THAT(lint("--profile times.csv").out, HasSubstr("% of the profile's time"));
}

TEST_F(KernelTimes, ABadTableIsRefusedWithItsCause) {
  for (const auto &[table, cause] : std::map<std::string, std::string>{
           {"", "has no kernel times"},
           {"Name,Total Time (ns)\nlarge,soon\n", "times.csv:2: 'soon' is not a time"}}) {
    write("times.csv", table);
    const Outcome outcome = lint("--profile times.csv");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

} // namespace
} // namespace lanelint
