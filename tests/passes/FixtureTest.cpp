// Lints the fixtures, which carry their own expectations:
//   // expect: RULE "words"     a warning on this line, or with it as related, that says the words
//   // expect-any: RULE         the same, or a note
//   // expect-note: RULE        a note
//   // figure: OP SPACE RATIO   actual over ideal for the line; `unknown` for none
//   // flags: ...               more flags for the file, or a whole command
//   // gpu: NAMES               as --gpu
//   // any-gain                 as --min-gain=1, for a test of what is certain and not of what pays
//   // exact: RULE              every note of that rule is marked too
// A line may have several markers. Any other warning is a false alarm.
#include "clang-plugin/engine/Engine.h"
#include "core/Catalogue.h"
#include "tests/support/Census.h"

#include <llvm/Support/Regex.h>

namespace lanelint {
namespace {

using llvm::StringRef;

bool covers(const Finding &finding, unsigned line) {
  return finding.where.line == line ||
         llvm::any_of(finding.related, [&](const Location &place) { return place.line == line; });
}

std::string wordsOf(const Finding &finding) {
  return text("{0}\n{1}\n{2}", finding.message, llvm::join(finding.notes(), "\n"),
              llvm::join(finding.assumptions, "\n"));
}

/// 0 if no access of that kind on the line has figures.
double ratioOn(const Report &report, unsigned line, StringRef op, StringRef space) {
  Figures sum;
  for (const AccessRecord &access : report.accesses)
    if (access.where.line == line && opName(access.op) == op && spaceName(access.space) == space &&
        access.figures)
      sum = {sum.actual + access.figures->actual * access.requests,
             sum.ideal + access.figures->ideal * access.requests};
  return sum.ideal > 0 ? sum.ratio() : 0;
}

Report lint(const std::string &file) {
  const std::string contents = readFile(sourcePath(file));
  Arguments flags;
  for (const StringRef flag :
       llvm::split(StringRef(contents).split("// flags: ").second.split('\n').first, ' '))
    if (!flag.empty())
      flags.push_back(flag.str());
  if (StringRef(file).contains("cases/hazards") && file.ends_with(".cpp"))
    flags = {"-O2", "-march=x86-64-v4"};
  Request request = requestFor(sourcePath(file), flags);
  if (!flags.empty() && !flags.front().starts_with('-'))
    request.command.arguments = flags;
  request.settings.gpu = StringRef(contents).split("// gpu: ").second.split('\n').first;
  if (StringRef(contents).contains("// any-gain") || StringRef(file).contains("gpu-measured"))
    request.settings.minGain = 1;
  Report report = analyze(request).report;
  EXPECT_EQ(report.files.front().status, FileStatus::Analyzed) << report.files.front().reason;
  expectAllAccountedFor(request, report);
  return report;
}

struct Expectation {
  StringRef suffix;
  StringRef rule;
  StringRef words;
};

void checkExpectation(const Report &report, unsigned line, const Expectation &expected) {
  const auto found = llvm::find_if(report.findings, [&](const Finding &f) {
    return f.rule.name() == expected.rule && covers(f, line);
  });
  ASSERT_NE(found, report.findings.end())
      << "missed, among " << testing::PrintToString(briefs(report));
  EXPECT_THAT(wordsOf(*found), testing::HasSubstr(expected.words.str()));
  if (expected.suffix != "-any")
    EXPECT_EQ(found->level == Level::Note, expected.suffix == "-note") << wordsOf(*found);
}

void checkMarkers(const std::string &file) {
  const Report report = lint(file);
  const llvm::Regex expectation("^expect(-any|-note)?: ([a-z-]+)( \"(.*)\")?");
  const llvm::Regex figure("// figure: ([a-z]+) ([a-z]+) ([a-z0-9.]+)");
  std::set<std::pair<unsigned, std::string>> marked;
  const std::string contents = readFile(sourcePath(file));
  StringRef rest = contents;
  for (unsigned line = 1; !rest.empty(); ++line) {
    const StringRef source = takeLine(rest);
    SCOPED_TRACE(text("{0}:{1}: {2}", file, line, source));
    llvm::SmallVector<StringRef> parts;
    if (figure.match(source, &parts)) {
      const double wanted = parts[3] == "unknown" ? 0 : std::stod(parts[3].str());
      EXPECT_NEAR(ratioOn(report, line, parts[1], parts[2]), wanted, wanted * 0.03);
      EXPECT_TRUE(llvm::any_of(report.accesses, [&](const AccessRecord &access) {
        return access.where.line == line && access.requests > 0 &&
               access.reason.empty() == (wanted > 0);
      }));
    }
    for (const StringRef marker : llvm::split(source, "// "))
      if (expectation.match(marker, &parts)) {
        marked.emplace(line, parts[2]);
        checkExpectation(report, line, {parts[1], parts[2], parts[4]});
      }
  }
  for (const Finding &finding : report.findings) {
    EXPECT_FALSE(finding.advice.empty()) << "every finding says what to change";
    if (finding.level != Level::Note ||
        StringRef(contents).contains("// exact: " + finding.rule.name()))
      EXPECT_TRUE(marked.contains({finding.where.line, finding.rule.name()}))
          << "false alarm at " << finding.where.brief() << ": " << wordsOf(finding);
  }
}

using Marked = testing::TestWithParam<std::string>;
TEST_P(Marked, GetsItsFindingsAndNoOthers) { checkMarkers(GetParam()); }
INSTANTIATE_TEST_SUITE_P(Simd, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/simd", {".c", ".cpp"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Simt, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/simt", {".cu"})), testName);
INSTANTIATE_TEST_SUITE_P(Dialects, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/dialects",
                                                       {".cu", ".hip", ".cl", ".asc"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Loops, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/cpu-loops", {".cpp"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Causes, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/cpu-causes",
                                                       {".c", ".cpp"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Branches, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/gpu-divergence",
                                                       {".cu"})),
                         testName);

INSTANTIATE_TEST_SUITE_P(Hazards, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/hazards",
                                                       {".cpp", ".cu"})),
                         testName);

INSTANTIATE_TEST_SUITE_P(Faults, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/faults",
                                                       {".cpp", ".cu"})),
                         testName);
INSTANTIATE_TEST_SUITE_P(Projects, Marked,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/gpu-projects",
                                                       {".cu"})),
                         testName);

using Measured = testing::TestWithParam<std::string>;
TEST_P(Measured, AgreesWithTheProfiler) {
  const Report report = lint(GetParam());
  std::map<std::pair<unsigned, std::string>, double> worst;
  for (const auto &row : readTable("tests/fixtures/cases/gpu-measured/measured.tsv")) {
    if (!GetParam().ends_with("/" + row.at("file")))
      continue;
    // nvcc puts a few loads on the line that uses the value.
    unsigned line = std::stoi(row.at("line"));
    line -= ratioOn(report, line, row.at("op"), row.at("space")) == 0 ? 1 : 0;
    const double ratio = std::stod(row.at("ratio"));
    EXPECT_NEAR(ratioOn(report, line, row.at("op"), row.at("space")), ratio, ratio * 0.01)
        << "line " << line;
    worst[{line, row.at("space")}] = std::max(worst[{line, row.at("space")}], ratio);
  }
  EXPECT_FALSE(worst.empty());
  for (const auto &[place, ratio] : worst) {
    const bool flagged = llvm::any_of(report.findings, [&](const Finding &f) {
      return f.level == Level::Warning && llvm::Regex("bank|coalesced|aos").match(f.rule.name()) &&
             covers(f, place.first) && (f.rule == kSimtBankConflict) == (place.second == "shared");
    });
    EXPECT_EQ(flagged, ratio >= 1.5) << "line " << place.first;
  }
}
INSTANTIATE_TEST_SUITE_P(H100, Measured,
                         testing::ValuesIn(sourceFiles("tests/fixtures/cases/gpu-measured",
                                                       {".cu"})),
                         testName);

TEST(Fixtures, ThoseWithoutMarkersHaveAVerdictForEverything) {
  for (const char *folder :
       {"cases/fix-traps", "cases/cpu-rewrites", "loop-rewrites", "hosts", "standin"})
    for (const std::string &file :
         sourceFiles(text("tests/fixtures/{0}", folder), {".c", ".cpp", ".cu", ".hip", ".cl"})) {
      SCOPED_TRACE(file);
      const bool isGpu = dialectOf(sourceLanguage(file).value_or(Language::C)).has_value();
      Request request = requestFor(sourcePath(file), isGpu ? Arguments() : Arguments{"-fopenmp"});
      request.settings.fixes = false;
      // A file that needs flags of its own fails, which is an account too.
      if (const Report report = analyze(request).report;
          report.files.front().status != FileStatus::Failed)
        expectAllAccountedFor(request, report);
    }
}

using Example = testing::TestWithParam<std::string>;
TEST_P(Example, IsReportedIfBadAndNotIfGood) {
  const RuleInfo &rule =
      llvm::cantFail(findRule(StringRef(GetParam()).split('/').second.split('.').first));
  const std::string name = "example." + (rule.language == "cuda" ? "cu" : rule.language);
  // Most small examples stream, which is another rule's note.
  Settings settings{.notes = true};
  if (rule.name != "simt-narrow-access")
    settings.disabled = {"simt-narrow-access"};
  // Overlap pays only where few blocks run.
  if (rule.name == "simt-blocking-copy")
    settings.disabled.insert("simt-launch-shape");
  Request bad = requestFor(text("/unsaved/{0}", name));
  bad.settings = settings;
  bad.buffers[bad.command.file] = rule.bad;
  EXPECT_THAT(briefs(analyze(bad).report), testing::ElementsAre(testing::EndsWith(
                                               text("{0} {1}", levelName(rule.level), rule.name))));
  EXPECT_THAT(briefs(analyzeText(name, rule.good, {}, settings)), testing::IsEmpty());
}
std::vector<std::string> ruleFiles() {
  std::vector<std::string> files = sourceFiles("rules", {".yaml"});
  std::erase_if(files, [](StringRef file) { return file.contains("targets/"); });
  return files;
}
INSTANTIATE_TEST_SUITE_P(Rules, Example, testing::ValuesIn(ruleFiles()), testName);

} // namespace
} // namespace lanelint
