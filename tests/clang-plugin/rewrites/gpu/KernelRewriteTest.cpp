// The rewrites of kernels: what they write, and where they must keep still.
#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string fixed(StringRef source) { return withFixes("a.cu", source); }
std::vector<std::string> fixes(StringRef source) { return fixesOf("a.cu", source); }
std::string measured(StringRef name) {
  return readFile(sourcePath(text("tests/fixtures/cases/gpu-measured/{0}.cu", name)));
}

/// A kernel that turns a tile over, with `extra` after its barrier.
std::string tileKernel(StringRef declaration, StringRef extra = "", StringRef block = "32, 32") {
  return text(R"(__device__ void use(float *);
__global__ void flip(const float *in, float *out) {{
  {0};
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  {1}
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void run(const float *in, float *out) {{ flip<<<1, dim3({2})>>>(in, out); }
)",
              declaration, extra, block);
}

TEST(KernelRewrite, ClearsEveryMeasuredBankConflict) {
  for (const char *name : {"transpose_tiled", "transpose_16_padded_by_one", "shared_double_columns",
                           "shared_struct_of_four", "reduction_interleaved"}) {
    const Report report = analyzeText("a.cu", fixed(measured(name)));
    for (const AccessRecord &access : report.accesses)
      if (access.space == Space::Shared)
        EXPECT_EQ(access.figures.value_or(Figures{2, 1}).ratio(), 1)
            << name << ":" << access.where.line;
  }
}

TEST(KernelRewrite, PadsInTheDeclarationsOwnTerms) {
  EXPECT_THAT(fixed(tileKernel("__shared__ float tile[32][1 << 5]")),
              HasSubstr("tile[32][(1 << 5) + 1]"));
  EXPECT_THAT(fixed(tileKernel("__shared__ float tile[32][32 + 2]")),
              HasSubstr("tile[32][32 + 3]"));
  EXPECT_THAT(fixes(tileKernel("__shared__ float tile[32][32]")),
              ElementsAre("safe: pad each row by one element; recompiled: 1 wavefront, 128 more "
                          "bytes of shared memory"));
}

TEST(KernelRewrite, LeavesATileWhoseRowsAnotherBuildUses) {
  const auto usedAs = [](StringRef use) {
    return fixes(tileKernel("__shared__ float tile[32][32]",
                            text("\n#ifdef OTHER\nout[0] = {0};\n#endif\n", use)));
  };
  EXPECT_THAT(usedAs("tile[(int)in[0]][1]"), testing::Contains(StartsWith("unsafe: pad")));
  EXPECT_THAT(usedAs("sizeof tile[0]"), IsEmpty());
}

TEST(KernelRewrite, PaddingKeepsVectorsAligned) {
  EXPECT_THAT(fixed(R"(__global__ void k(const float4 *in, float4 *out) {
    __shared__ __align__(16) float tile[32][32];
    *reinterpret_cast<float4 *>(&tile[threadIdx.x][4 * threadIdx.y]) = in[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = *reinterpret_cast<float4 *>(&tile[31 - threadIdx.x][4 * threadIdx.y]);
  }
  void run(const float4 *in, float4 *out) { k<<<1, dim3(32, 8)>>>(in, out); })"),
              HasSubstr("tile[32][32 + 4]"));
}

TEST(KernelRewrite, SwizzlesWherePaddingFailsOrCostsOccupancy) {
  // Another file might launch wider blocks, unless the kernel is static.
  std::string padded = measured("transpose_16_padded_by_one");
  EXPECT_THAT(fixes(padded), ElementsAre(StartsWith("unsafe: drop the padding, and XOR the column "
                                                    "with the row, if no column reaches 16;")));
  EXPECT_THAT(fixes(padded.insert(padded.find("__global__"), "static ")),
              ElementsAre("safe: drop the padding, and XOR the column with the row; recompiled: 1 "
                          "wavefront, 64 fewer bytes of shared memory"));
  // Five blocks fit on a processor, and four would with the padding.
  EXPECT_THAT(fixed(tileKernel("__shared__ float tile[352][32]", "", "32, 4")),
              AllOf(HasSubstr("tile[352][32];"),
                    HasSubstr("tile[threadIdx.x][threadIdx.y ^ (threadIdx.x % 32)]")));
}

TEST(KernelRewrite, LeavesAnArrayWhoseLayoutTheCodeDependsOn) {
  for (const char *use :
       {"use(&tile[0][0]);", "use(tile[3]);", "out[0] = sizeof tile;",
        "out[0] = ((float *)tile)[40];", "out[threadIdx.x] += tile[0][threadIdx.x + 32];",
        "float &first = tile[0][0]; use(&first);"})
    EXPECT_THAT(fixes(tileKernel("__shared__ float tile[32][32]", use)), IsEmpty()) << use;
}

TEST(KernelRewrite, PaddingIsSafeOnlyWhereItIsKnownToFit) {
  const auto graded = [](StringRef top, StringRef declarations, StringRef bytes) {
    std::string source =
        top.str() + "\n" + tileKernel(declarations, "", "32, 32), (" + bytes.str());
    return fixes(source.insert(source.find("__global__"), "static "));
  };
  const auto safe = ElementsAre(StartsWith("safe: pad"));
  const auto doubted = ElementsAre(AllOf(StartsWith("unsafe: pad"), HasSubstr("memory to spare")));
  const StringRef beside = "extern __shared__ float more[]; more[threadIdx.x] = 0; "
                           "__shared__ float tile[32][32]";
  EXPECT_THAT(graded("", beside, "4096"), safe);
  EXPECT_THAT(graded("", beside, "45056"), Each(Not(HasSubstr("pad each"))));
  // A swizzle needs no more memory, so it takes the place of padding that may not fit.
  const auto swizzled = ElementsAre(StartsWith("safe: XOR"));
  EXPECT_THAT(graded("#ifndef MORE\n#define MORE 4096\n#endif", beside, "MORE"), swizzled);
  EXPECT_THAT(graded("#define ROWS 32", "__shared__ float tile[ROWS][32]", "0"), safe);
  EXPECT_THAT(
      graded("#ifndef ROWS\n#define ROWS 32\n#endif", "__shared__ float tile[ROWS][32]", "0"),
      doubted);
  EXPECT_THAT(
      graded("",
             "\n#ifdef LOG\n__shared__ float log[11264];\n#endif\n__shared__ float tile[32][32]",
             "0"),
      swizzled);
}

TEST(KernelRewrite, AlignsOnlyAStructThatHasOneLayout) {
  const auto forStruct = [](StringRef definition) {
    return fixes(text(R"({0}
__global__ void copy(P *out, const P *in) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}
void run(P *out, const P *in) {{ copy<<<16, 256>>>(out, in); })",
                      definition));
  };
  const auto aligned = testing::Contains(HasSubstr("align 'P'"));
  EXPECT_THAT(forStruct("struct P { float a, b, c, d; };"), aligned);
  EXPECT_THAT(forStruct("struct __align__(4) P { float a, b, c, d; };"), Not(aligned));
  EXPECT_THAT(
      forStruct("#ifdef WIDE\ntypedef long long Index;\n#else\ntypedef short Index;\n#endif\n"
                "struct P { Index a, b; };"),
      Not(aligned));
}

TEST(KernelRewrite, WithholdsAnEditInAMacro) {
  EXPECT_THAT(fixed("#define TILE __shared__ float tile[32][32]\n" + tileKernel("TILE")),
              HasSubstr("TILE __shared__ float tile[32][32]\n"));
}

TEST(KernelRewrite, WithholdsAnEditThatHurtsAnotherInstantiation) {
  EXPECT_THAT(fixes(R"(template <int N> __global__ void flip(float *data) {
    __shared__ float tile[32][N];
    tile[threadIdx.x][0] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[31 - threadIdx.x][0];
  }
  void run(float *data) { flip<32><<<1, 32>>>(data); flip<33><<<1, 32>>>(data); })"),
              IsEmpty());
}

std::string columnsKernel(StringRef extra, StringRef launch) {
  return text(R"(__global__ void twice(float *m, int n) {{
  const int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) m[row * n + column] *= 2;
  {0}
}
void run(float *m, int n) {{ {1} }
)",
              extra, launch);
}

TEST(KernelRewrite, SwapsTheAxesInTheKernelAndItsLaunches) {
  EXPECT_THAT(fixed("static " +
                    columnsKernel("", "twice<<<dim3(8, 8), dim3(32, 8)>>>(m, n); dim3 block(32, "
                                      "16); twice<<<dim3(8, 8), block>>>(m, n);")),
              AllOf(HasSubstr("row = blockIdx.x * blockDim.y + threadIdx.y, column = blockIdx.y * "
                              "blockDim.x + threadIdx.x"),
                    HasSubstr("dim3(8, 32)>>>"), HasSubstr("dim3(block.y, block.x, block.z)>>>")));
}

TEST(KernelRewrite, KeepsTheAxesWhereWarpsMatter) {
  const char *launch = "twice<<<dim3(8, 8), dim3(32, 8)>>>(m, n);";
  EXPECT_THAT(fixes(columnsKernel("m[0] = __shfl_xor_sync(~0u, m[1], 1);", launch)), IsEmpty());
  EXPECT_THAT(fixes("__device__ int lane() { return threadIdx.x; }\n" +
                    columnsKernel("m[lane()] = 0;", launch)),
              IsEmpty());
}

TEST(KernelRewrite, RenumbersTheThreadsWhereLaunchesAreOutOfSight) {
  EXPECT_THAT(fixes("void keep(void (*)(float *, int));\n" +
                    columnsKernel("", "twice<<<dim3(8, 8), dim3(32, 8)>>>(m, n); keep(twice);")),
              ElementsAre(StartsWith("safe: let the lanes of a warp run along y")));
}

std::string chunkKernel(StringRef loop) {
  return text(R"(__global__ void k(float *a, const float *b, int n) {{
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 16;
  {0}
}
void run(float *a, const float *b, int n) {{ k<<<64, 128>>>(a, b, n); }
)",
              loop);
}

TEST(KernelRewrite, InterleavesChunks) {
  EXPECT_THAT(
      fixed(chunkKernel("for (int j = 0; j < 16; ++j) if (first + j < n) a[first + j] *= 2;")),
      AllOf(HasSubstr("first = blockIdx.x * blockDim.x + threadIdx.x;"),
            HasSubstr("if (first + j * stride < n) a[first + j * stride] *= 2;")));
  const std::string walking = chunkKernel(
      "const int end = min(first + 16, n); for (int i = first; i < end; ++i) a[i] += b[i];");
  EXPECT_THAT(fixed(walking),
              HasSubstr("end = min(16 * stride, n); for (int i = first; i < end; i += stride)"));
  EXPECT_THAT(fixes(walking),
              ElementsAre(StartsWith(
                  "unsafe: let neighbouring threads take neighbouring elements, if the arrays")));
}

TEST(KernelRewrite, LeavesChunksWhoseElementsBelongTogether) {
  for (const char *loop :
       {"for (int j = 0; j < 16; ++j) a[first + j] += a[first + j - 1];",
        "for (int j = 0; j < 16; ++j) a[first + j] = j;",
        "for (int j = 0; j < 16; ++j) a[first + j] = b[first];",
        "for (int j = 0; j < 8; ++j) a[first + j] = 1;",
        "for (int j = 0; j < 16; ++j) a[first + j] = threadIdx.x;",
        "float s = 0; for (int j = 0; j < 16; ++j) a[first + j] = s += 1;",
        "const float s = b[first]; for (int j = 0; j < 16; ++j) a[first + j] = s;",
        "for (int j = 0; j < 16; ++j) { if (b[first + j] < 0) break; a[first + j] = 1; }"})
    EXPECT_THAT(fixes(chunkKernel(loop)),
                Each(testing::AnyOf(StartsWith("manual"), HasSubstr("no load waits for a store"))))
        << loop;
}

TEST(KernelRewrite, AlignsAStructThatIsCopiedWhole) {
  EXPECT_THAT(fixed(R"(struct Pixel { float r, g, b, a; };
    __global__ void k(const Pixel *in, Pixel *out) { out[threadIdx.x] = in[threadIdx.x]; }
    void run(const Pixel *in, Pixel *out) { k<<<1, 64>>>(in, out); })"),
              StartsWith("struct alignas(16) Pixel {"));
}

TEST(KernelRewrite, MendsTails) {
  const auto kernel = [](StringRef parameters, StringRef guard, StringRef grid) {
    return text(R"(__global__ void k(float *a{0}) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  {1}a[i] = 1;
}
void run(int n) {{ float *a; cudaMalloc(&a, 4 * n); k<<<{2}, 256>>>(a{3}); })",
                parameters, guard, grid, parameters.empty() ? "" : ", n");
  };
  const char *up = "(n + 255) / 256";
  EXPECT_EQ(fixed(kernel("", "", up)), kernel(", int n", "if (i >= n) return;\n  ", up));
  EXPECT_EQ(fixed(kernel(", int count", "", up)),
            kernel(", int count", "if (i >= count) return;\n  ", up));
  EXPECT_EQ(fixed(kernel(", int n", "if (i <= n) ", up)), kernel(", int n", "if (i < n) ", up));
  EXPECT_EQ(fixed(kernel(", int n", "if (i < n) ", "n / 256")),
            kernel(", int n", "if (i < n) ", up));
  EXPECT_THAT(fixes(kernel(", int n", "__syncthreads(); ", up)), IsEmpty());
}

TEST(KernelRewrite, ShowsManualCodeInTheKernelsOwnNames) {
  EXPECT_THAT(manualCode("a.cu", measured("particles_one_field")),
              AllOf(HasSubstr("float *mass;"), HasSubstr("p.mass[i]")));
}

TEST(KernelRewrite, SharesWorkAmongLanesInTheKernelsOwnNames) {
  EXPECT_THAT(fixed(measured("row_per_thread")),
              HasSubstr("s += __shfl_xor_sync(0xffffffff, s, offset);"));
  EXPECT_THAT(fixed(measured("transpose_direct")),
              HasSubstr("out[x2 * n + y2] = tile[thread % 8][thread / 8];"));
  const auto divergent = [](StringRef name) {
    return fixed(readFile(sourcePath(text("tests/fixtures/cases/gpu-divergence/{0}.cu", name))));
  };
  EXPECT_THAT(divergent("reduction_by_modulo"), HasSubstr("sum += partial[step];"));
  EXPECT_THAT(divergent("odd_even_lanes"), HasSubstr("* 2 + threadIdx.x /"));
}

std::string leaderKernel(StringRef loop) {
  return text(R"(__global__ void k(const float *in, float *out, int r) {{
  const int i = threadIdx.x;
  if (i == 0) {{
    float s = 0;
    {0}
    out[blockIdx.x] = s;
  }
}
void run(const float *in, float *out) {{ k<<<4096, 64>>>(in, out, 500); }
)",
              loop);
}

TEST(KernelRewrite, SharesALeadersLoopUnlessItHidesTheLane) {
  EXPECT_THAT(fixed(leaderKernel("for (int j = -r; j < r; ++j) s += sqrtf(in[j + r]);")),
              HasSubstr("for (int j = -r + i; j < r; j += 32)"));
  EXPECT_THAT(fixes(leaderKernel("for (int i = 0; i < r; ++i) s += sqrtf(in[i]);")), IsEmpty());
}

TEST(KernelRewrite, KeepsAnAccumulatorInARegister) {
  EXPECT_THAT(fixed(R"(__global__ void k(const float *m, float *y, int n) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < n; ++i)
    y[j] += m[i * n + j];
}
void run(const float *m, float *y) { k<<<128, 256>>>(m, y, 32768); })"),
              HasSubstr("y[j] = y_sum;"));
}

TEST(KernelRewrite, GivesLiteralsAndFunctionsTheirFloatForms) {
  EXPECT_THAT(fixed(R"(__global__ void k(float *a) {
  float x = a[threadIdx.x];
  for (int i = 0; i < 100; ++i)
    x = 0.3 * sqrt(x * 1.7) + 1e-3;
  a[threadIdx.x] = x;
})"),
              HasSubstr("x = 0.3f * sqrtf(x * 1.7f) + 1e-3f;"));
}

TEST(KernelRewrite, EnlargesTheGridOfAStridingKernel) {
  const auto launched = [](StringRef value) {
    return fixed(text(R"(__global__ void k(float *a, int n) {{
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    a[i] = {0};
}
void run(float *a) {{ k<<<16, 256>>>(a, 1 << 24); })",
                      value));
  };
  EXPECT_THAT(launched("a[i] * 3"), HasSubstr(" * 16, 256>>>"));
  EXPECT_THAT(launched("a[i] * blockIdx.x"), HasSubstr("<<<16, 256>>>"));
}

TEST(KernelRewrite, PadsAFlatTileWhoseSizeAnotherBuildChooses) {
  const std::string after = withFixes("a.cu", R"(static __global__ void k(float *a) {
  __shared__ float row[COUNT * 16];
  row[threadIdx.x * 16] = a[threadIdx.x];
  __syncthreads();
  a[threadIdx.x] = row[(255 - threadIdx.x) * 16];
}
void run(float *a) { k<<<4096, 256>>>(a); })",
                                      {"-DCOUNT=256"});
  EXPECT_THAT(after, AllOf(HasSubstr("row[padded(threadIdx.x * 16)]"), HasSubstr("* 33 / 32]")));
}

} // namespace
} // namespace lanelint
