// The rewrites of the GPU advice. Each is offered only after it was recompiled.
#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr llvm::StringLiteral kIndex = "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n";

std::string kernel(llvm::StringRef parameters, llvm::StringRef body) {
  return text("__global__ void k({0}) {{\n{1}{2}}\n", parameters, kIndex, body);
}

/// The first fix of one rule's first finding. For one that can be applied, `code` is the fixed
/// text.
Fix fixOf(llvm::StringRef rule, const std::string &source) {
  for (const Finding &finding : analyzeText("a.cu", source, {}, anyGain()).findings)
    if (finding.rule.name() == rule) {
      Fix fix = finding.fixes.empty() ? Fix() : finding.fixes.front();
      if (!fix.edits.empty())
        fix.code = applyEdits(source, finding.where.file, fix.edits);
      return fix;
    }
  ADD_FAILURE() << "no finding of " << rule.str();
  return {};
}

TEST(AdviceRewrite, ResizesABlockOnlyWhereTheGridFollows) {
  const std::string scale = kernel("float4 *x, int n", "  if (i < n)\n    x[i] = {};\n");
  EXPECT_EQ(fixOf("simt-occupancy", scale +
                                        "void run(float4 *x, int n) {\n  const int size = 100;\n  "
                                        "k<<<(n + size - 1) / size, size>>>(x, n);\n}\n")
                .code,
            "const int size = 128;\n");
  EXPECT_THAT(fixOf("simt-occupancy",
                    scale + "void run(float4 *x, int n) { k<<<n / 100 + 1, 100>>>(x, n); }\n")
                  .code,
              HasSubstr("<<<n / 128 + 1, 128>>>"));
  EXPECT_THAT(fixOf("simt-occupancy",
                    scale + "void run(float4 *x, int n, int rows) { k<<<rows, 100>>>(x, n); }\n")
                  .code,
              IsEmpty());
}

TEST(AdviceRewrite, UnrollsOverALocalArray) {
  const Fix fix =
      fixOf("simt-local-memory",
            kernel("float *x, int n", "  float own[32];\n  for (int j = 0; j < n; ++j)\n    own[j] "
                                      "= x[j * 4096 + i];\n  x[i] = own[3] * own[20];\n"));
  EXPECT_EQ(fix.code, "#pragma unroll\nfor (int j = 0; j < 32; ++j) if (j < n)\n");
  EXPECT_EQ(fix.safety, Safety::Manual);
  EXPECT_THAT(fix.edits, IsEmpty());
  EXPECT_EQ(fix.triedEdits.size(), 3U);
}

TEST(AdviceRewrite, MovesAnArrayToSharedMemoryOnlyIfItStartsAtZero) {
  const auto starting = [](const char *values) {
    return fixOf("simt-local-memory",
                 kernel("int *x",
                        text("  int own[8] = {0};\n  ++own[x[i] & 7];\n  x[i] = own[i & 7];\n",
                             values)))
        .code;
  };
  EXPECT_THAT(starting("{0}"), AllOf(HasSubstr("__shared__ int own[8][256];"),
                                     HasSubstr("own[i & 7][threadIdx.x]")));
  EXPECT_THAT(starting("{1, 2}"), IsEmpty());
}

TEST(AdviceRewrite, ReducesByWarpOrByBlock) {
  EXPECT_THAT(fixOf("simt-atomic-contention", kernel("float *x, float *sum, int n",
                                                     "  if (i < n)\n    atomicAdd(sum, x[i]);\n"))
                  .code,
              HasSubstr("__shfl_xor_sync"));
  EXPECT_THAT(fixOf("simt-atomic-contention",
                    kernel("int *x, int *sum, int n", "  if (i < n)\n    atomicAdd(sum, x[i]);\n"))
                  .code,
              HasSubstr("atomicAdd(sum, gathered);"));
  // A thread that returns would miss the barrier.
  EXPECT_THAT(fixOf("simt-atomic-contention",
                    kernel("int *x, int *sum, int n",
                           "  if (i >= n)\n    return;\n  atomicAdd(sum, x[i]);\n"))
                  .code,
              IsEmpty());
}

TEST(AdviceRewrite, WidensAStreamAndKeepsItsTail) {
  const std::string code =
      fixOf("simt-narrow-access", kernel("const float *x, float *y, int n",
                                         "  if (i >= n)\n    return;\n  y[i] = x[i] * i;\n"))
          .code;
  EXPECT_THAT(code, AllOf(HasSubstr("if (i + 4 <= n) {"),
                          HasSubstr("yPack.v[k2] = xPack.v[k2] * (i + k2);"),
                          HasSubstr("y[i + k2] = x[i + k2] * (i + k2);"),
                          testing::Not(HasSubstr("yPack = *"))));
}

TEST(AdviceRewrite, RestrictsAndKeepsTheKernelsType) {
  const std::string source =
      kernel("float4 *x, float4 *y, int n", "  y[i] = x[i];\n  y[n + i] = x[n + i];\n");
  EXPECT_THAT(withFixes("a.cu", source), HasSubstr("k(float4 *__restrict__ x, float4 *y,"));
  EXPECT_THAT(withFixes("a.cu", "static " + source), HasSubstr("k(float4 *__restrict__ x,"));
  EXPECT_EQ(fixOf("simt-narrow-access", source).safety, Safety::Unsafe);
}

TEST(AdviceRewrite, PreparesADivisorForNestedUses) {
  EXPECT_THAT(fixOf("simt-integer-division",
                    kernel("int *x, int d", "  int s = 0;\n  for (int j = 0; j < 99; ++j)\n    s "
                                            "+= (i + j) / d % d;\n  x[i] = s;\n"))
                  .code,
              HasSubstr("s += rest(quotient((i + j)));"));
}

TEST(AdviceRewrite, OverlapsCopiesUnlessTheirSourceMovesLater) {
  const auto ending = [](const char *last) {
    return kernel(
        "const float *x, float *y, int n",
        text("  __shared__ float tile[256];\n  float s = 0;\n  for (int j = 0; j < n; ++j) {{\n    "
             "tile[threadIdx.x] = i < n ? x[j * n + i] : 0;\n    __syncthreads();\n    s += "
             "tile[255 - threadIdx.x];\n    __syncthreads();\n{0}  }\n  y[i] = s;\n",
             last));
  };
  EXPECT_THAT(fixOf("simt-blocking-copy", ending("")).code,
              AllOf(HasSubstr("float tile[2][256];"), HasSubstr("fetch(j + 1, stage ^ 1);"),
                    HasSubstr(": void(tile[stage][threadIdx.x] = 0);")));
  EXPECT_THAT(fixOf("simt-blocking-copy", ending("    x += 32;\n")).code, IsEmpty());
  EXPECT_THAT(briefs(analyzeText("a.cu", ending(""), {"--cuda-gpu-arch=sm_75"})), IsEmpty());
}

TEST(AdviceRewrite, KeepsATemplatesParameters) {
  const auto generic = [](llvm::StringRef rule, llvm::StringRef body,
                          const char *other = "double") {
    return fixOf(rule, "template <class T, int N>\n" + kernel("T *x, T *y, int n", body) +
                           text(R"(
      void run(float *f, float *g, {0} *d, {0} *e, int n) {{
        k<float, 8><<<4096, 128>>>(f, g, n);
        k<{0}, 16><<<4096, 256>>>(d, e, n);
      })",
                                other))
        .code;
  };
  EXPECT_THAT(generic("simt-local-memory",
                      "T own[N] = {};\n++own[unsigned(x[i]) % N];\ny[i] = own[i % N];\n"),
              HasSubstr("__shared__ T own[N][256];"));
  EXPECT_THAT(generic("simt-atomic-contention", "atomicAdd(&y[0], x[i]);\n"),
              HasSubstr("T sum = x[i];"));
  EXPECT_THAT(generic("simt-narrow-access", "y[i] = x[i];\n", "int"),
              HasSubstr("alignas(4 * sizeof(T)) { T v[4]; }"));
}

TEST(AdviceRewrite, IsWithheldWhereInstantiationsNeedDifferentTexts) {
  const auto dividing = [](const char *other) {
    return fixOf(
               "simt-integer-division",
               "template <class T, int N>\n" +
                   kernel(
                       "T *x, T d",
                       "T s = N;\nfor (int j = 0; j < 99; ++j)\n  s += (i + j) / d;\nx[i] = s;\n") +
                   text("template __global__ void k<int, 0>(int *, int);\n"
                        "template __global__ void k<{0}, 1>({0} *, {0});\n",
                        other))
        .code;
  };
  EXPECT_THAT(dividing("int"), HasSubstr("__umulhi"));
  EXPECT_THAT(dividing("long"), IsEmpty());
}

std::string widened(llvm::StringRef body, llvm::StringRef launch) {
  return fixOf("simt-narrow-access",
               kernel("short *x, short *y, short *z, int n", body) +
                   text("void run(short *a, short *b, short *c, int n) {{ k{0}; }\n", launch))
      .code;
}

TEST(AdviceRewrite, WidensWithoutAGuardOnlyIfTheGridDivides) {
  EXPECT_THAT(widened("y[i] = x[i];\n", "<<<20000, 256>>>(a, b, c, n)"), HasSubstr("20000 / 8,"));
  EXPECT_THAT(widened("y[i] = x[i];\n", "<<<20001, 256>>>(a, b, c, n)"), IsEmpty());
  EXPECT_THAT(widened("y[i] = x[i];\n", "<<<n, 256>>>(a, b, c, n)"), IsEmpty());
}

TEST(AdviceRewrite, WidensOnlyWorkThatAnotherThreadCouldDo) {
  constexpr llvm::StringLiteral kApart = "<<<4096, 256>>>(a, b, c, n)";
  constexpr llvm::StringLiteral kTwoSteps = "y[i] = 1;\nz[i] = x[i];\n";
  EXPECT_THAT(widened(kTwoSteps, kApart), HasSubstr("xPack"));
  EXPECT_THAT(widened(kTwoSteps, "<<<4096, 256>>>(a, a, c, n)"), IsEmpty());
  for (const char *body : {"y[i] = x[i] + threadIdx.x;\n", "y[i] = x[i] * z[blockIdx.x];\n",
                           "y[i] = n > 0 ? x[i] : z[i];\n", "n += x[i];\ny[i] = n;\n",
                           "y[i] = x[i];\nz[i] = *(y + i);\n"})
    EXPECT_THAT(widened(body, kApart), IsEmpty()) << body;
}

TEST(AdviceRewrite, UnrollsOnlyALoopThatEndsWithinTheArray) {
  for (const char *loop :
       {"for (int j = 0; j < n; ++j)\n  if (j < 20) own[j] = x[j]; else ++x[i];\n",
        "int j;\nfor (j = 0; j < n; ++j)\n  own[j] = x[j];\nx[0] = j;\n",
        "if (i)\nfor (int j = 0; j < n; ++j)\n  own[j] = x[j];\nelse ++x[i];\n"})
    EXPECT_THAT(fixOf("simt-local-memory",
                      kernel("float *x, int n",
                             text("float own[32] = {{};\n{0}x[i] = own[3] * own[19];\n", loop)))
                    .code,
                HasSubstr("__shared__"))
        << loop;
}

TEST(AdviceRewrite, AFixSuitsEveryLaunch) {
  const auto launched = [](llvm::StringRef rule, llvm::StringRef body, const char *one,
                           const char *other) {
    return fixOf(rule, kernel("float *x", body) +
                           text("void run(float *x, dim3 any) {{ k<<<999, {0}>>>(x); k<<<999, "
                                "{1}>>>(x); }\n",
                                one, other))
        .code;
  };
  constexpr llvm::StringLiteral kCounts =
      "int own[8] = {};\n++own[int(x[i]) & 7];\nx[i] = own[i & 7];\n";
  EXPECT_THAT(launched("simt-local-memory", kCounts, "64", "512"), HasSubstr("own[8][512]"));
  EXPECT_THAT(launched("simt-local-memory", kCounts, "256", "any"), IsEmpty());
  constexpr llvm::StringLiteral kRows = "atomicAdd(&x[threadIdx.y], 1.0f * i);\n";
  EXPECT_THAT(launched("simt-atomic-contention", kRows, "dim3(32, 8)", "dim3(64, 4)"),
              HasSubstr("__shfl_xor_sync"));
  EXPECT_THAT(launched("simt-atomic-contention", kRows, "dim3(32, 8)", "dim3(8, 32)"),
              AllOf(HasSubstr("__all_sync"), HasSubstr("threadIdx.y) * blockDim.x")));
}

TEST(AdviceRewrite, MakesATableStatic) {
  EXPECT_THAT(fixOf("simt-local-memory",
                    kernel("int *x", "int primes[10] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29};\nx[i] "
                                     "= primes[x[i] % 10];\n"))
                  .code,
              testing::StartsWith("static const int primes[10]"));
}

TEST(AdviceRewrite, OverlapsNoCopyOfWhatTheLoopWrites) {
  const auto writing = [](const char *target, const char *second) {
    return fixOf("simt-blocking-copy",
                 kernel("float *x, float *y, int n",
                        text("__shared__ float tile[256];\nfor (int j = 0; j < n; ++j) {{\n"
                             "tile[threadIdx.x] = x[j * 256 + i];\n__syncthreads();\n"
                             "{0}[j * 256 + 256 + i] = tile[255 - threadIdx.x];\n"
                             "__syncthreads();\n}\n",
                             target)) +
                     text("void run(float *a, float *b, int n) {{ k<<<1, 256>>>(a, {0}, n); }\n",
                          second))
        .code;
  };
  EXPECT_THAT(writing("y", "b"), HasSubstr("__pipeline_memcpy_async"));
  EXPECT_THAT(writing("x", "b"), IsEmpty());
  EXPECT_THAT(writing("y", "a + 32"), IsEmpty());
}

class PreparedDivisor : public Sandbox {};

TEST_F(PreparedDivisor, IsExactToTheEndsOfEachType) {
  std::string program = R"(#include <initializer_list>
    #include <limits>
    int __clz(unsigned x) { return __builtin_clzg(x, 32); }
    int __clzll(unsigned long long x) { return __builtin_clzg(x, 64); }
    unsigned __umulhi(unsigned a, unsigned b) { return 1ull * a * b >> 32; }
    unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
      return (unsigned __int128)a * b >> 64;
    }
    int main() {)";
  for (const char *type : {"int", "unsigned", "long long", "unsigned long long"}) {
    const Fix fix = fixOf(
        "simt-integer-division",
        kernel(text("{0} *x, {0} d", type),
               "auto s = x[i];\nfor (int j = 0; j < 99; ++j)\n  s += (s ^ j) % d;\nx[i] = s;\n"));
    ASSERT_FALSE(fix.triedEdits.empty()) << type;
    program += text(R"({{
      using T = {0};
      constexpr T top = std::numeric_limits<T>::max(), bottom = std::numeric_limits<T>::min();
      for (T d : {{T(1), T(2), T(7), T(65536), top / 3, top / 2 + 1, top / 2 + 2, top - 1, top}) {{
        {1}
        for (T x : {{T(0), T(1), T(-1), T(-100), d - 1, d, top / 2, top - 1, top, bottom})
          if (quotient(x) != x / d || rest(x) != x % d)
            return 1;
      }})",
                    type, fix.triedEdits.front().text);
  }
  write("exact.cpp", program + "}");
  const Outcome ran = shell("clang++-22 -O1 exact.cpp -o exact && ./exact");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST(Pictures, ShowARequestBeforeAndAfterItsFix) {
  const Report report = analyzeText("a.cu", readFile(sourcePath("examples/transpose.cu")));
  const Finding &finding = report.findings.at(0);
  const Picture before = finding.picture.value_or(Picture());
  const Picture after = finding.fixes.at(0).picture.value_or(Picture());
  EXPECT_EQ(std::pair(before.actual, after.actual), std::pair(32U, 1U));
  EXPECT_EQ(before.lanes.at(1) - before.lanes.at(0), 128);
  EXPECT_EQ(after.lanes.at(1) - after.lanes.at(0), 132);
}

TEST(Pictures, ShowABranchBeforeAndAfterItsFix) {
  const Report report = analyzeText(
      "a.cu", kernel("float *x", "  if (i % 2 == 0)\n    x[i] = powf(sinf(x[i]), 3.5f);\n  else\n  "
                                 "  x[i] = powf(cosf(x[i]), 2.5f);\n"));
  const Finding &finding = report.findings.at(0);
  EXPECT_THAT(llvm::ArrayRef(finding.picture.value_or(Picture()).lanes).take_front(4).vec(),
              testing::ElementsAre(0, 1, 0, 1));
  EXPECT_EQ(finding.fixes.at(0).picture.value_or(Picture()).actual, 1U);
}

} // namespace
} // namespace lanelint
