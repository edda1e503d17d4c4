#include "tests/clang-plugin/rewrites/loops/LoopGenerator.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;

namespace {

bool isUnsigned(StringRef type) { return type.starts_with("unsigned") || type == "size_t"; }

bool mentions(StringRef code, StringRef name) {
  return llvm::Regex(text("[^[:alnum:]_.]{0}[^[:alnum:]_]", name)).match(code);
}

} // namespace

std::string LoopGenerator::prelude() const {
  return text("#include <limits.h>\n#include <stdbool.h>\n#include <stddef.h>\n"
              "#include <stdint.h>\n#include <string.h>\n{0}typedef float Row[96];\n",
              options_.isCpp ? "#include <numeric>\n#include <utility>\n#include <vector>\n" : "");
}

TestProgram LoopGenerator::program(unsigned number) {
  struct Family {
    const char *name;
    TestProgram (LoopGenerator::*write)();
    int weight;
  };
  const Family families[] = {
      {"statements", &LoopGenerator::statements, 6},
      {"nest", &LoopGenerator::nest, 6},
      {"induction", &LoopGenerator::induction, 2},
      {"unrolled", &LoopGenerator::unrolled, 2},
      {"trailing", &LoopGenerator::trailing, 2},
      {"crossing", &LoopGenerator::crossing, 4},
      {"extreme", &LoopGenerator::extreme, 2},
      {"search", &LoopGenerator::search, 1},
      {"struct members", &LoopGenerator::structMembers, 1},
      {"vector members", &LoopGenerator::vectorMembers, options_.isCpp ? 3 : 0},
      {"array of structs", &LoopGenerator::arrayOfStructs, 1},
      {"near limits", &LoopGenerator::nearLimits, 2},
      {"converted index", &LoopGenerator::convertedIndex, 1},
      {"guarded nest", &LoopGenerator::guardedNest, 1},
      {"guarded pivot", &LoopGenerator::guardedPivot, 1},
      {"guarded search", &LoopGenerator::guardedSearch, 1},
      {"hidden origin", &LoopGenerator::hiddenOrigin, 2},
      {"shadowed name", &LoopGenerator::shadowedName, 1},
      {"OpenMP", &LoopGenerator::openMp, 1},
      {"other build", &LoopGenerator::otherBuild, 1},
      {"triangular solve", &LoopGenerator::triangularSolve, 3},
      {"column temporaries", &LoopGenerator::columnTemporaries, 3},
      {"three loops", &LoopGenerator::threeLoops, 2},
      {"accessors", &LoopGenerator::accessors, options_.isCpp ? 2 : 0},
      {"appending", &LoopGenerator::appending, options_.isCpp ? 2 : 0},
      {"tied extremes", &LoopGenerator::tiedExtremes, 1},
      {"known callers", &LoopGenerator::knownCallers, 2},
      {"sum in memory", &LoopGenerator::sumInMemory, 1}};
  const Family exact[] = {{"sum in memory", &LoopGenerator::sumInMemory, 6},
                          {"library sum", &LoopGenerator::librarySum, options_.isCpp ? 3 : 0},
                          {"short chain", &LoopGenerator::shortChain, 1}};
  std::vector<const Family *> tickets;
  for (const Family &family :
       options_.keepsPromises ? llvm::ArrayRef<Family>(exact) : llvm::ArrayRef<Family>(families))
    tickets.insert(tickets.end(), family.weight, &family);

  startProgram(number);
  frame_ = {};
  bind('a', "@{a|b|c}");
  bind('o', "@{+|-|*}");
  bind('v', "@{@a[@i]|@a[@i]|@a[@i]|@a[@i]|@a[@i]|@a[@i]|@a[@i]|@{s|t|0.3f}}");
  bind('U', options_.isWarningFree ? " __attribute__((unused))" : "");
  chooseTypes();
  const Family &family = *tickets[between(0, static_cast<int>(tickets.size()) - 1)];
  TestProgram made = (this->*family.write)();
  made.kind = family.name;
  return made;
}

void LoopGenerator::chooseTypes() {
  const char *anyType = "@{int|int|unsigned|long|size_t|short|unsigned char}";
  const std::string common = expand(breaks() ? anyType : "@{int|int|int|int|int|long|size_t}");
  // Mixed types would be compared with each other, which gets a warning.
  const bool mixes = !options_.isWarningFree && breaks();
  for (const char letter : {'I', 'J', 'N', 'M'}) {
    const std::string type = mixes ? expand(anyType) : common;
    bind(letter, type);
    frame_.hasUnsigned |= letter != 'M' && isUnsigned(type);
  }
  subtractFromSize(0);
}

void LoopGenerator::useInts() {
  for (const char letter : {'I', 'J', 'N', 'M'})
    bind(letter, "int");
  frame_ = {};
}

void LoopGenerator::needSize(int least) { frame_.leastSize = std::max(frame_.leastSize, least); }

void LoopGenerator::subtractFromSize(int amount) {
  if (frame_.hasUnsigned)
    needSize(amount);
}

/// The left side of a loop's initialization. The counter may outlive the loop, and be read there.
std::string LoopGenerator::declare(char counter) {
  std::string declaration = text("@{0} {1}", llvm::toUpper(counter), counter);
  if (!breaks(6))
    return declaration;
  frame_.locals += "  " + declaration + " = 7;\n";
  frame_.epilogue += observer(text("(int){0}", counter));
  return {counter};
}

std::string LoopGenerator::header(char counter) {
  const std::string name{counter};
  const auto bindOffsets = [&](bool isPositive) {
    bind(counter,
         name + (isPositive ? "@{|||| + 1| + 1| - 1| - 1| + 2}" : "@{|||| + 1| + 1| + 2}"));
  };
  bindOffsets(false);
  if (chance(10)) {
    if (isUnsigned(expand(text("@{0}", llvm::toUpper(counter)))))
      return text(chance(2) ? "for ({0} = n; {1} > 0; --{1})" : "for ({0} = n; {1}-- > 0;)",
                  declare(counter), name);
    subtractFromSize(1);
    return text("for ({0} = n - 1; {1} >= 0; --{1})", declare(counter), name);
  }
  const std::string start = pick({"0", "0", "0", "1", "1", "2", "n / 4", "m"});
  std::string test = pick({"< n", "< n", "< n", "< n - 1", "<= n", "< 48", "< m"});
  if (breaks(5))
    test = options_.isWarningFree
               ? "+ 1 < n"
               : pick({"+ 1 < n", "< (int)n", "< (unsigned)n", "< (short)n", "< (size_t)n",
                       "< (unsigned char)(n + 256)", "< n + (bool)m"});
  if (start == "n / 4" || test.starts_with("< (unsigned") || test == "< (size_t)n")
    needSize(0);
  if (test == "< n - 1")
    subtractFromSize(1);
  bindOffsets(start == "1" || start == "2");
  return text("for ({0} = {2}; {1} {3}; ++{1})", declare(counter), name, start, test);
}

/// A loop over `i`, whose body may write the counter.
std::string LoopGenerator::loop(const std::string &body) {
  const std::string head = header('i');
  const bool skips = head.ends_with("++i)") && breaks(8);
  return expand(breaks(12) ? "  @{_Pragma(\"GCC unroll 2\")|#pragma GCC unroll 2}\n" : "") + "  " +
         head + " {\n" + body +
         (skips ? "    @{if (c[i] > 0.5f)\n      ++i|i += d[i] & 1|i += 1|*&i += 1};\n" : "") +
         "  }\n";
}

/// A statement that reads an int after the loops, perhaps only in the other build.
std::string LoopGenerator::observer(const std::string &value) {
  if (!breaks(3))
    return "  d[9000] += " + value + ";\n";
  if (chance(2))
    return "#ifdef OTHER_BUILD\n  d[9000] += " + value + ";\n#endif\n";
  if (!StringRef(frame_.definitions).contains("TRACE"))
    frame_.definitions += traceMacro("d[9000]");
  return "  TRACE$(" + value + ");\n";
}

/// Declares those of the usual locals that the code uses, and has some of them read at the end.
std::string LoopGenerator::declarationsFor(StringRef code) {
  static constexpr std::pair<const char *, const char *> kLocals[] = {
      {"x", "Row *x@U = (Row *)a"}, {"y", "Row *y@U = (Row *)b"}, {"s", "float s@U = 0.5f"},
      {"t", "float t@U = b[1]"},    {"k", "int k@U = 2"},         {"q", "int q@U = 3"}};
  std::string declarations;
  for (const auto &[name, declaration] : kLocals) {
    if (!mentions(code, name))
      continue;
    declarations += text("  {0};\n", declaration);
    if (StringRef(declaration).starts_with("float") && chance(4))
      frame_.epilogue += text("  c[9000] += {0};\n", name);
    if (StringRef(declaration).starts_with("int") && chance(3))
      frame_.epilogue += observer(name);
  }
  return declarations;
}

TestProgram LoopGenerator::function(const std::string &body) {
  const std::string code = expand(frame_.locals + body);
  const std::string declarations = declarationsFor(code);
  return standalone("void f$(float *__restrict a@U, float *__restrict b@U, float *__restrict c@U,\n"
                    "    int *__restrict d@U, @N n@U, @M m@U, int z@U) {\n" +
                        declarations + code + frame_.epilogue + "}\n",
                    "f$(a, b, c, d, n, m, z);");
}

TestProgram LoopGenerator::standalone(const std::string &code, const std::string &call) {
  return {.code = expand(frame_.definitions + code),
          .call =
              expand(text("if (n < {0}) return;\n  {1}{2}", frame_.leastSize, frame_.setup, call))};
}

} // namespace lanelint
