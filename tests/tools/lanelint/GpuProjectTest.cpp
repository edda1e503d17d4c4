// GPU projects as people have them: missing headers, launches in other files, library functors and
// kernels in strings.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr llvm::StringLiteral kStrided =
    "__global__ void k(float *a) { a[(blockIdx.x * 256 + threadIdx.x) * 64] = 0; }";
constexpr llvm::StringLiteral kWarning = " warning simt-uncoalesced-access";

class GpuProject : public Sandbox {
protected:
  [[nodiscard]] Outcome lint(StringRef arguments, StringRef toolkit = "none") const {
    return shell(text("VIRTUAL_ENV={0} lanelint --no-cache --format=json --cuda-path={1} {2}",
                      path("venv"), toolkit, arguments));
  }
  [[nodiscard]] std::vector<std::string> found(StringRef arguments) const {
    return briefs(lint(arguments).report());
  }
  [[nodiscard]] std::string advice(StringRef file) const {
    return lint(file, findToolkit("", "")).report().findings.at(0).notes().back();
  }
};

TEST_F(GpuProject, TorchsDispatchInstantiatesKernelsWithoutTorch) {
  write("op.cu", R"(#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
template <class T> __global__ void k(torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> m) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < m.size(1)) m[blockIdx.y][i] += 1;
  if (i < m.size(0)) m[i][blockIdx.y] += 1;
}
torch::Tensor op(torch::Tensor x) {
  auto out = torch::zeros({x.size(0), x.size(1)}, x.options().dtype(torch::kFloat32));
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "op", ([&] {
    k<scalar_t><<<dim3((x.size(1) + 127) / 128, x.size(0)), 128, 0, at::cuda::getCurrentCUDAStream()>>>(
        out.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>());
  }));
  return out;
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("op", &op, "text"); }
)");
  const Report report = lint("report op.cu").report();
  ASSERT_THAT(briefs(report), ElementsAre("6" + kWarning.str()));
  EXPECT_THAT(report.findings[0].message, HasSubstr("'m'"));
  EXPECT_THAT(report.findings[0].assumptions, Contains("'m.strides_[1]' is taken to be 1"));
  EXPECT_THAT(report.notices, Contains(HasSubstr("'torch/extension.h'")));
  ASSERT_EQ(report.kernels.size(), 3U);
  EXPECT_EQ(report.kernels[0].block, (Shape{128, 1, 1}));
}

TEST_F(GpuProject, AnInstalledTorchIsFoundWithoutRunningPython) {
  write("venv/lib/python3.12/site-packages/torch/include/ATen/ATen.h",
        "constexpr int kFromTorch = 64;\n");
  write("venv/include/python3.12/Python.h", "");
  write(
      "a.cu",
      "#include <ATen/ATen.h>\n__global__ void k(float *a) { a[threadIdx.x * kFromTorch] = 0; }\n");
  const Report report = lint("a.cu").report();
  EXPECT_THAT(briefs(report), ElementsAre("2" + kWarning.str()));
  EXPECT_THAT(report.notices, Contains(HasSubstr("site-packages/torch/include")));
}

TEST_F(GpuProject, AHeaderIsTakenFromTheOnePlaceThatHasIt) {
  write("src/a.cu",
        "#include <lib/step.h>\n__global__ void k(float *a) { a[threadIdx.x * kStep] = 0; }\n");
  write("third_party/x/lib/step.h", "constexpr int kStep = 64;\n");
  EXPECT_THAT(found("src/a.cu"), ElementsAre("2" + kWarning.str()));
  write("other/lib/step.h", "constexpr int kStep = 1;\n");
  EXPECT_EQ(lint("src/a.cu").status, 2);
}

TEST_F(GpuProject, AMissingHeaderCostsOnlyWhatNeedsIt) {
  write("a.cu",
        text("#include <absent.h>\n{0}\n\n\n\n__global__ void needs(Absent *a) {{ a->x = 1; }\n",
             kStrided));
  EXPECT_THAT(found("a.cu"), ElementsAre("2" + kWarning.str(), "6 warning simt-not-analyzed"));
  write("b.cu", text("#include <absent.h>\n{0}\nvoid run() {{ k<<<absent(), 256>>>(unheard); }\n",
                     kStrided));
  EXPECT_THAT(found("b.cu"), ElementsAre("2" + kWarning.str(), "3 warning simt-not-analyzed"));
}

TEST_F(GpuProject, GlmHasAStandIn) {
  write("a.cu", R"(#include <glm/glm.hpp>
__global__ void k(const glm::vec3 *in, float *out) {
  const glm::mat3 m = glm::transpose(glm::mat3(1, 2, 3, 4, 5, 6, 7, 8, 9)) * glm::mat3(2.0f);
  out[threadIdx.x] = glm::length(m * in[threadIdx.x * 32] + 1.0f);
}
)");
  EXPECT_THAT(found("a.cu"), ElementsAre("4" + kWarning.str()));
}

TEST_F(GpuProject, ALaunchInAnotherFileCountsInShardsToo) {
  write("kernel.cu",
        "__global__ void fill(float *a) {\n  a[blockIdx.x * 96 + threadIdx.x] = 1;\n}\n");
  write("main.cu", R"(__global__ void fill(float *a);
float *ones(int n) {
  float *a;
  cudaMalloc(&a, n * sizeof(float));
  fill<<<(n + 95) / 96, 96>>>(a);
  return a;
}
)");
  EXPECT_THAT(found("main.cu"), ElementsAre("5 warning simt-not-analyzed"));
  EXPECT_THAT(found("."), ElementsAre("2 error simt-missing-tail"));
  EXPECT_THAT(found(". --shard 1/2"), ElementsAre("2 error simt-missing-tail"));
  EXPECT_THAT(found(". --shard 2/2"), IsEmpty());
  const std::string cached = "lanelint --cache-dir .cache --cuda-path=none .";
  ASSERT_EQ(shell(cached).status, 1);
  ASSERT_EQ(shell("sed -i 's/n . sizeof/(n + 95) * sizeof/' main.cu").status, 0);
  EXPECT_EQ(shell(cached).status, 0);
}

TEST_F(GpuProject, PythonsKernelsHaveTheLinesOfTheirFile) {
  write("plain.py", "print('__global__ is only mentioned')\n");
  const std::string program = text(R"(import cupy  # it's "quoted"
a = cupy.RawKernel(r"""
{0}
""", "k")
b = cupy.RawKernel(("extern \"C\" __global__ void k(float *a) {{\n"
                    "  a[threadIdx.x * 64] = 0;\n}"), "k")
c = cupy.RawKernel('{0}' % size, "k")
d = cupy.RawKernel(f'{0}', "k")
)",
                                   kStrided);
  for (const std::string &saved :
       {program, "\xEF\xBB\xBF" + llvm::join(llvm::split(program, '\n'), "\r\n")}) {
    write("a.py", saved);
    const Report report = lint(".").report();
    EXPECT_EQ(report.files.size(), 1U);
    EXPECT_THAT(briefs(report),
                ElementsAre("3" + kWarning.str(), "6" + kWarning.str(),
                            "7 warning simt-not-analyzed", "8 warning simt-not-analyzed"));
  }
  EXPECT_THAT(lint("plain.py").err, HasSubstr("has no kernel"));
}

TEST_F(GpuProject, NvrtcsKernelsAndStandardInputAreRead) {
  write("a.cpp", text("void nvrtcCreateProgram(const char *);\nvoid load() {{ "
                      "nvrtcCreateProgram(R\"x(\n{0}\n)x\"); }\n",
                      kStrided));
  EXPECT_THAT(found("a.cpp"), ElementsAre("3" + kWarning.str()));
  write("text", kStrided);
  EXPECT_THAT(found("- < text"), ElementsAre("1" + kWarning.str()));
  EXPECT_THAT(lint("--fix - < text").err, HasSubstr("standard input"));
}

TEST_F(GpuProject, AdviceFitsTheLibrary) {
  if (findToolkit("", "").empty())
    GTEST_SKIP() << "no CUDA toolkit";
  write("thrust.cu", R"(#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
void clear(float *a, int rows) {
  thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), rows, [=] __device__(int r) {
    for (int c = 0; c < 1024; ++c) a[r * 1024 + c] = 0;
  });
}
)");
  EXPECT_THAT(advice("thrust.cu"),
              AllOf(HasSubstr("neighbouring items"), Not(HasSubstr("threadIdx"))));
  write("cub.cu", R"(#include <cub/block/block_store.cuh>
__global__ void k(float *out) {
  float v[16] = {};
  cub::BlockStore<float, 128, 16>().Store(out + blockIdx.x * 2048, v);
}
void run(float *out) { k<<<8192, 128>>>(out); }
)");
  EXPECT_THAT(advice("cub.cu"), HasSubstr("BLOCK_STORE_WARP_TRANSPOSE"));
}

TEST_F(GpuProject, KokkossRangeRunsAlongY) {
  write("lib/Kokkos_Core.hpp", R"(namespace Kokkos {
struct RangePolicy { int m_begin, m_end; };
template <class F, class P> __global__ void start(F m_functor, P policy) {
  const int i = policy.m_begin + blockIdx.x * blockDim.y + threadIdx.y;
  if (i < policy.m_end) m_functor(i);
}
template <class F> void parallel_for(int n, F f) { start<<<n, dim3(1, 128)>>>(f, RangePolicy{0, n}); }
}
)");
  write("a.cu", "#include <Kokkos_Core.hpp>\nvoid clear(float *a, int n) {\n"
                "  Kokkos::parallel_for(n, [=] __device__(int i) { a[i * 64] = 0; });\n"
                "  Kokkos::parallel_for(n, [=] __device__(int i) { a[i] = 0; });\n}\n");
  const Report report = lint("a.cu -- -Ilib").report();
  ASSERT_THAT(briefs(report), ElementsAre("3" + kWarning.str()));
  EXPECT_THAT(report.findings[0].notes().back(), HasSubstr("LayoutLeft"));
}

TEST_F(GpuProject, ALongNameIsFolded) {
  const std::string source = text(
      "template <class T> struct Wrap {{};\ntemplate <class T> {0}\n"
      "using Deep = "
      "Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<Wrap<int>>>>>>>>>>>>>>;\n"
      "template __global__ void k<Deep>(float *);\n",
      kStrided);
  EXPECT_THAT(analyzeText("a.cu", source).findings.at(0).evidence,
              Contains(HasSubstr("in 'k<Wrap<...>>'")));
}

} // namespace
} // namespace lanelint
