// Baselines, changed lines, settings by path, and ranking.
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string sumNamed(StringRef name) {
  return text("float {0}{1}", name, kSumLoop.drop_front(kSumLoop.find('(')));
}

class Adoption : public Sandbox {
protected:
  Adoption() { write("a.c", sumNamed("old")); }

  /// "file function" for each finding.
  [[nodiscard]] std::vector<std::string> shown(StringRef arguments) const {
    const Outcome outcome = shell(text("lanelint --format=json {0} -- -O3", arguments));
    EXPECT_NE(outcome.status, 2) << outcome.err;
    std::vector<std::string> found;
    for (const Finding &finding : outcome.report().findings)
      found.push_back(finding.where.file + " " + finding.function);
    return found;
  }

  void git(StringRef words) const {
    const Outcome outcome = shell(text("git -c user.name=t -c user.email=t@t.invalid {0}", words));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  void commitAll() const {
    write(".gitignore", ".*\n");
    git("init -q -b main");
    git("add -A");
    git("commit -qm all");
  }
};

TEST_F(Adoption, ABaselineHidesTheOldAndShowsTheNew) {
  const Outcome written = shell("lanelint --write-baseline known.json . -- -O3");
  EXPECT_EQ(written.status, 0);
  EXPECT_THAT(written.err, HasSubstr("known.json now holds 1 finding"));
  const Outcome quiet = shell("lanelint --baseline known.json . -- -O3");
  EXPECT_EQ(quiet.status, 0);
  EXPECT_THAT(quiet.err, HasSubstr("not shown: 1 finding in the baseline"));
  write("a.c", sumNamed("fresh") + sumNamed("old"));
  EXPECT_THAT(shown("--baseline known.json ."), ElementsAre("a.c fresh"));
}

TEST_F(Adoption, ABaselineSurvivesMovesLayoutAndRenames) {
  EXPECT_EQ(shell("lanelint --write-baseline known.json . -- -O3").status, 0);
  write("a.c",
        "\r\n\r\nfloat old(const float *a, int n) {\r\n\tfloat s = 0;\r\n"
        "\tfor(int i=0; i<n; ++i) { // all\r\n\t\ts += a[i];\r\n\t}\r\n\treturn s;\r\n}\r\n");
  EXPECT_THAT(shown("--baseline known.json ."), IsEmpty());
  write("a.c", sumNamed("renamed"));
  EXPECT_THAT(shown("--baseline known.json ."), IsEmpty());
  write("src/moved.c", sumNamed("old"));
  EXPECT_EQ(shell("rm a.c").status, 0);
  EXPECT_THAT(shown("--baseline known.json ."), IsEmpty());
  EXPECT_EQ(shell("cd src && lanelint --baseline ../known.json moved.c -- -O3").status, 0);
}

TEST_F(Adoption, ReadsVersion1OfBaselinesAsPeopleSaveThem) {
  write("known.json", "\xEF\xBB\xBF{\r\n\"version\": 1, \"findings\": [\r\n"
                      R"j({"file": "a.c", "function": "old", "rule": "simd-reduction", )j"
                      R"j("source": "for (int i = 0; i < n; ++i)"})j"
                      "\r\n]}\r\n");
  EXPECT_THAT(shown("--baseline known.json ."), IsEmpty());
}

TEST_F(Adoption, WritingABaselineForSomeFilesKeepsTheOthers) {
  write("b.c", sumNamed("other"));
  EXPECT_EQ(shell("lanelint --write-baseline known.json . -- -O3").status, 0);
  EXPECT_THAT(shell("lanelint --write-baseline known.json a.c -- -O3 -ffast-math").err,
              HasSubstr("now holds 1 finding"));
  EXPECT_THAT(shown("--baseline known.json ."), ElementsAre("a.c old"));
}

TEST_F(Adoption, AHeadersEntryGoesOnlyAfterARunOverAllItsIncluders) {
  write("inc/h.h", "static inline " + sumNamed("shared"));
  write("src/b.c", "#include \"../inc/h.h\"\n");
  const auto update = [&](StringRef words) {
    return shell(text("lanelint --write-baseline known.json {0}", words)).err;
  };
  EXPECT_THAT(update("src -- -O3"), HasSubstr("now holds 1 finding"));
  EXPECT_THAT(update("src/b.c -- -O3 -ffast-math"), HasSubstr("now holds 1 finding"));
  EXPECT_THAT(update("src -- -O3 -ffast-math"), HasSubstr("now holds 0 findings"));
}

TEST_F(Adoption, AMergeKeepsTheEntriesOfRulesThatDidNotRun) {
  EXPECT_THAT(shell("lanelint --write-baseline known.json . -- -O3 && "
                    "lanelint --ignore simd-reduction --format=json -o run.json . -- -O3 && "
                    "lanelint merge run.json --write-baseline known.json 2>&1")
                  .out,
              HasSubstr("now holds 1 finding"));
  EXPECT_THAT(shell("lanelint --baseline known.json -o known.json .").err,
              HasSubstr("-o would write over 'known.json'"));
}

TEST_F(Adoption, ABadBaselineIsRefusedAndNeverOverwritten) {
  for (const auto &[contents, cause] : std::map<std::string, std::string>{
           {R"({"version": 2, "findings": []})", "reads version 1 of baselines, not 2"},
           {R"({"version": 1, "findings": [{"file": 3}]})", "entry 1 needs"},
           {"{\n<<<<<<< HEAD\n", "merge conflict"},
           {std::string(100000, '['), "not valid JSON"},
           {"[]", "is not a baseline"}}) {
    write("known.json", contents);
    for (const StringRef flag : {"--baseline", "--write-baseline"}) {
      const Outcome outcome = shell(text("lanelint {0} known.json a.c", flag));
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_EQ(readFile(path("known.json")), contents);
  }
}

TEST_F(Adoption, ShowsOnlyWhatChangedSinceARevision) {
  write("caf\xC3\xA9 b.c", sumNamed("edited"));
  commitAll();
  EXPECT_THAT(shown("--changed-since HEAD ."), IsEmpty());
  write("a.c", sumNamed("added") + "\nint gap;\n" + sumNamed("old"));
  write("new.c", sumNamed("untracked"));
  write(".gitattributes", "*.c -diff\n");
  EXPECT_EQ(shell("sed -i 's/+= a/+= 2 * a/' caf*.c").status, 0);
  EXPECT_THAT(shown("--changed-since HEAD ."),
              ElementsAre("a.c added", "caf\xC3\xA9 b.c edited", "new.c untracked"));
}

TEST_F(Adoption, ChangesOnTheOtherBranchAreNotOurs) {
  commitAll();
  git("branch topic");
  write("a.c", "int gone;\n");
  git("commit -qam gone");
  git("checkout -q topic");
  EXPECT_THAT(shown("--changed-since main ."), IsEmpty());
}

TEST_F(Adoption, NamesAMissingRepositoryOrRevision) {
  EXPECT_THAT(shell("GIT_DIR=absent lanelint --changed-since main .").err,
              HasSubstr("needs a git repository"));
  commitAll();
  const Outcome outcome = shell("lanelint --changed-since=--output=x .");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("git knows no revision '--output=x'"));
}

TEST_F(Adoption, FixesOnlyWhatIsShown) {
  commitAll();
  write("a.c", sumNamed("added") + "\nint gap;\n" + sumNamed("old"));
  EXPECT_EQ(shell("lanelint --fix --unsafe-fixes --changed-since HEAD . -- -O3").status, 0);
  EXPECT_THAT(shown("."), ElementsAre("a.c old"));
}

TEST_F(Adoption, OverridesFollowTheFileOfTheFinding) {
  write("a.c", "#include \"vendor/v.h\"\n#include \"hot/h.h\"\n" + sumNamed("own"));
  write("vendor/v.h", sumNamed("vendored"));
  write("hot/h.h", sumNamed("hot"));
  write(".lanelint.yaml", "overrides:\n"
                          "  - paths: [vendor]\n    ignore: [simd-*]\n"
                          "  - paths: [hot]\n    rules: {simd-reduction: {level: error}}\n");
  EXPECT_THAT(briefs(shell("lanelint --format=json a.c -- -O3").report()),
              ElementsAre("5 warning simd-reduction", "3 error simd-reduction"));
  write(".lanelint.yaml", "overrides:\n  - path: [vendor]\n");
  EXPECT_THAT(shell("lanelint a.c").err,
              AllOf(HasSubstr(".lanelint.yaml:2"), HasSubstr("'paths'")));
}

TEST_F(Adoption, SettingsOfSeveralFoldersAgreeOnAHeader) {
  write("inc/h.h", "static inline " + sumNamed("shared"));
  write("src/b.c", "#include \"../inc/h.h\"\n");
  write("src/.lanelint.yaml", "fixes: false\n");
  write(".lanelint.yaml", "overrides: [{paths: [.], ignore: [simd-reduction]}]\n");
  EXPECT_THAT(shown("."), IsEmpty());
  write(".lanelint.yaml", "");
  write("inc/.lanelint.yaml", "exclude: [h.h]\n");
  EXPECT_THAT(shown("."), ElementsAre("a.c old"));
  write("inc/.lanelint.yaml", "");
  write("src/.lanelint.yaml", "exclude: [../inc/]\n");
  EXPECT_THAT(shown("src"), IsEmpty());
}

TEST_F(Adoption, AHeadersFindingAppearsOnceAndIsCountedByRule) {
  write("h.h", "static " + sumNamed("shared"));
  for (const StringRef name : {"b", "c", "d"})
    write(name.str() + ".c",
          text("#include \"h.h\"\nfloat {0}(float *a, int n) {{ return shared(a, n); }", name));
  EXPECT_THAT(shown("-j1 ."), ElementsAre("a.c old", "h.h shared"));
  EXPECT_THAT(shell("lanelint . -- -O3").err, HasSubstr("2  simd-reduction (2 with a fix)"));
}

constexpr StringRef kNest = "void nest(float *restrict out, const float *restrict a, int n) {\n"
                            "  for (int r = 0; r < n; ++r) {\n"
                            "    float s = 0;\n"
                            "    for (int i = 0; i < n; ++i)\n"
                            "      s += a[r * n + i];\n"
                            "    out[r] = s;\n"
                            "  }\n"
                            "}\n";

TEST_F(Adoption, RanksByWaste) {
  write("b.c", kNest);
  EXPECT_THAT(shown("."), ElementsAre("a.c old", "b.c nest"));
  EXPECT_THAT(shown("--sort waste ."), ElementsAre("b.c nest", "a.c old"));
}

TEST_F(Adoption, RanksByTheHeatOfAProfile) {
  write("b.c", kNest);
  write("z.c", "static " + sumNamed("hot") +
                   "void nest(float *, const float *, int);\n"
                   "float a[1000], out[10];\n"
                   "int main(int n, char **) {\n"
                   "  nest(out, a, 10);\n"
                   "  return hot(a, 1000 * n);\n"
                   "}\n");
  for (const StringRef kind : {"-fprofile-instr-generate", "-fprofile-generate"}) {
    const Outcome run =
        shell(text("clang-22 -w -O3 {0} a.c b.c z.c && LLVM_PROFILE_FILE=run.profraw ./a.out && "
                   "llvm-profdata-22 merge run.profraw -o run.profdata && rm run.profraw",
                   kind));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(shown("--profile run.profdata ."), ElementsAre("z.c hot", "b.c nest", "a.c old"));
    const Report report =
        shell("lanelint --format=json --profile run.profdata z.c -- -O3").report();
    // Clang adds one to each count of a branch, which halves the trips of a loop that starts once.
    EXPECT_THAT(report.findings.at(0).heat.value_or(0), AllOf(testing::Ge(500), testing::Le(1001)))
        << kind.str();
  }
  EXPECT_THAT(shell("lanelint --profile a.c a.c").err, HasSubstr("cannot use the profile 'a.c'"));
}

} // namespace
} // namespace lanelint
