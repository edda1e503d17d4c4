// The loop generator's families for preconditions that need a shape of their own. In a program that
// is not hostile, each gives the same shape with the precondition kept.
#include "tests/clang-plugin/rewrites/loops/LoopGenerator.h"

#include "core/Text.h"

namespace lanelint {

/// A range that touches an end of its type, so that one more addition wraps or overflows.
TestProgram LoopGenerator::nearLimits() {
  struct Limits {
    const char *type, *least, *most;
  };
  const auto limits = isHostile() ? pick<Limits>({{"int", "INT_MIN", "INT_MAX"},
                                                  {"int", "INT_MIN", "INT_MAX"},
                                                  {"unsigned", "0", "UINT_MAX"},
                                                  {"long", "LONG_MIN", "LONG_MAX"},
                                                  {"size_t", "0", "SIZE_MAX"},
                                                  {"short", "SHRT_MIN", "SHRT_MAX"},
                                                  {"unsigned char", "0", "UCHAR_MAX"}})
                                  : Limits{"int", "0", "100"};
  needSize(0);
  bind('I', limits.type);
  const std::string body = pick({
      R"(  for (@I i = low; i < high; ++i)
    a[i - low@{| + 1| + 4}] = a[@{5|high - low|high - i|high - 1 - i}] @o b[i - low];
)",
      R"(  @I last = high;
  for (@I i = low; i < high; ++i) {
    a[i - low] = b[i - low] @o b[last - low];
    last = i;
  }
)",
      R"(  for (@I i = low; i < high; ++i) {
    a[i - low] = b[i - low] * 3;
    b[i - low] @o= a[i - low + 1];
  }
)",
      R"(  float best = b[0];
  @I at = low;
  for (@I i = low; i < high; ++i)
    if (b[i - low] > best) {
      best = b[i - low];
      at = i;
    }
  a[0] = at - low;
)",
      R"(  int count = 0;
  for (@I i = low; i < high; ++i)
    for (@I j = low; j < high; ++j) {
      ((Row *)a)[j - low][i - low] = b[count];
      ++count;
    }
)",
  });
  return standalone("void f$(float *__restrict a, float *__restrict b, @I low, @I high) {\n" +
                        body + "}\n",
                    chance(3) ? text("f$(a, b, {0}, {0} + n);", limits.least)
                              : text("f$(a, b, {0} - n, {0});", limits.most));
}

/// Two offsets that are equal only if a conversion is overlooked.
TestProgram LoopGenerator::convertedIndex() {
  useInts();
  const bool isByte = chance(2);
  bind('T', isByte ? "unsigned char" : "bool");
  if (!isHostile())
    bindOnce('T', "@{int|long}");
  frame_.setup = isByte ? "z &= 257;\n  " : "z &= 3;\n  ";
  frame_.locals = "  @{|const }@T slot@U = @{z|(@T)z};\n";
  if (chance(4))
    return function("  for (int i = 0; i < 4 * n; ++i) {\n    b[i] = a[i + slot] @o c[i];\n"
                    "    a[i + z] = c[i] * 2;\n    c[i + 1] = b[i] @o 0.3f;\n  }\n");
  if (isByte) {
    frame_.locals += "  float (*rows)[16] = (float (*)[16])a;\n";
    return function("  for (int i = 0; i < 12; ++i)\n    for (int j = 0; j < 3 * n + 60; ++j)\n"
                    "      rows[j + z][i] = rows[j + @{slot|slot|(@T)z}][i + 1] + 1;\n");
  }
  return function("  for (int i = 0; i < n; ++i)\n    for (int j = 0; j < n; ++j)\n"
                  "      x[j + z][i] = x[j + @{slot|slot|(@T)z}][i + 1] + 1;\n");
}

/// An inner bound that is defined only under its guard, or only if the outer loop runs.
TestProgram LoopGenerator::guardedNest() {
  useInts();
  using Guarded = std::pair<const char *, const char *>;
  const auto [guard, bound] = !isHostile() ? Guarded{"z > 0", "m"}
                                           : pick<Guarded>({{"z > 0", "m @{/|%} z"},
                                                            {"z > 0", "quotient$(m, z)"},
                                                            {"z >= 0 && z < 31", "(64 >> z)"},
                                                            {"z > -9 && z < 9", "@{z * z|z + 9}"},
                                                            {"z > -9 && z < 9", "9 - z"},
                                                            {"limit", "@{*limit|limit[1]}"}});
  if (llvm::StringRef(bound).starts_with("quotient"))
    frame_.definitions = "static int quotient$(int total, int size) { return total / size; }\n";
  const bool readsLimit = llvm::StringRef(guard) == "limit";
  bind('L', readsLimit ? "z > 0 ? d : NULL" : "d");
  bind('G', guard);
  bind('B', bound);
  const bool isInCaller = chance(3);
  bind('g', isInCaller ? "" : "    if (@G)\n");
  return standalone(R"(void f$(Row *x, int n, int m@U, int z@U, const int *__restrict limit@U) {
  for (int i = 0; i < n; ++i)
@g      for (int j = 0; j < @B; ++j)
        x[j][i] @o= 2;
}
)",
                    std::string("const int *limit = @L;\n  f$((Row *)a, ") +
                        (isInCaller ? "@G ? n : 0" : "n") + ", m, z, limit);");
}

/// An invariant subscript that is defined only if the loop runs.
TestProgram LoopGenerator::guardedPivot() {
  useInts();
  frame_.setup = "if (z < 1 || z > 30) n = 0;\n  ";
  bindOnce('p', isHostile() ? "@{m / z|m % z|(64 >> z)|z + 1|z - 1|2 * z}" : "m");
  return function("  for (int i = @{0|1}; i < n; ++i)\n"
                  "    @{||if (b[i] > 0)\n      }a[i] = a[@p] @o b[i];\n");
}

/// A test that is defined only up to the element at which the loop ends.
TestProgram LoopGenerator::guardedSearch() {
  useInts();
  using Search = std::pair<const char *, const char *>;
  const auto [key, test] = !isHostile()
                               ? Search{"d[i]", "keys$[i] > 29"}
                               : pick<Search>({{"i * 5000", "keys$[i] * keys$[i] > 100000000"},
                                               {"i < 20 ? i : INT_MAX", "keys$[i] + 9 > 26"},
                                               {"i < 20 ? -i : INT_MIN", "-keys$[i] > 17"},
                                               {"40 - i", "1000 / keys$[i] > 300"},
                                               {"2 * i", "(1 << keys$[i]) > 5000"}});
  const std::string fill = text("for (int i = 0; i < 96; ++i) keys$[i] = {0};\n  ", key);
  const std::string body =
      text(" {{\n    if ({0})\n      break;\n    a[i] = b[i] * b[i] @o c[i];\n  }\n", test);
  // The search may read ahead in a vector, whose length is known.
  if (options_.isCpp)
    return standalone("void f$(const std::vector<int> &keys$, float *__restrict a,\n"
                      "    const float *__restrict b, const float *__restrict c) {\n"
                      "  for (size_t i = 0; i < keys$.size(); ++i)" +
                          body + "}\n",
                      "std::vector<int> keys$(96);\n  " + fill + "f$(keys$, a, b, c);");
  frame_.definitions = "int keys$[96];\n";
  frame_.setup = fill;
  return function("  for (int i = 0; i < 96; ++i)" + body);
}

/// A pointer that seems to lead to another array, and may lead to `a`.
TestProgram LoopGenerator::hiddenOrigin() {
  if (breaks(5))
    return standalone(R"(void f$(intptr_t to, intptr_t from, @N n) {
  Row *target = (Row *)to, *source = (Row *)from;
  for (@I i = 0; i < n; ++i)
    for (@J j = 0; j < n; ++j)
      target[j][i] = source[j][i + 1] + 1;
}
)",
                      "f$((intptr_t)(a + 96), (intptr_t)a, n);");
  bind('S', options_.isCpp ? "std::swap(from, spare)"
                           : "{ float *old = from; from = spare; spare = old; }");
  frame_.locals =
      !isHostile()
          ? "  float *from = b@{| + 96};\n"
          : pick({"  float *from = (float *)(uintptr_t)a;\n",
                  "  uintptr_t at = (uintptr_t)a / 16 * 16;\n  float *from = (float *)at;\n",
                  "  float *from = b, *spare@U = a;\n  if (z > 0)\n    @S;\n",
                  "  float *from = b, **slot = &from;\n  *slot = a;\n",
                  "  float *from = b, *spare = a;\n  memcpy(&from, &spare, sizeof from);\n",
                  "  float *from = z > 0 ? a : b;\n",
                  "  float *both[2] = {b, a};\n  float *from = both[z & 1];\n",
                  "  float *from = b;\n#ifdef OTHER_BUILD\n  from = a;\n#endif\n"});
  if (chance(2))
    return function("  for (@I i = 1; i < n; ++i) {\n    b[200 + i] = c[i - 1] + from[i];\n"
                    "    c[i] = a[i] = i;\n  }\n");
  return function("  Row *source = (Row *)from;\n  for (@I i = 0; i < n; ++i)\n"
                  "    for (@J j = 0; j < n; ++j)\n      x[j + 1][i] = source[j][i + 1] + 1;\n");
}

/// A name that binds to another declaration once its loop or its statement has moved.
TestProgram LoopGenerator::shadowedName() {
  useInts();
  bind('n', isHostile() ? "width" : "j");
  if (options_.isCpp && chance(3))
    return standalone(R"(struct Grid$ { int width, height; float cells[48][96]; void bump(); };
void Grid$::bump() {
  for (int i = 0; i < width; ++i)
    for (int @n = 0; @n < height; ++@n)
      cells[@n][i] += 1;
}
)",
                      "static Grid$ grid;\n  grid.width = n, grid.height = m;\n  grid.bump();\n"
                      "  memcpy(a, grid.cells, sizeof grid.cells);");
  frame_.locals = "  int width@U = m;\n";
  return function(pick({
      "  for (int i = @{0; i < width|width; i < n}; ++i)\n    for (int @n = 0; @n < n; ++@n)\n"
      "      x[@n][i] @o= 2;\n",
      "  for (int i = 0; i < n; ++i)\n    if (width > 8)\n      for (int @n = 0; @n < n; ++@n)\n"
      "        x[@n][i] @o= 2;\n",
      "  for (int i = 0; i < n; ++i) {\n    a[i] = c[i] * width;\n    float @n = a[i + 1] * 2;\n"
      "    b[i] += @n;\n  }\n",
      "  for (int i = 0; i < n; ++i) {\n    float sum = width;\n"
      "    for (int @n = 0; @n < n; ++@n)\n      sum += y[@n][i];\n    a[i] = sum;\n  }\n",
  }));
}

/// Loops that only the other build runs in parallel. The iterations that it shares out are
/// independent, and those of the innermost loop are not.
TestProgram LoopGenerator::openMp() {
  useInts();
  const bool collapses = chance(3);
  bind('D', collapses ? "omp parallel for collapse(2)" : "omp parallel for");
  bind('C', "num_threads(3) schedule(static, 1)");
  using Spelling = std::pair<const char *, const char *>;
  const auto [macro, pragma] =
      !isHostile() ? Spelling{"", ""}
                   : pick<Spelling>({{"", "#pragma @D @C\n"},
                                     {"", "#pragma @D \\\n    @C\n"},
                                     {"", "#pragma @D @C\n  // One column for each thread.\n\n"},
                                     {"", "#ifdef _OPENMP\n#pragma @D @C\n#endif\n"},
                                     {"", "  _Pragma(\"@D @C\")\n"},
                                     {"#define PARALLEL$ _Pragma(\"@D @C\")\n", "  PARALLEL$\n"},
                                     {"#ifdef _OPENMP\n#define PARALLEL$ _Pragma(\"@D @C\")\n"
                                      "#else\n#define PARALLEL$\n#endif\n",
                                      "  PARALLEL$\n"}});
  frame_.definitions = macro;
  if (collapses)
    return function("  float (*halves)[48][96] = (float (*)[48][96])a;\n" + std::string(pragma) +
                    std::string(R"(  for (int half = 0; half < 2; ++half)
    for (int i = 0; i < n; ++i)
      for (int j = 1; j < m; ++j)
        halves[half][j][i] += halves[half][j - 1][i] + 1;
)"));
  return function(pragma + std::string(R"(  for (int i = 0; i < n; ++i)
    for (int j = 1; j < n; ++j)
      x[j][i] += x[j - 1][i] @o y[j][i];
)"));
}

/// A nest that may be interchanged in this build, and not in the other.
TestProgram LoopGenerator::otherBuild() {
  bind('b', "");
  bind('e', "");
  bind('s', "0");
  if (breaks(3)) {
    frame_.definitions = "#ifdef OTHER_BUILD\n#define SKEW$ 1\n#else\n#define SKEW$ 0\n#endif\n";
    bind('s', "SKEW$");
  } else if (breaks()) {
    frame_.definitions = traceMacro("c[0] = c[0] * 0.5f, c[0]");
    bind('b', "      TRACE$(x[j][i]);\n");
  } else if (isHostile()) {
    bind(pick<char>({'b', 'e'}), "#ifdef OTHER_BUILD\n      c[0] = c[0] * 0.5f + k;\n#endif\n");
  }
  return function(R"(  for (@I i = 0; i < n; ++i)
    for (@J j = 0; j < n; ++j) {
      x[j + 1][i] = x[j][i + @s] + k;
      ++k;
@b    }
@e)");
}

} // namespace lanelint
