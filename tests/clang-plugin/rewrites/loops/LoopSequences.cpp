// The loop generator's families for the rewrites that are steps of a sequence.
#include "tests/clang-plugin/rewrites/loops/LoopGenerator.h"

#include "core/Text.h"

namespace lanelint {

TestProgram LoopGenerator::triangularSolve() {
  needSize(0);
  bindOnce('s', "@{0|0|1}");
  const bool hasTemporary = chance(2);
  bind('t', hasTemporary ? "w" : "x[i][j]");
  const std::string start = hasTemporary ? "      float w = @{x[i][j]|x[i][j]|y[i][j]};\n" : "";
  return function(
      "  for (@I i = 0; i < @{(@I)n|9}; ++i)\n    for (@I j = @s; j < @{i|(@I)n}; ++j) {\n" +
      start +
      "      for (@I p = @!{@s|0|2}; p @!{< j|<= j|< i|< j + 1}; ++p)\n"
      "        @t -= @!{x[i][p]|x[i][p + 1]|x[i][j - p * (p < j)]|x[i][0]} * @{y|x}[p][j];\n"
      "      @!{x[i][j]|x[i][j + 1]|x[0][j]} = @t * @!{y[j][j]|x[j][j]|x[i][j + 1]|x[i][0]};\n    "
      "}\n");
}

/// Its rows are long enough for two blocks.
TestProgram LoopGenerator::columnTemporaries() {
  useInts();
  const bool outlives = breaks(3);
  if (outlives) {
    frame_.locals += "  float u = 2, w = 3;\n";
    frame_.epilogue += "  @{c[0] = u;|u = 1;\n  c[0] = u;|if (z > 0)\n    w = 1;\n  c[0] = w;}\n";
  }
  bind('d', outlives ? "    u = c[i];\n    @!{w = 0;|if (z > 0)\n      w = 0;}\n"
                     : "    @{float u = c[i], w = 0;|float u = 1;\n    float w = u + c[i];}\n");
  return function(
      "  float(*in)[3000] = (float(*)[3000])b, (*out)[3000] = (float(*)[3000])a;\n"
      "  for (int i = @{0|1|m}; i @{<|<=} n * 37; ++i) {\n@d"
      "    for (int j = 0; j < m % 4; ++j) {\n      u = 0.5f * u + in[j][i] @o w;\n"
      "      w = @!{in[j][i]|out[j][i + 1]|out[0][i + 1]};\n      out[j][i] = u;\n    }\n"
      "@{||    c[i] = u;\n|    c[i + 1] = w;\n}  }\n");
}

TestProgram LoopGenerator::threeLoops() {
  const std::string inner = header('j');
  return function(loop("    for (int p = 0; p < @{5|(int)m % 7}; ++p)\n      " + inner +
                       "\n        x[j][@!{i|i + p}] += y[p][i] * @!{c[j + p]|x[j + 1][i + "
                       "1]|x[p][i + 1]|x[j][i + 1]};\n"));
}

TestProgram LoopGenerator::accessors() {
  useInts();
  bind('e', "@{cells[r][k]|cells[r][k + skew]|cells[r + skew][k]}");
  return standalone(R"(struct Grid$ {
  float cells[90][90];
  int skew, rows;
  float &operator()(int r, int k) { return @e; }
  float get(int r, int k) const { return @!{cells[r][k]|cells[k][r]|cells[r][k + skew]|cells[r][k] + cells[r + 1][k + 1]}; }
  float *operator[](int r) { return @!{cells[r]|&cells[r][skew]|cells[r] + 1}; }
  int height() const { return rows; }
};
__attribute__((noinline)) void f$(Grid$ &g, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < @{n|g.height()}; ++j)
      @{g(j + 1, i)|g[j + 1][i]} = @{g.get(j, i)|g[j][i]|g(j, i)} * 0.5f + @!{1|g(j + 2, i + 1)|g.get(j, i + 1)|g[j + 2][i]};
}
)",
                    "static Grid$ g;\n  memcpy(g.cells, a, sizeof g.cells);\n  g.skew = m % 3, "
                    "g.rows = m;\n  f$(g, n);\n  memcpy(a, g.cells, sizeof g.cells);");
}

TestProgram LoopGenerator::appending() {
  needSize(0);
  const bool isRanged = chance(2);
  bind('h', isRanged ? "for (@{float|const float &|auto} e : in)"
                     : "for (@I i = @{0|0|2}; i @{<|<=} (@I)n; ++i)");
  bind('e', isRanged ? "e" : "in[i]");
  return standalone(R"(std::vector<@{float|double}> f$(const std::vector<float> &in, int n@U) {
  decltype(f$(in, 0)) out@!{|(3)};
@{|  out.reserve(99);
|  out.push_back(7);
}  @!{|for (int again = 0; again < 2; ++again)} @h
    out.push_back(@e * 0.3f + @!{1|out.size()});
  return out;
}
)",
                    "const auto out = f$(std::vector<float>(b, b + n + 1), n);\n  for (size_t i = "
                    "0; i < out.size(); ++i) a[i] = out[i];\n  d[0] = out.size();");
}

TestProgram LoopGenerator::tiedExtremes() {
  frame_.locals += "  int low = d[0], high = @!{low|d[1]|-1};\n@!{|  low += 9;\n}";
  return function(loop("    if (d[i] @!{<|<=} low)\n      low = d[i];\n    else if (d[@!{i|i + 1}] "
                       "> high)\n      high = d[i];\n") +
                  "  a[0] = low;\n  a[1] = high;\n");
}

TestProgram LoopGenerator::knownCallers() {
  useInts();
  return standalone(R"(static float first$[200], second$[200];
static __attribute__((noinline)) void step$(float *p, float *q, int n) {
  for (int i = 0; i < n; ++i) {
    p[i] *= 3;
    q[i] += p[i + 1];
  }
}
@!{|void (*hook$)(float *, float *, int) = step$;}
void f$(float *a, int n, int z@U) {
  memcpy(first$, a, sizeof first$);
  memcpy(second$, a + 200, sizeof second$);
  step$(first$, second$, n);
  step$(second$ + 1, @!{first$|second$|z > 0 ? first$ : second$ + 3}, n);
  memcpy(a, first$, sizeof first$);
  memcpy(a + 200, second$, sizeof second$);
}
)",
                    "f$(a, n, z);");
}

/// Sums of small whole numbers, which are exact in any order. Some are long enough for partial
/// sums.
TestProgram LoopGenerator::sumInMemory() {
  needSize(0);
  bindOnce('T', options_.keepsPromises ? "@{float|double}" : "int");
  bind('b', "@{3 * n|3 * n|n + m|200}");
  bind('f', "for (@I j = @{0|0|1|m}; j @{<|<|<=} (@I)(@b); ++j)");
  bindOnce('t', "@{sums[r]|sums[r]|w[r][249]|w[r][@!{249|5|m}]}");
  constexpr const char *kTwoSums =
      "    @f {\n      sums[r] += w[r][j] * v[j];\n      sums[@!{r + 20|r + m % 2|j % 40}] += "
      "v[j];\n    }\n";
  const std::string body = pick(
      {"    @f\n      @t @{+=|-=} w[r][j] * v[@{j|j|d[j]}];\n", kTwoSums,
       "    @t = 1;\n    @f\n      @t = @t + w[r][j];\n",
       "    @f\n      for (int p = 0; p < m % 9; ++p)\n        out[r][p] += w[r][j] * w[p][j];\n",
       "    @f {\n      @t += w[r][j];\n      v[j] = @!{w[r][j]|@t > 500};\n    }\n"});
  return standalone("__attribute__((noinline)) void f$(@T *__restrict sums@U, @T (*__restrict "
                    "w)[250], @T *__restrict v@U,\n"
                    "    @T (*__restrict out)[9]@U, int *__restrict d@U, int n, int m@U) {\n"
                    "  for (int r = 0; r < n % 13; ++r) {\n" +
                        body + "  }\n}\n",
                    "static @T sums[40], w[13][250], v[250], out[13][9];\n"
                    "  for (int i = 0; i < 3250; ++i) w[i / 250][i % 250] = d[i], v[i % 250] = "
                    "d[i] % 4, sums[i % 40] = 1, out[i % 13][i % 9] = 2;\n"
                    "  f$(sums, w, v, out, d, n, m);\n"
                    "  for (int i = 0; i < 3250; ++i)\n"
                    "    d[i] = (int)w[i / 250][i % 250] ^ (int)v[i % 250] ^ (int)sums[i % 40] ^ "
                    "(int)out[i % 13][i % 9];");
}

TestProgram LoopGenerator::librarySum() {
  needSize(0);
  bind('s', "@{std::accumulate(u.begin(), u.end(), 1.0)|std::accumulate(p, p + n, "
            "0.f)|std::accumulate(u.begin() + m % 2, u.end(), 0.0)|"
            "std::inner_product(u.begin(), u.end(), w.begin(), 0.f)|std::inner_product(p, p + n, "
            "w.begin(), 2.0)}");
  constexpr const char *kReadsRange =
      "  double total = 0;\n  for (@{float|const float &|double} e : u)\n    total += e * "
      "@{e|2};\n  return total;\n";
  constexpr const char *kWritesRange =
      "  double total = 0;\n  for (@{float|float &} e : w) {\n    total += e;\n    e = 1;\n  }\n "
      " "
      "return total + w[0];\n";
  const std::string body =
      pick({"  return @s;\n", "  const double total = 2 * @s;\n  return total;\n",
            "  return (w[0] = 5, @s);\n",
            "  if (m > 3)\n    return @s;\n  return m > 1 ? @s : 0;\n", kReadsRange, kWritesRange});
  return standalone("double f$(const std::vector<float> &u@U, std::vector<float> &w@U, const float "
                    "*p@U, int n@U, int m@U) {\n" +
                        body + "}\n",
                    "std::vector<float> u(d, d + 3 * n + 1), w(d + 7, d + 8 + 3 * n);\n  d[0] = "
                    "f$(u, w, u.data(), 3 * n, m);");
}

TestProgram LoopGenerator::shortChain() {
  useInts();
  return standalone(
      "void f$(double *__restrict u, const double *__restrict w, int n) {\n  for (int i = 2; i < "
      "n; ++i)\n"
      "    u[i] = @{u[i - 1] + w[i]|w[i] - u[i - 1]|u[i - 1] - w[i]} @{+|-} w[i + 1] + @{w[i + "
      "2]|u[i]|2};\n}\n",
      "double u[90], w[90];\n  for (int i = 0; i < 90; ++i) u[i] = d[i], w[i] = d[i + 90];\n"
      "  f$(u, w, n);\n  for (int i = 0; i < 90; ++i) d[i] = (int)u[i];");
}

} // namespace lanelint
