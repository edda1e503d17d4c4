// Generates vector loops, runs them against a scalar loop, and compares what happened with what
// simd-missing-tail says. The loops use GCC vector types, so that any processor can run them.
#include "tests/support/Support.h"

#include <random>

namespace lanelint {
namespace {

constexpr unsigned kLoops = 400;

struct Form {
  std::string element;
  std::string index;
  unsigned lanes = 0;
  unsigned unroll = 0;
  /// "add" works in place, "map" from one array to another, and "sum" reduces.
  std::string work;

  [[nodiscard]] unsigned step() const { return lanes * unroll; }

  [[nodiscard]] std::string vectors(llvm::StringRef at, unsigned count) const {
    std::string code;
    for (unsigned copy = 0; copy < count; ++copy) {
      const std::string in = text("*(const V *)(in + {0} + {1})", at, copy * lanes);
      const std::string out = text("*(V *)(out + {0} + {1})", at, copy * lanes);
      code += work == "sum" ? text("acc += {0}; ", in)
                            : text("{0} {1} {2} + 1; ", out, work == "add" ? "+=" : "=", in);
    }
    return "{ " + code + "}";
  }

  [[nodiscard]] std::string scalar(llvm::StringRef at) const {
    return work == "sum" ? text("sum += in[{0}];", at)
                         : text("out[{0}] {1} in[{0}] + 1;", at, work == "add" ? "+=" : "=");
  }
};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  /// One function on one line, and its entry for the driver.
  std::pair<std::string, std::string> next(unsigned number) {
    const Form form{pick({"float", "double", "int", "short"}),
                    pick({"int", "unsigned", "long", "unsigned long"}), 4U << below(3),
                    1 + below(3) + (below(6) == 0 ? 1 : 0), pick({"add", "map", "sum"})};
    const std::string body = below(8) == 0 ? leadingTail(form) : loop(form) + " " + tail(form);
    const std::string function =
        text("double f{0}({1} *out, const {1} *in, {2} n) {{ typedef {1} V "
             "__attribute__((vector_size({3} * sizeof({1})), aligned(sizeof({1})))); "
             "V acc = {{}; double sum = 0; {2} i = 0; {4} "
             "for (int k = 0; k < {3}; ++k) sum += acc[k]; return sum; }\n",
             number, form.element, form.index, form.lanes, body);
    return {function, text("  check(f{0}, '{1}');\n", number, form.work.front())};
  }

private:
  unsigned below(unsigned limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string> &choices) {
    return choices[below(choices.size())];
  }

  std::string loop(const Form &form) {
    const unsigned step = form.step();
    const std::string body = form.vectors("i", form.unroll);
    const auto counted = [&](const std::string &test) {
      return text("for (; {0}; i += {1}) {2}", test, step, body);
    };
    return pick(
        {counted(text("i + {0} <= n", step)), counted(text("i + {0} < n", step - 1)),
         counted(text("i + {0} < n", step)), counted(text("n - i >= {0}", step)),
         counted(text("i < n - n % {0}", step)), counted(text("i < n / {0} * {0}", step)),
         counted(text("i <= n - {0}", step)), counted(text("i < n - {0}", step - 1)),
         counted("i < n"), counted(text("i + {0} <= n", form.lanes)),
         counted(text("i + {0} <= n", step - 1)),
         text("for ({0} b = 0; b < n / {1}; ++b, i += {1}) {2}", form.index, step, body),
         text("for ({0} left = n; left >= {1}; left -= {1}, i += {1}) {2}", form.index, step, body),
         text("for (const {0} *p = in; p + {1} <= in + n; p += {1}, i += {1}) {2}", form.element,
              step, body)});
  }

  std::string tail(const Form &form) {
    std::string plain = "for (; i < n; ++i) " + form.scalar("i");
    const std::string single =
        text("for (; i + {0} <= n; i += {0}) {1} ", form.lanes, form.vectors("i", 1));
    const std::string last = form.vectors(text("n - {0}", form.step()), form.unroll);
    if (below(3) == 0)
      return plain;
    return pick(
        {"", single + plain, single, "if (i < n) " + form.scalar("i"),
         "for (++i; i < n; ++i) " + form.scalar("i"), "for (; i + 1 < n; ++i) " + form.scalar("i"),
         "if (i > n) " + plain,
         text("for (i = n / {0}; i < n; ++i) {1}", form.step(), form.scalar("i")),
         text("for (i = n - n % {0}; i < n; ++i) {1}", form.lanes, form.scalar("i")),
         text("for (int k = 0; k < {0} && i < n; ++k, ++i) {1}", form.lanes - 1, form.scalar("i")),
         "if (i < n) " + last,
         text("if (n < {0}) {{ {1} } else if (i < n) {2}", form.step(), plain, last)});
  }

  std::string leadingTail(const Form &form) {
    return text("for (; i < n % {0}; ++i) {1} for (; i < n; i += {2}) {3}",
                below(2) == 0 ? form.step() : form.lanes, form.scalar("i"), form.step(),
                form.vectors("i", form.unroll));
  }

  std::mt19937 random_;
};

/// Prints 1 for each function that gives a wrong result or leaves its arrays for some size. The
/// arrays lie against a closed page, once at their end and once at their start.
constexpr llvm::StringLiteral kDriver = R"(
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
const long kRoom = 1 << 16;
sigjmp_buf back;
char *rooms[2];
template <typename T, typename N> bool passes(double (*f)(T *, const T *, N), char work) {
  for (int n = 1; n <= 200; ++n)
    for (int atEnd = 0; atEnd < 2; ++atEnd) {
      T *in = (T *)(rooms[0] + atEnd * (kRoom - n * sizeof(T)));
      T *out = (T *)(rooms[1] + atEnd * (kRoom - n * sizeof(T)));
      double sum = 0;
      for (int i = 0; i < n; ++i) { sum += in[i] = 1 + i % 5; out[i] = 100; }
      if (f(out, in, n) != (work == 's' ? sum : 0)) return false;
      for (int i = 0; i < n && work != 's'; ++i)
        if (out[i] != (work == 'a' ? 100 : 0) + in[i] + 1) return false;
    }
  return true;
}
template <typename F> void check(F f, char work) {
  if (sigsetjmp(back, 1)) putchar('1');
  else putchar(passes(f, work) ? '0' : '1');
}
int main() {
  for (char *&room : rooms) {
    room = (char *)mmap(0, 3 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + kRoom;
    mprotect(room, kRoom, PROT_READ | PROT_WRITE);
  }
  signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
)";

using TailProperty = Sandbox;

TEST_F(TailProperty, AgreesWithRunningTheLoops) {
  Generator generator(20260101);
  std::vector<std::string> functions;
  std::string checks;
  for (unsigned number = 0; number < kLoops; ++number) {
    const auto [function, check] = generator.next(number);
    functions.push_back(function);
    checks += check;
  }
  const std::string source = llvm::join(functions, "");
  write("driver.cpp", source + kDriver.str() + checks + "}\n");
  const Outcome ran = shell(LANELINT_CXX " -w -O0 driver.cpp -o driver && ./driver");
  ASSERT_EQ(ran.out.size(), kLoops) << ran.err;

  Settings settings;
  llvm::cantFail(settings.select({"simd-missing-tail"}));
  std::set<unsigned> flagged;
  for (const Finding &finding : analyzeText("loops.cpp", source, {}, settings).findings)
    flagged.insert(finding.where.line - 1);

  unsigned faults = 0;
  std::vector<std::string> missed;
  for (unsigned number = 0; number < kLoops; ++number) {
    const bool faulty = ran.out[number] == '1';
    faults += faulty ? 1 : 0;
    if (faulty && !flagged.contains(number))
      missed.push_back(functions[number]);
    EXPECT_TRUE(faulty || !flagged.contains(number)) << "false alarm on " << functions[number];
  }
  llvm::outs() << text("{0} of {1} faulty loops found, among {2}\n", faults - missed.size(), faults,
                       kLoops);
  EXPECT_GT(faults, kLoops / 4);
  EXPECT_GT(kLoops - faults, kLoops / 4);
  EXPECT_LE(missed.size() * 20, faults) << llvm::join(missed, "");
}

} // namespace
} // namespace lanelint
