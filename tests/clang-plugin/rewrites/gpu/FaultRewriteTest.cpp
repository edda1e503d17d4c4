// The fixes for races, overflow and a shared size in elements.
#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::HasSubstr;

std::string fixedCase(StringRef name) {
  return withFixes("a.cu", readFile(sourcePath(text("tests/fixtures/cases/faults/{0}.cu", name))));
}

std::string exchange(StringRef before, StringRef after = "") {
  return text(R"(__global__ void k(float *a, int n) {{
  __shared__ float s[128];
  {0}
  s[threadIdx.x] = a[threadIdx.x];
  a[threadIdx.x] = s[127 - threadIdx.x];
  {1}
}
void run(float *a, int n) {{ k<<<1, 128>>>(a, n); }
)",
              before, after);
}

TEST(FaultRewrite, AddsTheMissingBarrier) {
  EXPECT_THAT(withFixes("a.cu", exchange("")),
              HasSubstr("= a[threadIdx.x];\n  __syncthreads();\n  a["));
  EXPECT_THAT(fixedCase("race_tile_reused_next_round"),
              HasSubstr("right[k][threadIdx.x];\n    __syncthreads();\n  }"));
}

TEST(FaultRewrite, AddsNoBarrierThatAThreadMayMiss) {
  for (const std::string &source :
       {exchange("if (threadIdx.x >= n) return;"), exchange("if (threadIdx.x < n) {", "}"),
        exchange("for (int i = threadIdx.x; i < n; i += 128) {", "}"),
        exchange("int m = 2 + threadIdx.x / 64; for (int i = 0; i < m; ++i) {", "}")})
    EXPECT_THAT(fixesOf("a.cu", source), testing::IsEmpty()) << source;
}

TEST(FaultRewrite, WidensAnIndexUnlessItIsNarrowedAgain) {
  const char *source =
      "__global__ void k(float *a) {{ {0} = 0; }\nvoid run(float *a) {{ k<<<100000, 256>>>(a); }\n";
  EXPECT_THAT(withFixes("a.cu", text(source, "a[blockIdx.x * 65536 + threadIdx.x]")),
              HasSubstr("a[(long long)blockIdx.x * 65536 +"));
  EXPECT_THAT(withFixes("a.cu", text(source, "int i = blockIdx.x * 65536; a[i + threadIdx.x]")),
              testing::Not(HasSubstr("long")));
}

TEST(FaultRewrite, GivesTheSharedSizeInBytes) {
  EXPECT_THAT(fixedCase("bounds_dynamic_size_in_elements"),
              HasSubstr("<<<1, threads, threads * sizeof(float)>>>"));
}

} // namespace
} // namespace lanelint
