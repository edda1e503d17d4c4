// The loop rewrites. A line of a fixture says what its finding must be offered:
//   // fix: SAFETY "words"     its first fix, whose title has the words
//   // refuse: "words"         no fix whose title has the words; "" for no fix at all
#include "clang-plugin/engine/Engine.h"
#include "tests/clang-plugin/rewrites/gpu/KernelRuns.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

std::vector<Fix> fixesOn(const Report &report, unsigned line) {
  std::vector<Fix> fixes;
  for (const Finding &finding : report.findings)
    if (finding.where.line == line)
      llvm::append_range(fixes, finding.fixes);
  return fixes;
}

std::string withFixes(const Report &report, StringRef source, Safety most) {
  std::vector<Edit> edits;
  for (const Finding &finding : report.findings)
    if (!finding.fixes.empty() && finding.fixes.front().safety <= most)
      mergeEdits(edits, finding.fixes.front().edits);
  return applyEdits(source, report.files.front().path, edits);
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class LoopFixture : public KernelRuns, public testing::WithParamInterface<std::string> {};

TEST_P(LoopFixture, GetsItsFixesAndKeepsItsResults) {
  const std::string source = readFile(sourcePath(GetParam()));
  const Report report = analyze(requestFor(sourcePath(GetParam()))).report;
  ASSERT_EQ(report.files.front().status, FileStatus::Analyzed) << report.files.front().reason;
  const llvm::Regex marker("// (fix|refuse): ([a-z]*) ?\"(.*)\"");
  StringRef rest = source;
  for (unsigned line = 1; !rest.empty(); ++line) {
    llvm::SmallVector<StringRef> parts;
    if (!marker.match(takeLine(rest), &parts))
      continue;
    SCOPED_TRACE(text("{0}:{1}", GetParam(), line));
    const std::vector<Fix> fixes = fixesOn(report, line);
    if (parts[1] == "refuse") {
      for (const Fix &fix : fixes)
        EXPECT_THAT(fix.title, Not(HasSubstr(parts[3].str())));
    } else if (fixes.empty()) {
      ADD_FAILURE() << "no fix";
    } else {
      EXPECT_EQ(safetyName(fixes.front().safety).str(), parts[2].str()) << fixes.front().title;
      EXPECT_THAT(fixes.front().title, HasSubstr(parts[3].str()));
    }
  }
  const StringRef name = llvm::sys::path::filename(GetParam());
  expectSameResults(name, source, withFixes(report, source, Safety::Safe), Inputs::Awkward);
  expectSameResults(name, source, withFixes(report, source, Safety::Unsafe), Inputs::Whole);
}

INSTANTIATE_TEST_SUITE_P(, LoopFixture,
                         testing::ValuesIn(sourceFiles("tests/fixtures/loop-rewrites",
                                                       {".c", ".cpp"})),
                         testName);

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class LoopCase : public KernelRuns, public testing::WithParamInterface<std::string> {};

TEST_P(LoopCase, VectorizesOrStaysAsItIs) {
  const std::string source = readFile(sourcePath(GetParam()));
  const std::string after = fixed("case.cpp", source, "--fix --unsafe-fixes");
  if (StringRef(GetParam()).contains("/same_")) {
    EXPECT_EQ(after, source);
    return;
  }
  EXPECT_TRUE(llvm::any_of(analyzeText("case.cpp", after).loops, [](const LoopRecord &loop) {
    return loop.vectorized;
  })) << after;
  expectSameResults("case.cpp", source, after, Inputs::Whole);
}

std::vector<std::string> loopCases() {
  std::vector<std::string> files = sourceFiles("tests/fixtures/cases/cpu-rewrites", {".cpp"});
  llvm::erase_if(files, [](StringRef file) { return file.contains("/mended_"); });
  return files;
}

INSTANTIATE_TEST_SUITE_P(, LoopCase, testing::ValuesIn(loopCases()), testName);

TEST(LoopText, KeepsCommentsTabsBracesAndLineEnds) {
  const StringRef source = "void f(float *__restrict a, float *__restrict b, int n)\r\n{\r\n"
                           "\tfor (int i = 0; i < n; i++)\r\n\t{\r\n"
                           "\t\t// Scale.\r\n\t\ta[i] *= 3; // in place\r\n"
                           "\t\t/* Gather. */\r\n\t\tb[i] +=\r\n\t\t\ta[i + 1];\r\n\t}\r\n}\r\n";
  EXPECT_EQ(withFixes(analyzeText("f.c", source), source, Safety::Safe),
            "void f(float *__restrict a, float *__restrict b, int n)\r\n{\r\n"
            "\tfor (int i = 0; i < n; i++)\r\n\t{\r\n"
            "\t\t/* Gather. */\r\n\t\tb[i] +=\r\n\t\t\ta[i + 1];\r\n"
            "\t\t// Scale.\r\n\t\ta[i] *= 3; // in place\r\n\t}\r\n}\r\n");
}

TEST(LoopText, ChoosesNamesThatAreFree) {
  const StringRef source = "#define split 3\n"
                           "void f(float *__restrict a, int pivot, int n) {\n"
                           "  for (int i = 0; i < n; i++)\n    a[i] = a[pivot] + 1;\n}\n";
  const std::string after = withFixes(analyzeText("f.c", source), source, Safety::Safe);
  EXPECT_THAT(after, HasSubstr("int split2 = pivot >= 0 && pivot < n ? pivot + 1 : n;"));
  EXPECT_THAT(after, HasSubstr("float pivot2 = a[pivot];"));
}

TEST(MathFlags, AreTheFewestThatWork) {
  const auto titles = [](StringRef call, const Arguments &flags) {
    const std::string source = "float sqrtf(float), expf(float);\n"
                               "void f(float *__restrict a, int n) {\n"
                               "  for (int i = 0; i < n; i++)\n    a[i] = " +
                               call.str() + "(a[i]);\n}\n";
    std::vector<std::string> found;
    for (const Fix &fix : fixesOn(analyzeText("f.c", source, flags), 3))
      found.push_back(
          text("{0} {1}", safetyName(fix.safety), StringRef(fix.title).split(',').first));
    return found;
  };
  EXPECT_THAT(titles("sqrtf", {}), ElementsAre("manual build with -fno-math-errno"));
  EXPECT_THAT(titles("expf", {}),
              ElementsAre("manual build with -fno-math-errno -fveclib=libmvec"));
  EXPECT_THAT(titles("expf", {"-fno-math-errno"}),
              ElementsAre("manual build with -fveclib=libmvec"));
}

TEST(GccBuild, GetsNoFixThatOnlyClangGainsFrom) {
  Request request = requestFor("/unsaved/f.c");
  request.command.arguments = {"gcc", "-O3"};
  request.buffers[request.command.file] =
      kSumLoop.str() +
      "float least(const float *a, int n) {\n  float m = 9;\n"
      "  for (int i = 0; i < n; ++i)\n    if (a[i] < m) m = a[i];\n  return m;\n}\n";
  const Report report = analyze(request).report;
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_THAT(fixesOn(report, 3), ElementsAre(Field(&Fix::title, HasSubstr("partial results"))));
  EXPECT_THAT(fixesOn(report, 9), Each(Field(&Fix::title, Not(HasSubstr("fmin")))));
}

} // namespace
} // namespace lanelint
