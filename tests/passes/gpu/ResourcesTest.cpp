// Occupancy, the roofline, and the figures that come from the assembler.
#include "clang-plugin/compile/toolchain/Assembler.h"
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Occupancy.h"
#include "tests/support/Support.h"

#include <llvm/Support/FileSystem.h>

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// bench/gpu/occupancy.cpp wrote the table.
TEST(Occupancy, EqualsTheToolkitsCalculator) {
  const auto rows = readTable("tests/fixtures/occupancy.tsv");
  ASSERT_EQ(rows.size(), 2500U);
  for (const auto &row : rows) {
    const auto number = [&](const char *name) {
      return static_cast<unsigned>(std::stoi(row.at(name)));
    };
    const Target &target = llvm::cantFail(findTarget(row.at("gpu")));
    const BlockNeeds needs{number("threads"), number("registers"), number("shared"),
                           number("barriers")};
    EXPECT_EQ(occupancyOf(needs, target).blocks, number("blocks")) << testing::PrintToString(row);
  }
}

TEST(Occupancy, NamesTheMostOfEachResourceThatFits) {
  const Target &target = llvm::cantFail(findTarget("sm_86"));
  for (unsigned blocks = 3; blocks <= 12; ++blocks) {
    const std::uint64_t bytes = sharedBytesFitting(blocks, target);
    EXPECT_GE(occupancyOf({128, 0, bytes}, target).blocks, blocks);
    EXPECT_LT(occupancyOf({128, 0, bytes + 1}, target).blocks, blocks);
    const unsigned registers = registersFitting(blocks, 128, target);
    EXPECT_GE(occupancyOf({128, registers}, target).blocks, blocks);
    EXPECT_THAT(occupancyOf({128, registers + 1}, target).limits, ElementsAre(Limit::Registers));
  }
}

TEST(Resources, AreABoundWithoutTheAssembler) {
  const Report report = analyzeText("a.cu", R"(
    extern __shared__ float pool[];
    __global__ void k(float *x) { __shared__ float own[256]; x[0] = pool[0] + own[threadIdx.x]; own[0] = 1; }
    void run(float *x, int bytes) {
      k<<<9, 256, 56000>>>(x);
      k<<<9, 256, bytes>>>(x);
      cudaLaunchKernel((void *)k, 9, 128, (void **)&x, 100000, 0);
    })");
  std::vector<std::string> rows;
  for (const KernelRecord &kernel : report.kernels) {
    const Resources &used = kernel.resources;
    EXPECT_TRUE(used.isBound());
    EXPECT_EQ(used.registers, std::nullopt);
    rows.push_back(text("{0} {1} {2}", used.dynamicSharedBytes.value_or(0),
                        used.occupancy.value_or(0), llvm::join(used.limits, ",")));
  }
  EXPECT_THAT(
      rows, ElementsAre("100000 0.12 shared memory", "0 1.00 threads", "56000 0.50 shared memory"));
}

Intensity intensityOf(llvm::StringRef body, llvm::StringRef shape = "4096, 256") {
  const Report report = analyzeText(
      "a.cu", text("__global__ void k(const float *a, const float *b, float *c, int n) {{\n"
                   "int i = blockIdx.x * blockDim.x + threadIdx.x;\n{0}\n}\nvoid run(float *a, "
                   "float *b, float *c) {{ k<<<{1}>>>(a, b, c, 1024); }",
                   body, shape));
  return report.kernels.empty() ? Intensity() : report.kernels.front().intensity;
}

TEST(Roofline, CountsOperationsForEachByte) {
  const Intensity axpy = intensityOf("c[i] = 2 * a[i] + b[i];");
  EXPECT_NEAR(axpy.requested.value_or(0), 2.0 / 12, 1e-6);
  EXPECT_EQ(axpy.side, Roofline::Memory);
  const Intensity iterated =
      intensityOf("float x = a[i]; for (int k = 0; k < n; ++k) x = x * x + 1; c[i] = x;");
  EXPECT_NEAR(iterated.requested.value_or(0), 2048.0 / 8, 3);
  EXPECT_EQ(iterated.side, Roofline::Compute);
  const Intensity product = intensityOf("float s = 0; for (int k = 0; k < n; ++k) s += a[i / n * n "
                                        "+ k] * b[k * n + i % n]; c[i] = s;");
  EXPECT_NEAR(product.requested.value_or(0), 0.4, 0.01);
  EXPECT_EQ(product.side, Roofline::Either);
}

TEST(Roofline, CountsPackedArithmetic) {
  const Intensity halves = intensityOf(R"(unsigned x = a[i];
    for (int k = 0; k < 64; ++k) asm("{fma.rn.f16x2 %0,%0,%0,%0;}" : "+r"(x));
    ((unsigned *)c)[i] = x;)");
  EXPECT_NEAR(halves.requested.value_or(0), 64 * 4 / 8.0, 0.5);
  EXPECT_EQ(halves.side, Roofline::Memory);
  EXPECT_THAT(halves.reason, testing::EndsWith("is at 40"));
}

TEST(Roofline, DoesNotTakeAnUnknownGridForASmallOne) {
  const Report report = analyzeText("a.cu", R"(
    __global__ void product(const float *a, const float *b, float *c, int n) {
      int y = blockIdx.y * 16 + threadIdx.y, x = blockIdx.x * 16 + threadIdx.x;
      float s = 0;
      for (int k = 0; k < n; ++k) s += a[y * n + k] * b[k * n + x];
      c[y * n + x] = s;
    }
    __global__ void columns(const float *a, float *c, int n) {
      int x = blockIdx.x * blockDim.x + threadIdx.x;
      float s = 0;
      for (int k = 0; k < n; ++k) s += a[k * n + x];
      if (x < n) c[x] = s;
    }
    void run(float *a, float *b, float *c, int n, dim3 grid) { product<<<grid, dim3(16, 16)>>>(a, b, c, n); })");
  EXPECT_EQ(report.kernels.at(0).intensity.side, Roofline::Either);
  EXPECT_THAT(report.kernels.at(0).intensity.reason, HasSubstr("the grid is taken to be 64x64"));
  EXPECT_EQ(report.kernels.at(1).intensity.side, Roofline::Memory);
}

TEST(Resources, EachLambdaHasItsRow) {
  const Report report = analyzeText("a.cu", R"(
    template <class F> __global__ void each(F f) { f(threadIdx.x); }
    void run(float *x) {
      each<<<9, 256>>>([=] __device__(int i) { x[i] = 1; });
      each<<<9, 256>>>([=] __device__(int i) { x[i] *= 2; });
    })");
  EXPECT_THAT(report.kernels,
              ElementsAre(testing::Field(&KernelRecord::name, "each<(lambda)>"),
                          testing::Field(&KernelRecord::name, "each<(lambda)> #2")));
}

TEST(Roofline, SaysWhyThereIsNoSide) {
  const Intensity escaping = intensityOf("float x = a[i]; while (x < 4) x = x * x + 1; c[i] = x;");
  EXPECT_EQ(escaping.side, Roofline::Unknown);
  EXPECT_EQ(escaping.reason, "a trip count is not known");
  EXPECT_EQ(intensityOf("c[i] = a[(int)b[i]];").reason, "an address is not known");
}

TEST(Assembler, TellsAKernelFromItsCallees) {
  const auto kernels =
      parseAssemblies("ptxas info    : Compiling entry function '_Z1kPf' for 'sm_90'\n"
                      "ptxas info    : Function properties for _Z1kPf\n"
                      "    96 bytes stack frame, 164 bytes spill stores, 180 bytes spill loads\n"
                      "ptxas info    : Used 64 registers, used 2 barriers, 96 bytes cumulative "
                      "stack size, 4096 bytes smem\n"
                      "ptxas info    : Function properties for _Z6calleev\n"
                      "    8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads\n");
  ASSERT_EQ(kernels.size(), 1U);
  const auto &[registers, spills, local, shared, barriers] = kernels.at("_Z1kPf");
  EXPECT_THAT((std::array{registers, spills, local, shared, barriers}),
              ElementsAre(64, 164, 96, 4096, 2));
}

TEST(Settings, AskForRegistersOnlyWhereARuleIsSingledOut) {
  for (const auto &[glob, asks] : {std::pair{"simt-occupancy", true},
                                   {"*local*", true},
                                   {"simt-*", false},
                                   {"*", false},
                                   {"simt-bank-conflict", false}}) {
    Settings settings;
    llvm::cantFail(settings.select({glob}));
    EXPECT_EQ(settings.registers, asks) << glob;
  }
}

class WithToolkit : public Sandbox {
protected:
  void SetUp() override {
    if (!llvm::sys::fs::can_execute(findToolkit("", "") + "/bin/ptxas"))
      GTEST_SKIP() << "no CUDA toolkit is installed";
    write("k.cu", R"(
      namespace {
      __global__ void __launch_bounds__(256, BLOCKS) stir(float *x, int steps) {
        float v[VALUES];
        _Pragma("unroll") for (int k = 0; k < VALUES; ++k) v[k] = x[k * 256 + threadIdx.x];
        for (int step = 0; step < steps; ++step)
          _Pragma("unroll") for (int k = 0; k < VALUES; ++k) v[k] = v[k] * x[step] + v[(k + 7) % VALUES];
        _Pragma("unroll") for (int k = 0; k < VALUES; ++k) x[k * 256 + threadIdx.x] = sinf(0) + v[k];
      }
      }
      void run(float *x, int steps) { stir<<<4096, 256>>>(x, VALUES > 128 ? 1 : steps); })");
  }

  [[nodiscard]] Report report(llvm::StringRef rest) const {
    return shell(text("lanelint report --no-cache --notes --format=json {0}", rest)).report();
  }
};

TEST_F(WithToolkit, RegistersAreThoseOfNvcc) {
  const Outcome own =
      shell(text("{0}/bin/nvcc -arch=sm_80 -DBLOCKS=1 -DVALUES=100 -Xptxas -v -cubin k.cu",
                 findToolkit("", "")));
  const Report found = report("k.cu -- -arch=sm_80 -DBLOCKS=1 -DVALUES=100");
  ASSERT_EQ(found.kernels.size(), 1U);
  const Resources &used = found.kernels.front().resources;
  EXPECT_THAT(own.err, HasSubstr(text("Used {0} registers", used.registers.value_or(0))));
  EXPECT_EQ(used.source, "ptxas, on nvcc's code");
  EXPECT_THAT(used.limits, ElementsAre("registers"));
  EXPECT_FALSE(used.isBound());
  const Resources debug =
      report("k.cu -- -G -arch=sm_80 -DBLOCKS=1 -DVALUES=100").kernels.at(0).resources;
  EXPECT_EQ(debug.source, "ptxas, on nvcc's code without -G");
  EXPECT_EQ(debug.registers, used.registers);
  EXPECT_EQ(
      report("--registers=never k.cu -- -DBLOCKS=1 -DVALUES=100").kernels.at(0).resources.registers,
      std::nullopt);
}

TEST_F(WithToolkit, ATrialCountsItsOwnSharedMemory) {
  EXPECT_THAT(report(sourcePath("examples/transpose.cu")).findings.at(0).fixes.at(0).result,
              HasSubstr("128 more bytes of shared memory"));
}

TEST_F(WithToolkit, ACapThatSpillsIsReportedAndNeverAdvised) {
  const Report capped = report("--select simt-local-memory k.cu -- -DBLOCKS=4 -DVALUES=100");
  ASSERT_THAT(briefs(capped), ElementsAre("3 warning simt-local-memory"));
  EXPECT_EQ(capped.findings.front().fixes.at(0).code, "__launch_bounds__(256, 1)\n");
  const Report crowded = report("--select simt-occupancy k.cu -- -DBLOCKS=1 -DVALUES=180");
  ASSERT_THAT(briefs(crowded), ElementsAre("11 note simt-occupancy"));
  EXPECT_THAT(crowded.findings.front().notes().back(), HasSubstr("a cap there spills"));
  EXPECT_THAT(crowded.findings.front().fixes, testing::IsEmpty());
}

TEST_F(WithToolkit, ADatabaseGetsNothingOfItsOwnRun) {
  write("kit/include/cuda_runtime.h", "");
  write("kit/bin/ptxas", "#!/bin/sh\ntouch ran\n");
  write(
      "compile_commands.json",
      text(
          R"x([{{"directory": "{0}", "file": "k.cu", "arguments": ["nvcc", "-DBLOCKS=1", "-DVALUES=8", "-DSTAMP=$(touch ran)", "k.cu"]}])x",
          path("")));
  ASSERT_EQ(shell("chmod +x kit/bin/ptxas; cp kit/bin/ptxas kit/bin/nvcc").status, 0);
  const Resources used = report("-p .").kernels.at(0).resources;
  EXPECT_THAT(used.source,
              testing::StartsWith("estimated by ptxas on Clang's code, because nvcc would hand"));
  EXPECT_GT(used.registers.value_or(0), 8U);
  ASSERT_EQ(
      shell(text("rm -r kit/include; ln -s {0}/include kit/include", findToolkit("", ""))).status,
      0);
  EXPECT_TRUE(report(text("k.cu -- -DBLOCKS=1 -DVALUES=8 --cuda-path={0}", path("kit")))
                  .kernels.at(0)
                  .resources.registers);
  EXPECT_FALSE(llvm::sys::fs::exists(path("ran")));
}

} // namespace
} // namespace lanelint
