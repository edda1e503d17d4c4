// What is learnt about launches from host code.
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr llvm::StringLiteral kKernel =
    "#include <algorithm>\n#include <cassert>\n"
    "__global__ void k(float *p, int step) { p[(threadIdx.y * 1024 + threadIdx.x) * step] = 0; }\n";

/// For each launch: the block, with "?" if it was guessed.
std::vector<std::string> blocks(llvm::StringRef host) {
  std::vector<std::string> shapes;
  for (const KernelRecord &kernel : analyzeText("a.cu", (kKernel + host).str()).kernels) {
    const bool guessed = kernel.blockIsGuessed;
    shapes.push_back(shapeName(kernel.block.value_or(Shape())) + (guessed ? "?" : ""));
  }
  return shapes;
}

double sectors(llvm::StringRef host) {
  return analyzeText("a.cu", (kKernel + host).str())
      .accesses.at(0)
      .figures.value_or(Figures())
      .actual;
}

TEST(Launch, OneThatAnIfConstexprDiscardsIsNoGap) {
  const Report report =
      analyzeText("a.cu", "template <int N> __global__ void k(int *p) { p[threadIdx.x] = N; }\n"
                          "constexpr int kCase = 1;\n"
                          "void f(int *p) {\n"
                          "  if constexpr (kCase == 1) k<1><<<1, 256>>>(p);\n"
                          "  else k<2><<<1, 256>>>(p);\n"
                          "}\n");
  EXPECT_EQ(report.files.at(0).status, FileStatus::Analyzed);
  ASSERT_EQ(report.launches.size(), 2U);
  EXPECT_TRUE(report.launches[1].analyzed);
}

TEST(Launch, FollowsVariablesAndTheirChanges) {
  EXPECT_THAT(blocks("void f(float *p) { dim3 b; b.x = 8; b.y = b.x / 2; k<<<1, b>>>(p, 1); "
                     "b = dim3(64); k<<<1, b>>>(p, 1); }"),
              ElementsAre("8x4", "64"));
  EXPECT_THAT(blocks("const dim3 kBlock{16, 2}; void f(float *p) { k<<<1, kBlock>>>(p, 1); }"),
              ElementsAre("16x2"));
  EXPECT_THAT(blocks("void f(float *p, int n) { k<<<1, std::min(n, 128)>>>(p, 1); }"),
              ElementsAre("128"));
}

TEST(Launch, FollowsValuesDownThroughFunctionsTemplatesAndLambdas) {
  EXPECT_THAT(blocks("void g(float *p, const dim3 &b) { k<<<1, b>>>(p, 1); } "
                     "template <int N> void h(float *p, int y) { g(p, dim3(N, y)); } "
                     "void f(float *p) { auto go = [&](int y) { h<4>(p, y + 1); }; go(8); }"),
              ElementsAre("4x9"));
  EXPECT_THAT(blocks("struct Job { int threads; explicit Job(int t) : threads(2 * t) {} "
                     "void run(float *p) const { k<<<1, threads>>>(p, 1); } }; "
                     "void f(float *p) { Job(48).run(p); }"),
              ElementsAre("96"));
}

TEST(Launch, FollowsKernelsThroughWrappers) {
  EXPECT_EQ(
      sectors("template <class K, class... A> void go(K kernel, int t, A &&...a) "
              "{ kernel<<<1, t>>>(std::forward<A>(a)...); } void f(float *p) { go(k, 32, p, 2); }"),
      8);
  EXPECT_EQ(sectors("void f(float *p) { int step = 3; void *a[] = {&p, &step}; "
                    "cudaLaunchKernel((void *)k, dim3(1), dim3(32), a, 0, 0); }"),
            12);
  EXPECT_EQ(sectors("void f(float *p) { cudaLaunchConfig_t c = {}; c.gridDim = 1; c.blockDim = 32; "
                    "cudaLaunchKernelEx(&c, k, p, 4); }"),
            16);
}

TEST(Launch, LearnsFromTheConditionsAroundIt) {
  EXPECT_THAT(blocks("void f(float *p, int t) { switch (t) { case 64: k<<<1, t>>>(p, 1); break; "
                     "case 96: k<<<1, t>>>(p, 1); } if (t == 160) k<<<1, t>>>(p, 1); }"),
              ElementsAre("64", "96", "160"));
  EXPECT_EQ(sectors("void f(float *p, int s) { assert(s == 2); k<<<1, 32>>>(p, s); }"), 8);
  EXPECT_EQ(sectors("void f(float *p, int s) { if (s > 1) return; k<<<1, 32>>>(p, s); }"), 4);
}

TEST(Launch, KeepsAPointersOffset) {
  EXPECT_EQ(sectors("void f(float *p) { k<<<1, 32>>>(p + 1, 1); }"), 5);
  EXPECT_EQ(sectors("void f(float *p) { k<<<1, 32>>>(&p[8], 1); }"), 4);
}

TEST(Launch, ForgetsWhatMayHaveChanged) {
  EXPECT_THAT(
      blocks("void tune(int *); void f(float *p) { int t = 64; tune(&t); k<<<1, t>>>(p, 1); }"),
      ElementsAre("256?"));
  EXPECT_THAT(blocks("void f(float *p) { for (int t = 32; t < 512; t *= 2) k<<<1, t>>>(p, 1); }"),
              ElementsAre("256?"));
}

TEST(Launch, TakesTheSettingOnlyWhereThereIsNone) {
  const Settings settings{.block = Shape{4, 8, 1}};
  EXPECT_EQ(analyzeText("a.cu", kKernel, {}, settings).kernels.at(0).block, Shape({4, 8, 1}));
  EXPECT_EQ(analyzeText("a.cu", (kKernel + "void f(float *p) { k<<<1, 64>>>(p, 1); }").str(), {},
                        settings)
                .kernels.at(0)
                .block,
            Shape({64, 1, 1}));
}

TEST(Launch, IsInferredFromTheKernel) {
  const auto block = [](llvm::StringRef kernel) {
    const KernelRecord record = analyzeText("a.cu", kernel).kernels.at(0);
    EXPECT_THAT(record.assumptions, testing::Contains(HasSubstr("no launch is in sight")));
    return shapeName(record.block.value_or(Shape()));
  };
  EXPECT_EQ(block("__global__ void __launch_bounds__(128) k(int *p) { p[threadIdx.x] = 0; }"),
            "128");
  EXPECT_EQ(
      block(
          "__global__ void k(int *p) { __shared__ int t[16][16]; t[threadIdx.y][threadIdx.x] = 1; "
          "__syncthreads(); p[0] = t[threadIdx.x][threadIdx.y]; }"),
      "16x16");
  EXPECT_EQ(block("__global__ void k(int *p) { p[(blockIdx.y * 4 + threadIdx.y) * 999 + "
                  "(blockIdx.x * 8 + threadIdx.x)] = 0; }"),
            "8x4");
}

} // namespace
} // namespace lanelint
