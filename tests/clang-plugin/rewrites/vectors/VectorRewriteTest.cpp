// The rewrites of code with intrinsics, and of arrays of structs. What is mended is run.
#include "tests/clang-plugin/rewrites/Fixing.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const Arguments kSse{"-march=x86-64"};

std::string sseFunction(StringRef name, StringRef body) {
  return text("float {0}(float *a, const float *b, int n) {{\n  __m128 sum = _mm_setzero_ps();\n  "
              "{1}\n  return sum[0] + sum[1] + sum[2] + sum[3];\n}\n",
              name, body);
}

constexpr llvm::StringLiteral kHeader = R"(#include <xmmintrin.h>
static inline __m128 get(const float *p) { return _mm_loadu_ps(p); }
)";

using VectorRewrite = Sandbox;

TEST_F(VectorRewrite, MendedTailsAgreeWithAScalarLoop) {
#ifndef __x86_64__
  GTEST_SKIP() << "the loops are written for x86";
#endif
  const std::vector<StringRef> adding{
      R"(for (int i = 0; i < n; i += 4) _mm_storeu_ps(a + i, _mm_add_ps(get(a + i), get(b +
         i)));)",
      R"(for (int i = 0; i <= n - 4; i += 4) _mm_storeu_ps(&a[i], _mm_add_ps(get(&a[i]),
         get(&b[i])));)",
      R"(int i = 0; for (; i + 8 <= n; i += 8) { _mm_storeu_ps(a + i, _mm_add_ps(get(a + i),
         get(b + i))); _mm_storeu_ps(a + i + 4, _mm_add_ps(get(a + i + 4), get(b + i + 4))); })",
      R"(for (int v = 0; v < n / 4; ++v) { float *p = a + 4 * v; _mm_storeu_ps(p,
         _mm_add_ps(get(p), get(b + v * 4))); })",
      R"(for (int v = 0; v < (n + 3) / 4; ++v) _mm_storeu_ps(a + 4 * v, _mm_add_ps(get(a + 4 *
         v), get(b + 4 * v)));)",
      R"(for (; n > 0; n -= 4, a += 4, b += 4) _mm_storeu_ps(a, _mm_add_ps(get(a), get(b)));)",
      R"(while (n >= 4) { _mm_storeu_ps(a, _mm_add_ps(get(a), get(b))); a += 4; b += 4; n -= 4;
         })",
      R"(int i = 0; for (; i < n; i += 4) _mm_storeu_ps(a + i, _mm_add_ps(get(a + i), get(b +
         i))); for (; i < n; ++i) a[i] += b[i];)",
      R"(const int vectors = n / 4; for (int v = 0; v < vectors; ++v) _mm_storeu_ps(a + 4 * v,
         _mm_add_ps(get(a + 4 * v), get(b + 4 * v))); for (int i = vectors; i < n; ++i) a[i] +=
         b[i];)"};
  std::string source =
      kHeader.str() + sseFunction("dot", "for (int i = 0; i < n; i += 4) sum = _mm_add_ps(sum, "
                                         "_mm_mul_ps(get(a + i), get(b + i)));");
  std::string names;
  for (const auto [index, body] : llvm::enumerate(adding)) {
    source += sseFunction(text("add{0}", index), body);
    names += text("add{0}, ", index);
  }
  write("a.cpp", withFixes("a.cpp", source, kSse) + text(R"(#include <cstdio>
    int main() {{
      float (*const all[])(float *, const float *, int) = {{{0}};
      for (int n = 0; n < 20; ++n)
        for (auto &add : all) {{
          float a[32], b[32], product = 0;
          for (int i = 0; i < 32; ++i) a[i] = i, b[i] = 100, product += i < n ? 100 * i : 0;
          if (dot(a, b, n) != product) std::printf("dot at %d\n", n);
          add(a, b, n);
          for (int i = 0; i < 32; ++i)
            if (a[i] != i + (i < n ? 100 : 0)) return std::printf("add%d at %d\n", int(&add - all), n);
        }
      std::printf("right");
    })",
                                                         names));
  const Outcome outcome = shell("clang++-22 -O1 a.cpp -o a && ./a");
  EXPECT_EQ(outcome.out, "right") << outcome.err << readFile(path("a.cpp"));
}

TEST_F(VectorRewrite, PaddingNeverReachesAnAccumulator) {
#ifndef __x86_64__
  GTEST_SKIP() << "the loops are written for x86";
#endif
  // With a[i] = 6 and b[i] = 2. Zeros in the padding would add 1, NaN or 3, or be the least.
  const std::vector<std::pair<StringRef, StringRef>> cases{
      {"for (int i = 0; i < n; i += 4) sum = _mm_add_ps(sum, _mm_add_ps(get(b + i), "
       "_mm_set1_ps(1)));",
       "3 * n"},
      {"for (int i = 0; i < n; i += 4) sum = _mm_add_ps(sum, _mm_div_ps(get(a + i), get(b + i)));",
       "3 * n"},
      {"for (int i = 0; i + 8 <= n; i += 8) { sum += get(b + i) + 3; sum += get(b + i + 4) + 3; }",
       "5 * n"},
      {"sum = _mm_set1_ps(2); for (int i = 0; i < n; i += 4) sum = _mm_min_ps(sum, get(a + i));",
       "8"},
      {"__m128i count = _mm_setzero_si128(); for (int i = 0; i < n; i += 4) count = "
       "_mm_add_epi32(count, _mm_cvtps_epi32(_mm_add_ps(get(b + i), _mm_set1_ps(1)))); sum = "
       "_mm_cvtepi32_ps(count);",
       "3 * n"}};
  std::string source = "#include <emmintrin.h>\n" + kHeader.str();
  std::string checks;
  for (const auto [index, each] : llvm::enumerate(cases)) {
    source += sseFunction(text("f{0}", index), each.first);
    checks +=
        text("if (f{0}(a, b, n) != {1}) std::printf(\"f{0} at %d\\n\", n);\n", index, each.second);
  }
  const std::string fixed = withFixes("a.cpp", source, kSse);
  EXPECT_EQ(StringRef(fixed).count("const int rest"), cases.size()) << fixed;
  write("a.cpp", fixed + text(R"(#include <cstdio>
    int main() {{
      float a[32], b[32];
      for (int i = 0; i < 32; ++i) a[i] = 6, b[i] = 2;
      for (int n = 0; n < 20; ++n) {{ {0} }
      std::printf("right");
    })",
                              checks));
  const Outcome outcome = shell("clang++-22 -O1 a.cpp -o a && ./a");
  EXPECT_EQ(outcome.out, "right") << outcome.err << fixed;
}

TEST_F(VectorRewrite, AddsNoTailWhereLanesMix) {
  for (const char *step :
       {"_mm_storeu_ps(a + i, _mm_shuffle_ps(get(b + i), get(b + i), 27));",
        "sum = _mm_add_ps(sum, _mm_movehl_ps(get(b + i), get(b + i)));",
        "sum = _mm_add_ss(sum, get(b + i));", "sum[0] += _mm_cvtss_f32(get(b + i));",
        "{ _mm_storeu_ps(a + i, sum); sum = get(b + i); }"})
    EXPECT_THAT(
        fixesOf("a.cpp",
                kHeader.str() + sseFunction("f", text("for (int i = 0; i < n; i += 4) {0}", step)),
                kSse),
        IsEmpty())
        << step;
}

TEST_F(VectorRewrite, RoundsASizeUpOnlyIfThatCannotWrap) {
  const auto allocating = [](StringRef size) {
    return withFixes("a.c", text(R"(#include <immintrin.h>
      #include <stdlib.h>
      float *f(unsigned count, size_t bytes) {{
        float *p = malloc({0});
        _mm256_store_ps(p, _mm256_set1_ps(1));
        return p;
      })",
                                 size));
  };
  EXPECT_THAT(allocating("count * sizeof(float)"),
              HasSubstr("aligned_alloc(32, (count * sizeof(float) + 31) / 32 * 32)"));
  for (const char *size : {"bytes", "bytes << 2", "count ? bytes : 64", "bytes++"})
    EXPECT_THAT(allocating(size), AllOf(HasSubstr(text("malloc({0})", size)), HasSubstr("storeu")));
}

TEST_F(VectorRewrite, MendsAlignment) {
  EXPECT_THAT(withFixes("a.cpp", R"(#include <cstdlib>
    #include <immintrin.h>
    alignas(16) float taps[8];
    __m256 first() { return _mm256_load_ps(taps); }
    __m128 second(const float *x) { return _mm_load_ps(x + 1); }
    float *third(int n) {
      float *out = (float *)malloc(32 * n);
      for (int i = 0; i < n; ++i) _mm256_store_ps(out + 8 * i, _mm256_set1_ps(1));
      return out;
    })"),
              AllOf(HasSubstr("    alignas(32) float taps"), HasSubstr("_mm_loadu_ps(x + 1)"),
                    HasSubstr("aligned_alloc(32, 32 * n)")));
}

std::string particles(StringRef extra) {
  return text(R"(struct Particle {{ float x, y, z, vx, vy, vz, mass, age; };
static Particle all[4096];
void grow(float dt) {{
  for (int i = 0; i < 4096; ++i)
    all[i].age += dt;
}
float look(int i) {{ all[i].mass = 2; return all[i].age{0}; }
)",
              extra);
}

TEST_F(VectorRewrite, SplitsAnArrayOfStructsWhoseUsesAreAllInSight) {
  EXPECT_THAT(withFixes("a.c", "typedef struct Particle Particle;\n" + particles("")),
              AllOf(HasSubstr("static struct {\n"), HasSubstr("float age[4096];\n} all;"),
                    HasSubstr("all.age[i] += dt"), HasSubstr("all.mass[i] = 2")));
  for (const char *use : {" + sizeof all", " + (&all[i].x)[1]", " + (all + i)->x"})
    EXPECT_THAT(fixesOf("a.cpp", particles(use)), ElementsAre(StartsWith("manual"))) << use;
}

} // namespace
} // namespace lanelint
