#include "core/SettingsFile.h"
#include "core/Suppression.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

llvm::Expected<Settings> parse(llvm::StringRef contents) {
  return parseSettings(contents, "/p/.lanelint.yaml");
}

// Every later release must read this file in the same way.
TEST(Settings, ReadsVersion1) {
  const Settings settings =
      llvm::cantFail(parse(readFile(sourcePath("tests/fixtures/settings-v1.yaml"))));
  EXPECT_TRUE(settings.enabled(kSimtBankConflict));
  EXPECT_TRUE(settings.enabled(kSimdAliasing));
  EXPECT_FALSE(settings.enabled(kSimdCall));
  EXPECT_FALSE(settings.enabled(kSimtAosLayout));
  EXPECT_TRUE(settings.excludes("/p/third_party/a/b.h"));
  EXPECT_TRUE(settings.excludes("/p/src/generated/a.cpp"));
  EXPECT_FALSE(settings.excludes("/p/third_party_not/b.h"));
  EXPECT_TRUE(settings.notes);
  EXPECT_EQ(settings.gpu, "sm_80");
  EXPECT_EQ(settings.block, Shape({32, 8, 1}));
  EXPECT_EQ(settings.timeoutSeconds, 600U);
  EXPECT_EQ(settings.levels.at("simt-bank-conflict"), Level::Error);
  EXPECT_EQ(settings.option(kSimtBankConflict, "min-ratio"), 4);
  EXPECT_EQ(settings.option(kSimtUncoalescedAccess, "min-ratio"), 1.5);
}

TEST(Settings, AreReadAsPeopleSaveThem) {
  for (const char *contents :
       {"\xEF\xBB\xBFignore: [simd-call]\r\n", "---\nignore:\n  - lanelint-simd-call\n",
        "# caf\xE9\nignore: simd-call, simd-aliasing", "ignore: [simd-call]\nselect: ['*']"})
    EXPECT_FALSE(llvm::cantFail(parse(contents)).enabled(kSimdCall)) << contents;
  EXPECT_TRUE(llvm::cantFail(parse("# nothing yet\n")).disabled.empty());
}

TEST(Settings, RefuseWhatIsUnknownAndNameTheNearest) {
  EXPECT_EQ(errorOf(parse("notes: true\nselcet: [a]")),
            "/p/.lanelint.yaml:2: unknown key 'selcet'; did you mean 'select'?");
  const std::map<std::string, std::string> errors{
      {"ignore: [bank-conflict]", "did you mean 'simt-bank-conflict'?"},
      {"gpu: sm_91", "unknown GPU 'sm_91'; did you mean 'sm_90'?"},
      {"rules: {simd-cal: {level: note}}", "did you mean 'simd-call'?"},
      {"rules: {simt-aos-layout: {ratio: 2}}", "did you mean 'min-ratio'?"},
      {"rules: {simt-aos-layout: {min-ratio: 0.5}}", "must be a number, 1 or more"},
      {"rules: {simd-call: {level: warn}}", "did you mean 'warning'?"},
      {"block: [64, 64]", "more than 2048 threads"},
      {"version: 2", "reads version 1"},
      {"notes: true\nnotes: false", "'notes' is set twice"},
      {"- a\n- b", "expected lines of the form"},
      {"ignore: [*-call]", "in quotes"},
      {"ignore: [a", "not valid YAML"}};
  for (const auto &[contents, error] : errors)
    EXPECT_THAT(errorOf(parse(contents)), HasSubstr(error));
}

TEST(Settings, ChangeLevelsAndThresholds) {
  Settings settings{.minGain = 1};
  settings.levels["simd-reduction"] = Level::Error;
  EXPECT_THAT(briefs(analyzeText("a.c", kSumLoop, {}, settings)),
              ElementsAre("3 error simd-reduction"));
  const char *everyOther = "__global__ void k(int *p) { p[2 * threadIdx.x] = 0; }";
  EXPECT_THAT(briefs(analyzeText("a.cu", everyOther, {}, settings)),
              ElementsAre("1 warning simt-uncoalesced-access"));
  settings.options["simt-uncoalesced-access"]["min-ratio"] = 2.5;
  EXPECT_THAT(briefs(analyzeText("a.cu", everyOther, {}, settings)), ElementsAre());
}

/// Writes the marker for each @, which clang-tidy would otherwise take for its own.
std::string marked(llvm::StringRef source) {
  return llvm::join(llvm::split(source, '@'), std::string("NO") + "LINT");
}

std::vector<unsigned> silenced(llvm::StringRef source) {
  const Suppressions suppressions(marked(source));
  std::vector<unsigned> lines;
  for (unsigned line = 1; line < 6; ++line)
    if (suppressions.covers(line, "simd-call"))
      lines.push_back(line);
  return lines;
}

TEST(Suppression, WorksAsInClangTidy) {
  EXPECT_THAT(silenced("a // @\nb // @(simd-call)\nc /* @(x, lanelint-simd-*) */\nd // "
                       "@(simd-aliasing)\ne // @()"),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(silenced("// @NEXTLINE(lanelint-*)\r\na\r\nb"), ElementsAre(2));
  EXPECT_THAT(silenced("a\n// @BEGIN(simd-call)\nb\n// @END(simd-call)\nc"), ElementsAre(2, 3, 4));
  EXPECT_THAT(silenced("// @BEGIN(simd-call)\nb\n// @END\n// @ED"), ElementsAre());
  EXPECT_THAT(Suppressions(marked("// @BEGIN(a)\n// @END")).unmatched(), ElementsAre(2, 1));
}

TEST(Suppression, SilencesAFinding) {
  const std::string source =
      marked("float f(float *a, int n) { float s = 0; // @NEXTLINE(simd-reduction)\n"
             "for (int i = 0; i < n; ++i) s += a[i];\n"
             "for (int i = 0; i < n; ++i) s *= a[i]; return s; } // @END");
  const Report report = analyzeText("a.c", source);
  EXPECT_THAT(briefs(report), ElementsAre("3 warning simd-reduction"));
  EXPECT_THAT(report.notices, ElementsAre(HasSubstr("a.c:3: this")));
}

} // namespace
} // namespace lanelint
