// Generates loop nests, applies the safe fixes, and compares the results bit for bit. For a longer
// run: --gtest_filter='LoopProperty.*' --gtest_shuffle --gtest_random_seed=1 --gtest_repeat=48
#include "tests/KernelRuns.h"

#include <iostream>
#include <random>

namespace lanelint {
namespace {

constexpr unsigned kNests = 120;

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string kernel(unsigned number) {
    const int kind = between(0, 11);
    std::string code;
    if (kind < 4)
      code = statements();
    else if (kind < 8)
      code = nest();
    else if (kind == 8)
      code = unrolled();
    else if (kind == 9)
      code = trailing();
    else if (kind == 10)
      code = crossing();
    else
      code = chance(2) ? extreme() : search();
    const std::string kept =
        pick({"", "", "", "  c[9000] = s + t;\n", "  c[9000] = k;\n  c[9001] = p - q;\n"});
    return text("void kernel{0}(float *__restrict a, float *__restrict b, float *__restrict c, int "
                "n) ",
                number) +
           "{\n  Row *x = (Row *)a, *y = (Row *)b;\n  float s = 0.5f, t = b[1];\n"
           "  int k = 2, p = n - 1, q = 3;\n" +
           code + kept + "}\n";
  }

private:
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool chance(int oneIn) { return between(1, oneIn) == 1; }
  std::string pick(std::initializer_list<std::string> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }
  /// Puts a random choice for each `@`: an array, an offset, an operator or an operand.
  std::string expand(llvm::StringRef pattern) {
    std::string code;
    for (size_t at = 0; at < pattern.size(); ++at) {
      if (pattern[at] != '@') {
        code += pattern[at];
        continue;
      }
      switch (pattern[++at]) {
      case 'a':
        code += pick({"a", "b", "c"});
        break;
      case 'd':
        code += pick({"", "", "", "", " + 1", " + 1", " - 1", " + 2"});
        break;
      case 'o':
        code += pick({"+", "-", "*"});
        break;
      default:
        code += expand(chance(8) ? pick({"s", "t", "0.3f"}) : "@a[i@d]");
      }
    }
    return code;
  }
  std::string header(const std::string &counter) {
    if (chance(10))
      return text("for (int {0} = n - 1; {0} >= 0; --{0})", counter);
    const std::string start = pick({"0", "0", "1", "2", "n / 4"});
    const std::string test = pick({"< n", "< n", "< n - 1", "<= n", "< 48"});
    return text("for (int {0} = {1}; {0} {2}; ++{0})", counter, start, test);
  }
  std::string loop(const std::string &head, const std::string &body) {
    return "  " + head + " {\n" + expand(body) + "  }\n";
  }

  std::string statements() {
    if (chance(6))
      return loop(
          header("i"),
          "    if (b[i] > 0)\n      a[i@d] = @v + b[i];\n    else\n      c[i@d] = @v * 2;\n");
    std::string body = chance(3) ? "    a[i] = @v @o c[i];\n    b[i] @o= a[i + 1] * @v;\n" : "";
    for (int count = between(body.empty() ? 2 : 0, body.empty() ? 3 : 1); count > 0; --count)
      body += pick({"    a[i@d] = @v @o @v;\n", "    b[i@d] @o= @v * @v;\n",
                    "    @a[i] = @v * @v + @v;\n", "    t = @v @o @v;\n    @a[i] = t @o @v;\n",
                    "    s = @v @o @v;\n", "    if (c[i] > 0)\n      @a[i@d] = @v;\n",
                    "    s += 0.25f;\n    a[i] = s * @v;\n"});
    return loop(header("i"), body);
  }

  std::string nest() {
    const std::string inner =
        chance(3) ? pick({"for (int j = i; j < n; ++j)", "for (int j = 0; j < i; ++j)",
                          "for (int j = i + 1; j <= n; ++j)", "for (int j = 1; j <= i + 1; ++j)"})
                  : header("j");
    std::string before = pick({"", "", "", "    c[i] += 0.3f;\n", "    x[0][i@d] = c[i];\n",
                               "    if (c[i] > 0)\n", "    t = c[i];\n"});
    std::string after =
        pick({"", "", "", "    c[i@d] = x[2][i@d];\n", "    x[i][i] = 1;\n", "    ++k;\n"});
    std::string body =
        pick({"x[j@d][i@d] = x[j@d][i@d] @o y[j][i];", "x[j][i] = x[j - 1][i] @o y[j@d][i] * c[i];",
              "a[j * n + i@d] = a[(j - 1) * n + i] @o b[j * n + i];", "c[i@d] += y[j][i] * t;",
              "t = y[j][i] @o c[j];\n      x[j + 1][i] = t @o x[j][i@d];",
              "x[j][i] = x[j - 1][i] + y[j][i] * c[k];\n      ++k;"});
    if (chance(6)) {
      before = pick({"    s = c[200 + i];\n", "    float s = 0;\n"});
      body = "s += y[j][i@d] * " + pick({"b[j];", "a[j];", "0.7f;"});
      after = pick({"    a[i] = s;\n", "    a[i] = s * 0.3f;\n", "    a[i] += s;\n"});
    }
    return loop(header("i"), before + "    " + inner + " {\n      " + body + "\n    }\n" + after);
  }

  std::string unrolled() {
    const int factor = between(3, 7);
    const int ahead = between(0, 1);
    std::string body;
    for (int copy = 0; copy < factor; ++copy)
      body += text("    a[i + {0}] = a[i + {1}] {2} b[i + {3}];\n", copy, copy + ahead,
                   chance(25) ? "-" : "*", chance(25) ? 0 : copy);
    const std::string start = pick({"0", "1", "n / 4"});
    return loop(text("for (int i = {0}; {1}; i += {2})", start,
                     pick({"i < n", "i + 3 < n", "i <= n - 5", "i < 61"}), factor),
                body);
  }

  std::string trailing() {
    return loop(header("i"), "    a[i] = b[i] @o b[p@d]" + pick({"", " @o c[q]"}) + ";\n" +
                                 pick({"    q = p;\n    p = i@d;\n", "    p = i@d;\n",
                                       "    p = i;\n    q = p;\n"}));
  }

  std::string crossing() {
    const std::string other =
        pick({"n / 2", "0", "5", "n - 1", "n", "n - 1 - i", "n - i", "30 - i"});
    return loop(header("i"),
                "    a[i@d] = a[" + other + "] @o b[i];\n" +
                    pick({"", "", "    c[i] = a[" + other + "];\n", "    c[i] @o= b[i];\n"}));
  }

  std::string extreme() {
    if (chance(4))
      return loop(header("i"),
                  "    if (b[i] " + pick({">", "<", ">=", "<="}) + " b[k])\n      k = i;\n") +
             "  a[0] = k;\n";
    return loop(header("i"), "    if (b[i] " + pick({">", "<", "<=", ">="}) +
                                 " t) {\n      t = b[i];\n      k = i@d;\n" +
                                 pick({"", "      ++q;\n", "      s = c[i];\n"}) + "    }\n") +
           "  a[0] = t;\n  a[1] = k;\n";
  }

  std::string search() {
    const std::string exit = "    if (" + pick({"c[i]", "c[i]", "a[i@d]"}) + " > 1)\n      " +
                             pick({"break;\n", "return;\n"});
    const std::string work = "    a[i] += b[i] * c[i] @o b[i + 1];\n";
    return loop(header("i"), chance(2) ? exit + work : work + exit);
  }

  std::mt19937 random_;
};

using LoopProperty = KernelRuns;

TEST_F(LoopProperty, SafeFixesKeepEveryBit) {
  const unsigned seed =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  Generator generator(seed);
  std::string before = "typedef float Row[96];\n";
  for (unsigned number = 0; number < kNests; ++number)
    before += generator.kernel(number);
  const char *name = seed % 2 == 0 ? "nests.c" : "nests.cpp";
  const auto all = kernelsOf(before);
  std::string old = "typedef float Row[96];\n";
  std::string rewritten = old;
  unsigned changed = 0;
  for (const auto &[kernel, code] : kernelsOf(fixed(name, before, "--fix")))
    if (code != all.at(kernel)) {
      old += all.at(kernel);
      rewritten += code;
      ++changed;
    }
  std::cout << text("seed {0}: {1} of {2} nests were fixed\n", seed, changed, kNests);
  ASSERT_GE(changed, kNests / 6);
  expectSameResults(name, old, rewritten, Inputs::Awkward);
}

} // namespace
} // namespace lanelint
