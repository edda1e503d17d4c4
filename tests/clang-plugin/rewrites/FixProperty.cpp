#include "tests/clang-plugin/rewrites/FixProperty.h"

#include <llvm/ADT/StringExtras.h>

#include <iostream>

namespace lanelint {

using llvm::ArrayRef;
using llvm::StringRef;

namespace {

constexpr StringRef kSeparator = "\n// The next program.\n\n";
constexpr StringRef kResult = "result ";

std::string emulationFolder() { return sourcePath("tests/fixtures/emulation"); }

/// Respells CUDA's launches as cuda_on_cpu.h wants them.
std::string withoutLaunchSyntax(StringRef code) {
  const std::string opened = llvm::join(llvm::split(code, "<<<"), " * Launch(");
  return llvm::join(llvm::split(opened, ">>>"), ")");
}

/// The compiler's errors in one program.
std::string errorsIn(StringRef name, StringRef diagnostics) {
  std::string errors;
  for (const StringRef line : llvm::split(diagnostics, '\n'))
    if (line.starts_with(name.str() + ":") && line.contains("error: "))
      errors += line.str() + "\n";
  return errors;
}

/// The line with the result, or else the lines that say why there is none.
std::string verdictIn(StringRef printed) {
  constexpr size_t kMostLines = 4;
  std::vector<StringRef> lines;
  for (const StringRef line : llvm::split(printed, '\n')) {
    if (line.starts_with(kResult))
      return line.str();
    // ASan warns of every program that uses fibers.
    if (lines.size() < kMostLines && !line.contains("WARNING: ASan"))
      lines.push_back(line);
  }
  return llvm::join(lines, "\n");
}

} // namespace

unsigned FixProperty::seed() {
  return GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
}

std::string FixProperty::compilerFor(StringRef language) {
  return text("{0} -ferror-limit=0 -x {1}", LANELINT_CXX, language);
}

std::vector<FixProperty::Change> FixProperty::fix(StringRef file, StringRef prelude,
                                                  ArrayRef<TestProgram> programs, StringRef options,
                                                  StringRef flags) {
  std::string source = prelude_ = prelude;
  for (const TestProgram &program : programs)
    source += kSeparator.str() + program.code;
  write(file, source);
  const Outcome linted = shell(text("lanelint --no-cache {0} {1} -- {2}", options, file, flags));
  EXPECT_LE(linted.status, 1) << linted.err;
  const Outcome runner =
      shell(text("{0} -O2 -c '{1}/runner.c' -o runner.o", compilerFor("c"), emulationFolder()));
  EXPECT_EQ(runner.status, 0) << runner.err;

  const std::string fixed = readFile(path(file));
  const auto parts = llvm::to_vector(llvm::split(fixed, kSeparator));
  if (parts.size() != programs.size() + 1) {
    ADD_FAILURE() << "a fix changed the comment between two programs:\n" << fixed;
    return {};
  }
  fixedPrelude_ = parts.front();
  std::vector<Change> changes;
  for (const auto [number, program] : llvm::enumerate(programs))
    if (parts[number + 1] != program.code)
      changes.push_back({text("program{0}", number), program, parts[number + 1].str()});
  return changes;
}

std::vector<FixProperty::Change> FixProperty::configurable(ArrayRef<Change> changes) {
  std::vector<Change> found;
  for (const Change &change : changes)
    if (const StringRef code = change.before.code;
        code.contains("OTHER_BUILD") || code.contains("omp "))
      found.push_back(change);
  return found;
}

std::string FixProperty::sourceOf(ArrayRef<Change> changes, Version version) const {
  const bool isFixed = version == Version::Fixed;
  std::string source = (isFixed ? fixedPrelude_ : prelude_) + "#include \"runner.h\"\n";
  std::string table;
  for (const Change &change : changes) {
    source += text("#line 1 \"{0}\"\n{1}"
                   "static void {0}(float *a, float *b, float *c, int *d, int n, int m, int z) {{\n"
                   "  (void)a, (void)b, (void)c, (void)d, (void)n, (void)m, (void)z;\n  {2}\n}\n",
                   change.name, withoutLaunchSyntax(isFixed ? change.after : change.before.code),
                   change.before.call);
    table += text("{{\"{0}\", {0}}, ", change.name);
  }
  return source + "#line 1 \"table\"\nconst struct NamedEntry entries[] = {" + table + "{0, 0}};\n";
}

FixProperty::Results FixProperty::run(std::vector<Change> changes, Version version,
                                      StringRef compiler) {
  Results results;
  // Programs that do not compile are set aside, and the others are built again.
  for (bool built = false; !built;) {
    if (changes.empty())
      return results;
    write("programs", sourceOf(changes, version));
    const Outcome build =
        shell(text("{0} -I '{1}' programs -x none runner.o -o run", compiler, emulationFolder()));
    built = build.status == 0;
    const size_t setAside = std::erase_if(changes, [&](const Change &change) {
      const std::string errors = errorsIn(change.name, build.err);
      if (!errors.empty())
        results[change.name] = errors;
      return !errors.empty();
    });
    if (!built && setAside == 0) {
      ADD_FAILURE() << compiler.str() << "\n" << build.err;
      return results;
    }
  }
  const Outcome ran =
      shell("ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:symbolize=0:print_legend=0"
            " UBSAN_OPTIONS=symbolize=0 OMP_WAIT_POLICY=passive ./run 2>&1");
  EXPECT_EQ(ran.status, 0) << ran.out;
  const std::string output = "\n" + ran.out;
  for (const StringRef section : llvm::drop_begin(llvm::split(output, "\n== "))) {
    const auto [name, printed] = section.rtrim().split('\n');
    results[name.str()] = verdictIn(printed);
  }
  return results;
}

FixProperty::Results FixProperty::originalResults(ArrayRef<Change> changes, StringRef compiler) {
  Results results = run(changes, Version::Original, compiler);
  for (const Change &change : changes)
    if (results.contains(change.name) && !results[change.name].starts_with(kResult)) {
      ADD_FAILURE() << text("seed {0}: the generator wrote a faulty {1} ({2})\n{3}called as: {4}\n"
                            "built with: {5}\n{6}",
                            seed(), change.name, change.before.kind, change.before.code,
                            change.before.call, compiler, results[change.name]);
      results.erase(change.name);
    }
  return results;
}

void FixProperty::expectResults(ArrayRef<Change> changes, StringRef compiler,
                                const Results &expected) {
  Results actual = run(changes, Version::Fixed, compiler);
  std::vector<Change> suspects;
  for (const Change &change : changes)
    if (expected.contains(change.name) && actual.contains(change.name) &&
        actual[change.name] != expected.at(change.name) && !reported_.contains(change.name))
      suspects.push_back(change);
  // The fix is not to blame if this compiler gets the original wrong too. Clang 22 does that when
  // it vectorizes some loops with an `unsigned char` counter.
  Results originals = run(suspects, Version::Original, compiler);
  for (const Change &change : suspects) {
    if (originals[change.name] != expected.at(change.name)) {
      std::cout << text("seed {0}: {1} is miscompiled even before its fix, by {2}\n", seed(),
                        change.name, compiler);
      continue;
    }
    reported_.insert(change.name);
    ADD_FAILURE() << text("seed {0}: a fix broke {1} ({2})\n{3}became\n{4}called as: {5}\n"
                          "built with: {6}\nbefore: {7}\nafter: {8}",
                          seed(), change.name, change.before.kind, change.before.code, change.after,
                          change.before.call, compiler, expected.at(change.name),
                          actual[change.name]);
  }
}

} // namespace lanelint
