// The labelled CUDA kernels, ported line by line to HIP and OpenCL, must be judged as they are.
#include "clang-plugin/engine/Engine.h"
#include "tests/support/Support.h"

#include <regex>

namespace lanelint {
namespace {

using llvm::StringRef;
using Replacements = std::vector<std::pair<const char *, std::string>>;

std::string replaced(std::string source, const Replacements &replacements) {
  for (const auto &[pattern, with] : replacements)
    source = std::regex_replace(source, std::regex(pattern), with);
  return source;
}

std::string toHip(const std::string &source) {
  return "#include <hip/hip_runtime.h>\n#line 1\n" +
         replaced(source, {{R"((\S+)<<<(.*sizeof.*)>>>\()", "hipLaunchKernelGGL($1, $2, 0, "},
                           {R"((\S+)<<<(.*)>>>\()", "hipLaunchKernelGGL($1, $2, 0, 0, "},
                           {R"(__shfl_down_sync\(0xffffffffu, )", "__shfl_down("}});
}

/// What only C++ or a launch can say is written into the kernel.
const Replacements kFromCxx = {{R"(template <int T>)", "#define T 16"},
                               {R"(constexpr int (\w+) = (\d+);)", "#define $1 $2"},
                               {R"(struct (\w+) \{)", "typedef struct $1 $1; struct $1 {"},
                               {R"(  float\* data;)", "  __global float* data;"},
                               {R"(  __device__ float& operator\(\)\(int r, int c\).*)",
                                "#define m(r, c) m.data[r * m.stride + c]"},
                               {R"(, int step\) \{)", ") { const int step = 1;"},
                               {R"(\b(half|dot|step|rotate|first)\b)", "$1_"}};

std::string toOpenCl(const std::string &source, const Shape &block) {
  std::string kernels = replaced(source.substr(0, source.find("void launch(")), kFromCxx);
  for (const auto [number, axis] : llvm::enumerate(StringRef("xyz")))
    for (const auto &[cuda, own] :
         Replacements{{R"(blockIdx\.{0} \* blockDim\.{0} \+ threadIdx\.{0})", "global_id"},
                      {R"(threadIdx\.{0})", "local_id"},
                      {R"(blockIdx\.{0})", "group_id"},
                      {R"(blockDim\.{0})", "local_size"},
                      {R"(gridDim\.{0})", "num_groups"}})
      kernels = replaced(kernels, {{text(cuda, axis).c_str(), text("get_{0}({1})", own, number)}});
  return replaced(
      kernels, {{R"(([(,] ?)((const |unsigned )*\w+\* \w+))", "$1__global $2"},
                {R"(\) \{\n  extern __shared__ (\w+) (\w+)\[\];)", ", __local $1 *$2) {\n"},
                {"__global__", text("__kernel __attribute__((reqd_work_group_size({0}, {1}, {2})))",
                                    block[0], block[1], block[2])},
                {"__shared__", "__local"},
                {R"(__syncthreads\(\))", "barrier(CLK_LOCAL_MEM_FENCE)"},
                {R"(__shfl_down_sync\(0xffffffffu, )", "sub_group_shuffle_down("},
                {"warpSize", "get_sub_group_size()"},
                {R"(\b(sqrt|exp)f\b)", "$1"}});
}

/// The warnings, and the figures of each line.
std::set<std::string> verdicts(const Report &report) {
  std::set<std::string> all;
  for (const Finding &finding : report.findings)
    all.insert(text("{0} {1} {2:f2}", finding.where.line, finding.rule, finding.severity));
  std::map<std::string, std::pair<Figures, double>> lines;
  for (const AccessRecord &access : report.accesses) {
    auto &[sum, requests] =
        lines[text("{0} {1} {2}", access.where.line, spaceName(access.space), opName(access.op))];
    const Figures own = access.figures.value_or(Figures());
    sum = {sum.actual + own.actual * access.requests, sum.ideal + own.ideal * access.requests};
    requests += access.requests;
  }
  for (const auto &[line, total] : lines)
    all.insert(text("{0} {1:f1} of {2:f1}", line, total.first.actual / total.second,
                    total.first.ideal / total.second));
  return all;
}

using Port = testing::TestWithParam<std::string>;
TEST_P(Port, GetsTheFindingsAndFiguresOfItsOriginal) {
  const Settings settings{.fixes = false, .gpu = "sm_90"};
  const std::string source = readFile(sourcePath(GetParam()));
  const Report cuda = analyzeText("k.cu", source, {}, settings);
  ASSERT_FALSE(cuda.accesses.empty());
  EXPECT_EQ(verdicts(analyzeText("k.hip", toHip(source), {}, settings)), verdicts(cuda));
  const std::string openCl = toOpenCl(source, cuda.kernels.at(0).block.value_or(Shape()));
  EXPECT_EQ(verdicts(analyzeText("k.cl", openCl, {}, settings)), verdicts(cuda)) << openCl;
}
INSTANTIATE_TEST_SUITE_P(Measured, Port,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/gpu-measured",
                                                       {".cu"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Branches, Port,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/gpu-divergence",
                                                       {".cu"})),
                         testName);

} // namespace
} // namespace lanelint
