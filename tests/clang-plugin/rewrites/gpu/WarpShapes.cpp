// The kernel generator's families for the rewrites that share work among lanes or change the grid.
#include "tests/clang-plugin/rewrites/gpu/KernelGenerator.h"

namespace lanelint {

TestProgram KernelGenerator::warpProgram(unsigned number) {
  startProgram(number);
  bind('A', "a, b, c, d, n");
  bind('P', "float *a, const float *b, float *c, int *d, int n");
  using G = KernelGenerator;
  return (this->*pick<TestProgram (G::*)()>({&G::rows, &G::rows, &G::rows, &G::rows, &G::blockSum,
                                             &G::blockSum, &G::counters, &G::residues, &G::flatTile,
                                             &G::transpose, &G::stream}))();
}

TestProgram KernelGenerator::rows() {
  bindOnce('L', "@{n|n|8|32|n - 33}");
  bind('f', "for (int k = @{0|0|0|1}; k @{<|<|<=} @L; ++k)");
  bind('e', "row * 96 + k");
  constexpr const char *kLeaves = "    @f {\n      @!{|if (d[@e] == 7) break;|if (d[@e] == 7) k += "
                                  "2;}\n      s += d[@e];\n    }\n";
  constexpr const char *kRepeats =
      "    for (int pass = 0; pass < 2; ++pass) {\n      a[row * 96 + 3] += 1;\n"
      "      @f {\n        a[@e] = d[@e] + (a[@e] > 4);\n      }\n    }\n";
  std::string body;
  for (int loops = between(1, 2); loops > 0; --loops)
    body +=
        pick(
            {"    @f\n      s += d[@e];\n",
             "    @f {\n      s @!{+=|= 2 * (s > 9) +} d[@e];\n      a[@e] = @!{d[@e]|s};\n    }\n",
             "    @f\n      c[@!{row|row * 2 + k % 2}] += d[@e];\n",
             "    @f\n      if (d[@e] > top)\n        top = d[@e]@!{| + 1};\n",
             "    @f\n      a[@e] = @!{a[@e]|a[@e + 1]|a[row * 96]} + s;\n", kLeaves, kRepeats}) +
        pick({"", "", "    s += a[row * 96 + 5] > 9;\n", "    a[row * 96 + 2] = s;\n",
              "    atomicAdd(&d[9000], top);\n"});
  return assemble(
      "rows", {},
      "  const int row = blockIdx.x * @{blockDim.x|32} + threadIdx.x;\n  if (row < @{45|n - 1}) {\n"
      "    float s = @{0|0|3};\n    int top = 0;\n" +
          body + "    c[@!{row|row|threadIdx.x + 32 * blockIdx.x} + 200] = s + top;\n  }\n",
      "  for (int i = 0; i < 128; ++i)\n    c[i] = 1;\n  @{kernel$<<<2, 32>>>(@A);|const dim3 "
      "grid(2);\n  kernel$<<<grid, 32>>>(@A);|kernel$<<<(n "
      "+ 31) / 32, 32>>>(@A);}\n");
}

TestProgram KernelGenerator::blockSum() {
  bindOnce('B', "@{64|128|16}");
  const std::string sum =
      pick({"  for (int w = 1; w < @{@B|blockDim.x}; w *= 2) {\n    if (t % (@!{2|4} * w) == 0)\n  "
            "    part[t] += part[t + w];\n    __syncthreads();\n  }\n",
            "  for (int w = 1; w < @B; w *= 2) {\n    const int at = 2 * w * t;\n    if (at < "
            "@!{@B|@B / 2})\n      part[at] @!{+=|-=} part[at + w];\n    __syncthreads();\n  }\n",
            "  if (t == 0) {\n    float all = @{0|2};\n    for (int k = 0; k < @B; ++k)\n      all "
            "+= part[k] @!{* 2|+ t|+ (all > 50)};\n    part[0] = all;\n  }\n  __syncthreads();\n"});
  return assemble("block sum", {},
                  "  __shared__ float part[@B];\n  const int t = threadIdx.x;\n  part[t] = "
                  "d[blockIdx.x * @B + t];\n  __syncthreads();\n" +
                      sum + "  a[blockIdx.x * @B + t] = part[@!{0|t|8}];\n",
                  "  kernel$<<<2, @B>>>(@A);\n");
}

TestProgram KernelGenerator::counters() {
  return assemble(
      "counters", {}, R"(  const int i = blockIdx.x * blockDim.x + threadIdx.x;
@{||  if (i >= n + 40)
    return;
}  @{||if (d[i] > 3) |for (int k = 0; k < d[i] % 3 + 1; ++k) }atomicAdd(&c[@!{9000|9000 + d[i] / 31|9000 + i / 40}], (float)d[i]);
)",
      "  c[9000] = c[9001] = c[9002] = c[9003] = 0;\n  kernel$<<<2, @{64|48}>>>(@A);\n");
}

TestProgram KernelGenerator::residues() {
  return assemble("residues", {"__device__ inline int lane$() { return threadIdx.x; }\n"},
                  R"(  const int t = threadIdx.x, i = blockIdx.x * 128 + t;
  float p = b[i], q = 1;
  if (@{t % 2|t & 1|i % 4 == 0}) {
    for (int k = 0; k < 200; ++k)
      p = p * 0.5f + q;
  } else {
    for (int k = 0; k < 200; ++k)
      q = q * 0.25f - p;
  }
  a[i] = p + q + @!{t|lane$()};
)",
                  "  kernel$<<<2, 128>>>(@A);\n");
}

TestProgram KernelGenerator::flatTile() {
  bindOnce('S', "@{4|8|16}");
  return assemble("flat tile", {}, R"(  __shared__ float row[64 * @S + @{0|1|8}];
  const int t = threadIdx.x;
  row[t * @S] = d[t];
  __syncthreads();
  a[t] = row[(t + @{1|3|d[0]}) % 64 * @S] + @!{0|(&row[0])[@S]|sizeof row};
)",
                  "  kernel$<<<1, 64>>>(@A);\n");
}

TestProgram KernelGenerator::transpose() {
  return assemble("transpose", {}, R"(  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int at = @!{x * 96 + y|x * 96 + y + threadIdx.x / 64|x * 96 + y + d[0]};
  @{|if (x < n && y < n - 3)|if (x < d[y])}
    @{a[at] = b[y * 96 + x] * 2|a[y * 96 + x] = b[at] + x|a[at] += b[y * 96 + x]};
)",
                  "  kernel$<<<dim3(2, 3), dim3(@{32, 8|16, 16|32, 32})>>>(@A);\n");
}

TestProgram KernelGenerator::stream() {
  return assemble("stream", {}, R"(  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < 8000; i += gridDim.x * blockDim.x)
    a[i] = b[i] * 3 + @!{a[i]|first|blockIdx.x};
)",
                  "  kernel$<<<2, 64>>>(@A);\n");
}

} // namespace lanelint
