// How files of HIP, OpenCL and Ascend C are found, read and fixed, and what the hosts make of them.
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "tests/clang-plugin/rewrites/Fixing.h"
#include "tests/support/HostSupport.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::string fixture(StringRef name) {
  return readFile(sourcePath(text("tests/fixtures/{0}", name)));
}

std::string manualFix(StringRef name, StringRef source) {
  return analyzeText(name, source, {}, {}).findings.at(0).fixes.at(0).code;
}

TEST(DialectFixes, AnAscendTileOf32FloatsIsPaddedTo34) {
  const std::string after = withFixes("a.asc", fixture("dialects/simt.asc"));
  EXPECT_THAT(after, HasSubstr("__ubuf__ float tile[32][32 + 2];"));
}

TEST(DialectFixes, SpeakTheDialect) {
  const std::string rows =
      "void sums({0}const float *m, {0}float *out, int n) {{\n  int row = {1};\n"
      "  float s = 0;\n  for (int c = 0; c < n; ++c)\n    s += m[row * n + c];\n"
      "  out[row] = s;\n}\n";
  const std::string cuda =
      "__global__ " + text(rows.c_str(), "", "blockIdx.x * blockDim.x + threadIdx.x");
  EXPECT_THAT(manualFix("a.hip", "#include <hip/hip_runtime.h>\n" + cuda),
              HasSubstr("__shfl_xor(s, offset)"));
  EXPECT_THAT(manualFix("a.asc", cuda), HasSubstr("asc_shfl_xor(s, offset)"));
  // OpenCL has no shuffle that every device takes.
  EXPECT_THAT(fixesOf("a.cl", "kernel " + text(rows.c_str(), "global ", "get_global_id(0)")),
              testing::Each(Not(HasSubstr("warp"))));
  EXPECT_THAT(withFixes("a.cl", "kernel __attribute__((reqd_work_group_size(32, 8, 1)))\n"
                                "void turn(global const float *in, global float *out, int n) {\n"
                                "  int x = get_global_id(0), y = get_global_id(1);\n"
                                "  out[x * n + y] = in[y * n + x];\n}\n"),
              AllOf(HasSubstr("__local float tile[8]"), HasSubstr("barrier(CLK_LOCAL_MEM_FENCE);"),
                    HasSubstr("get_group_id(0) * 32")));
}

TEST(DialectFixes, MindTheCodeForAnotherGpu) {
  const auto beside = [](llvm::StringRef statement) {
    std::string source = kTileKernel.str();
    source.insert(source.find("  __syncthreads"),
                  text("#ifdef __gfx90a__\n{0}\n#endif\n", statement));
    return fixesOf("a.cu", source);
  };
  EXPECT_THAT(beside("((float *)tile)[40] = 0;"), testing::IsEmpty());
  EXPECT_THAT(beside("tile[1][8] = 0;"), ElementsAre(testing::StartsWith("unsafe: pad each row")));
  EXPECT_THAT(beside("data[0] = 0;"), ElementsAre(testing::StartsWith("safe: pad each row")));
}

TEST(DialectFixes, FoldOnlyABlockOfOneRow) {
  const std::string source =
      "kernel __attribute__((reqd_work_group_size({0}, 1))) void k(global float *a) {{\n"
      "  local float s[256];\n  int t = {1};\n  s[t] = a[t];\n  barrier(CLK_LOCAL_MEM_FENCE);\n  "
      "for (int d = 1; d < 256; d *= 2) "
      "{{\n"
      "    if (t % (2 * d) == 0)\n      s[t] += s[t + d];\n    barrier(CLK_LOCAL_MEM_FENCE);\n  "
      "}\n  a[t] = s[0];\n}\n";
  const auto folds = testing::Contains(HasSubstr("fold the upper half"));
  EXPECT_THAT(fixesOf("a.cl", text(source.c_str(), "256, 1", "get_local_id(0)")), folds);
  EXPECT_THAT(
      fixesOf("a.cl", text(source.c_str(), "16, 16", "get_local_id(0) + 16 * get_local_id(1)")),
      Not(folds));
}

TEST(DialectFixes, ReachALaunchInHipsMacro) {
  const std::string after = withFixes(
      "a.hip",
      "#include <hip/hip_runtime.h>\n"
      "static __global__ void clear(float *out) {\n  out[threadIdx.x * 1024 + threadIdx.y] = "
      "0;\n}\n"
      "void run(float *out) { hipLaunchKernelGGL(clear, dim3(1), dim3(8, 64), 0, 0, out); }\n");
  EXPECT_THAT(after,
              AllOf(HasSubstr("threadIdx.y * 1024 + threadIdx.x"), HasSubstr("dim3(64, 8)")));
}

class Dialects : public Sandbox {
protected:
  Dialects() {
    write("k.hip", fixture("hosts/transpose.hip"));
    write("k.cl", fixture("hosts/transpose.cl"));
  }

  [[nodiscard]] Outcome lint(StringRef rest) const {
    return shell(text("lanelint --no-cache --cuda-path=none --rocm-path=none {0}", rest));
  }
  [[nodiscard]] Report report(StringRef rest) const {
    return lint(text("report --format=json {0}", rest)).report();
  }
};

TEST_F(Dialects, AFolderGivesEachItsOwnGpuAndPassesOverNamesakes) {
  write("k.asc", fixture("dialects/simt.asc"));
  write("key.asc", "-----BEGIN PGP SIGNATURE-----\n");
  write("list.cl", "(defun twice (x) (* 2 x))\n");
  const Report found = report(".");
  std::map<std::string, std::string> gpus;
  for (const KernelRecord &kernel : found.kernels)
    gpus[kernel.where.file] = kernel.gpu;
  EXPECT_EQ(gpus, (decltype(gpus){{"k.asc", "ascend950"}, {"k.cl", "sm_90"}, {"k.hip", "gfx942"}}));
  EXPECT_EQ(found.files.size(), 3U);
}

TEST_F(Dialects, HipccMakesHipOfCxx) {
  write("k.cpp", fixture("hosts/transpose.hip"));
  EXPECT_EQ(report("k.cpp").kernels.at(0).gpu, "gfx942");
  write(
      "compile_commands.json",
      databaseOf(path(""),
                 {{"k.cpp",
                   "/no/rocm/bin/hipcc -fgpu-rdc --offload-arch=gfx1100 --amdgpu-target=gfx90a"}}));
  EXPECT_THAT(report("-p .").findings.at(0).gpus, ElementsAre("gfx1100", "gfx90a"));
}

TEST_F(Dialects, RocmsOwnHeadersGiveTheSameFindings) {
  const std::string rocm = findRocm("");
  if (rocm.empty())
    GTEST_SKIP() << "ROCm is not installed";
  write("m.hip", fixture("dialects/memory.hip"));
  const Report own = report(text("--rocm-path={0} k.hip m.hip", rocm));
  EXPECT_THAT(own.notices, testing::IsEmpty());
  EXPECT_EQ(briefs(own), briefs(report("k.hip m.hip")));
}

TEST_F(Dialects, AMissingLibraryIsOnlyNamedUnlessAKernelNeedsIt) {
  write("a.hip", "#include <absent/blas.h>\nstatic blas_handle handle;\nvoid start(blas_handle h) "
                 "{ blas_init(h); }\n" +
                     fixture("hosts/transpose.hip"));
  const Report found = report("a.hip");
  EXPECT_THAT(found.notices, testing::Contains(HasSubstr("'absent/blas.h'")));
  EXPECT_THAT(briefs(found), ElementsAre("11 warning simt-bank-conflict"));
  write("b.hip", "#include <absent/blas.h>\n__global__ void k(float *a) { a[0] = kBlasUnit; }\n");
  const Outcome failed = lint("b.hip");
  EXPECT_EQ(failed.status, 2);
  EXPECT_THAT(failed.err, HasSubstr("'absent/blas.h' file not found"));
}

TEST_F(Dialects, OpenClTakesItsShapeFromTheKernelThenFromTheOption) {
  write("free.cl",
        "kernel void k(global float *a) { a[get_local_id(1) * 1024 + get_local_id(0)] = 0; }\n");
  EXPECT_EQ(report("--block=8,8 k.cl").kernels.at(0).block, (Shape{32, 32, 1}));
  EXPECT_EQ(lint("--block=32,8 free.cl").status, 0);
  EXPECT_EQ(lint("--block=2,64 free.cl").status, 1);
  EXPECT_THAT(report("--block=2048 free.cl").files.at(0).reason, HasSubstr("too large for sm_90"));
}

TEST_F(Dialects, OpenClSaysWhatItsProgramMustDefine) {
  write("a.cl", "kernel void k(global float *a) { int pipe = SIZE; a[pipe] = 0; }\n");
  const Outcome failed = lint("a.cl");
  EXPECT_EQ(failed.status, 2);
  EXPECT_THAT(lint("a.cl -- -cl-std=CL1.2").err, HasSubstr("-D NAME=VALUE"));
  EXPECT_EQ(lint("a.cl -- -DSIZE=4 -cl-mad-enable").status, 0);
}

TEST_F(Dialects, AnErrorInAscendsSimtCodeIsNeverExcused) {
  for (const char *source :
       {"__simt_vf__ inline void f(__gm__ float *a) { a[0] = unheard(); }\n",
        "constexpr int kPitch = UNHEARD;\n__global__ void f(float *a) { a[kPitch] = 0; }\n",
        "__simt_vf__ inline void f(Unheard *a) {}\n",
        "__aicore__ inline float g() { return unheard(); }\n__global__ void f(float *a) { *a = "
        "g(); }\n"}) {
    write("a.asc", source);
    EXPECT_EQ(lint("a.asc").status, 2) << source;
  }
  write("a.asc", "__global__ __vector__ void f(GM_ADDR a) { unheard(a); }\n");
  EXPECT_THAT(briefs(report("a.asc")), ElementsAre("1 warning simd-not-analyzed"));
}

TEST_F(Dialects, AnAscendKernelOfThreadsAloneHasAscendsLimits) {
  const char *source = "extern __ubuf__ float room[];\n"
                       "__global__ void k(float *a) {{ a[threadIdx.x] = room[threadIdx.x]; }\n"
                       "void run(float *a) {{ k<<<1, 1024, {0} << 10>>>(a); }\n";
  write("a.asc", text(source, 216));
  EXPECT_EQ(lint("a.asc").status, 0);
  write("a.asc", text(source, 217));
  EXPECT_THAT(briefs(report("a.asc")), Contains("3 error simt-launch-limit"));
}

TEST_F(Dialects, AscendsOperationsWithRepeatsAreUnderstood) {
  write("a.asc", "#include <kernel_operator.h>\n"
                 "using namespace AscendC;\n"
                 "__global__ __vector__ void k(GM_ADDR data) {\n"
                 "  GlobalTensor<float> all;\n"
                 "  all.SetGlobalBuffer((__gm__ float *)data);\n"
                 "  LocalTensor<float> tile = LocalMemAllocator<>().Alloc<float>(256);\n"
                 "  uint64_t mask[2] = {1, 0};\n"
                 "  Add(tile, tile, tile, mask, 4, {1, 1, 1, 8, 8, 8});\n"
                 "  Duplicate(tile, 0.0f, 64, 4, UnaryRepeatParams(1, 1, 8, 8));\n"
                 "  DataCopyPad<float>(all, tile[1], {1, 64, 0, 0, 0});\n"
                 "  Mul(tile, tile, tile[4], 64);\n"
                 "  Muls(tile, tile[8], tile[4], 64);\n"
                 "}\n");
  EXPECT_THAT(briefs(report("a.asc")), ElementsAre("10 warning simd-misaligned-access",
                                                   "11 warning simd-misaligned-access"));
}

TEST_F(Dialects, AnAscendTemplateThatIsNotUnderstoodIsNotTakenForAnotherFiles) {
  write("a.asc",
        "#include <kernel_operator.h>\n"
        "template <int N> __global__ __vector__ void k() { AscendC::Unheard list(N); list.f(); }\n"
        "void run() { k<1><<<64, 0>>>(); }\n");
  EXPECT_THAT(lint("a.asc").out,
              AllOf(HasSubstr("not-analyzed"), testing::Not(HasSubstr("another file"))));
}

TEST_F(Dialects, AnAscendFaultIsAnErrorOnlyWithoutAGuess) {
  const std::string source = "#include <c_api/asc_simd.h>\n"
                             "__global__ __vector__ void k(__gm__ float *a, int n) {{\n"
                             "  __ubuf__ float tile[1 << 15];\n"
                             "  asc_copy_gm2ub(tile, a + block_idx * (n / 8), n / 8 * 4);\n"
                             "}\nvoid run(float *a, int n) {{ k<<<8, 0>>>(a, {0}); }\n";
  for (const auto &[size, expected] :
       std::map<std::string, Arguments>{{"1024", {}},
                                        {"1027", {"4 error simd-missing-tail"}},
                                        {"1032", {"4 error simd-misaligned-access"}},
                                        {"n", {"4 warning simd-missing-tail"}},
                                        {"n * 64", {}}}) {
    write("a.asc", text(source.c_str(), size));
    EXPECT_EQ(briefs(report("a.asc")), expected) << size;
  }
}

TEST_F(Dialects, AscendsFindingsReachClangTidyAndTheEditorWithoutErrors) {
  const std::string source = "#include <kernel_operator.h>\n"
                             "__global__ __aicore__ void k(GM_ADDR a) {\n"
                             "  extern __ubuf__ float tile[];\n"
                             "  asc_copy_gm2ub(tile + 1, a, 64);\n"
                             "}\n" +
                             fixture("dialects/simt.asc");
  write("k.asc", source);
  write("compile_commands.json", databaseOf(path(""), {{"k.asc", "bisheng --npu-arch=dav-3510"}}));
  ASSERT_EQ(shell("lanelint clang-db -p . -o own").status, 0);
  const Outcome tidy = shell(text("{0} -checks='-*,lanelint-*' -p own k.asc", tidyCommand()));
  EXPECT_EQ(tidy.status, 0) << tidy.out;
  EXPECT_THAT(tidy.out, AllOf(HasSubstr("[lanelint-simd-misaligned-access]"),
                              HasSubstr("[lanelint-simt-bank-conflict]")));

  const Arguments expected{"4 lanelint-simd-misaligned-access", "14 lanelint-simt-bank-conflict",
                           "23 lanelint-simt-uncoalesced-access",
                           "33 lanelint-simt-uncoalesced-access"};
  Editor editor;
  editor.type(path("k.asc"), source);
  ASSERT_EQ(editor.settle(path("k.asc"), expected), expected);
  const auto conflict = llvm::find_if(editor.diagnostics(path("k.asc")), [](const auto &each) {
    return each.getAsObject()->getString("code") == "lanelint-simt-bank-conflict";
  });
  EXPECT_THAT(editor.quickFixes(path("k.asc"), *conflict).at(0).second,
              AllOf(HasSubstr("__ubuf__ float tile[32][32 + 2]"), HasSubstr("__aicore__")));
}

TEST_F(Dialects, AnAscendLaunchSurvivesAnUnknownArgumentOrIsMissed) {
  const std::string source =
      "__simt_vf__ inline void f(__gm__ float *a, int n) {{ a[threadIdx.x] = n; }\n"
      "__global__ __vector__ void k(__gm__ float *a) {{ asc_vf_call<f>({0}); }\n";
  write("a.asc", text(source.c_str(), "dim3(1024), a, unheard()"));
  EXPECT_EQ(report("a.asc").kernels.at(0).block, (Shape{1024, 1, 1}));
  write("a.asc", text(source.c_str(), "Unheard{1024}, a, 1"));
  EXPECT_EQ(report("a.asc").files.at(0).status, FileStatus::Partial);
}

TEST_F(Dialects, ThePassPluginReadsHipAndOpenClForEachKindOfGpu) {
  for (const std::string &flags :
       Arguments{"k.hip --cuda-device-only " + hipStandInFlags(), "k.cl --target=spir64",
                 "k.cl --target=spir", "k.cl --target=nvptx64-nvidia-nvcl",
                 "k.cl --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib"}) {
    const Outcome outcome =
        shell(text("clang-22 -O2 -S -emit-llvm -o out.ll -Rpass=lanelint -fpass-plugin='{0}' {1}",
                   builtPath("lib/lanelint-passes.so"), flags));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("32-way bank conflict reading 'tile'")) << flags;
  }
}

TEST_F(Dialects, ClangTidyReadsThemThroughATranslatedDatabase) {
  write("compile_commands.json",
        databaseOf(path(""), {{"k.hip", "hipcc --offload-arch=gfx90a --offload-arch=gfx1201"},
                              {"k.cl", "clang"}}));
  ASSERT_EQ(shell("lanelint clang-db --rocm-path=none -p . -o own").status, 0);
  const auto tidy = [&](StringRef file) {
    return shell(text("{0} -checks='-*,lanelint-*' -p own {1}", tidyCommand(), file)).out;
  };
  EXPECT_THAT(tidy("k.hip"), HasSubstr("it holds on gfx90a and gfx1201"));
  EXPECT_THAT(tidy("k.cl"), HasSubstr("lanelint-simt-bank-conflict"));
}

} // namespace
} // namespace lanelint
