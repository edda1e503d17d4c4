#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class CommandLine : public Sandbox {
protected:
  CommandLine() {
    write("sum.c", kSumLoop);
    write("clean.c", "void f(int *a, int n) { for (int i = 0; i < n; ++i) a[i] += 1; }\n");
  }
};

TEST_F(CommandLine, PrintsAFindingAsACompilerDoes) {
  const Outcome run = shell("lanelint sum.c -- -O2");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out,
              testing::StartsWith(
                  "sum.c:3:3: warning: the floating-point sum in 's' must be taken in order, "
                  "which stops vectorization [simd-reduction]\n"
                  "    3 |   for (int i = 0; i < n; ++i)\n"
                  "      |   ^~~~~~~~~~~~~~~~~~~~~~~~~~~\n"
                  "  note: "));
  EXPECT_EQ(run.err, "lanelint: 1 warning in 1 file\n");
}

TEST_F(CommandLine, IsSilentOnCleanCode) {
  const Outcome run = shell("lanelint clean.c");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "");
}

TEST_F(CommandLine, ColoursATerminalOnly) {
  EXPECT_THAT(shell("lanelint sum.c").out, Not(HasSubstr("\033[")));
  EXPECT_THAT(shell("lanelint --color=always sum.c").out, HasSubstr("\033["));
  const char *inTerminal =
      R"(TERM=xterm python3 -c 'import pty; pty.spawn(["lanelint", "sum.c"])' </dev/null)";
  EXPECT_THAT(shell(inTerminal).out, HasSubstr("\033["));
  EXPECT_THAT(shell(text("NO_COLOR=1 {0}", inTerminal)).out, Not(HasSubstr("\033[0;1;35m")));
}

TEST_F(CommandLine, AnalyzesTheOthersWhenOneFileFails) {
  write("broken.c", "int f( {\n");
  const Outcome run = shell("lanelint --format=json .");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("broken.c: failed: it does not compile:\n  broken.c:1:8: error:"));
  EXPECT_THAT(run.err, HasSubstr("1 warning in 2 files; 1 file failed"));
  EXPECT_THAT(briefs(run.report()), ElementsAre("3 warning simd-reduction"));
}

// Programs depend on these fields: they may be added to, and never changed.
TEST_F(CommandLine, JsonHasTheFixedFields) {
  write(
      "k.cu",
      "__global__ void k(int *p) { p[8 * threadIdx.x] = 0; }\nvoid f(int *p) { k<<<1, 64>>>(p); }");
  const auto root = llvm::cantFail(
      llvm::json::parse(shell("lanelint report --format json --cuda-path none k.cu sum.c").out));
  EXPECT_EQ(root.getAsObject()->getInteger("schema"), 1);
  const std::map<std::string, std::string> fields{
      {"files", "path status reason"},
      {"findings", "rule level file line column function message notes assumptions related fixes"},
      {"accesses", "file line column kernel space op bytes requests actual ideal reason"},
      {"loops", "file line function vectorized width reason"},
      {"kernels", "name file line block registers shared_bytes occupancy"}};
  for (const auto &[list, names] : fields)
    for (const llvm::StringRef name : llvm::split(names, ' '))
      EXPECT_TRUE(root.getAsObject()->getArray(list)->front().getAsObject()->get(name))
          << list << " lack " << name.str();
  EXPECT_THAT(shell("lanelint --format=json sum.c").out, Not(HasSubstr("\"loops\"")));
}

TEST_F(CommandLine, ReportHasTables) {
  write("k.cu", "__global__ void k(int *p, int *at) { p[at[threadIdx.x]] = 0; }");
  const std::string out = shell("lanelint report --cuda-path=none clean.c k.cu").out;
  EXPECT_THAT(out, testing::ContainsRegex("clean.c:1 +f +4\n"));
  EXPECT_THAT(out,
              testing::ContainsRegex("at\\[threadIdx.x\\] +global load +4 +4 sectors, ideal 4"));
  EXPECT_THAT(out, HasSubstr("unknown: the address depends on data that the lanes load"));
}

TEST_F(CommandLine, ATemplateThatIsNeverInstantiatedIsNotClean) {
  write("k.cu", "template <class T> __global__ void scale(T *p) { p[8 * threadIdx.x] = 0; }");
  const Outcome run = shell("lanelint report --format=json --cuda-path=none k.cu");
  EXPECT_THAT(run.err,
              HasSubstr("k.cu: partial: the kernel template 'scale' is never instantiated"));
  EXPECT_FALSE(run.report().kernels.at(0).block);
}

TEST_F(CommandLine, OverridesTheNearestSettings) {
  write(".lanelint.yaml", "ignore: [simd-reduction]");
  write("inner/.lanelint.yaml", "exclude: [skipped.c]");
  write("inner/sum.c", kSumLoop);
  write("inner/skipped.c", kSumLoop);
  const Outcome run = shell("lanelint --format=json");
  ASSERT_EQ(run.report().findings.size(), 1U);
  EXPECT_EQ(run.report().findings[0].where.file, "inner/sum.c");
  EXPECT_THAT(run.err, HasSubstr("the settings exclude it: inner/skipped.c"));
  EXPECT_EQ(shell("lanelint --select 'simd-*' sum.c").status, 1);
  EXPECT_EQ(shell("lanelint --ignore=simd-call,simd-red* inner").status, 0);
}

TEST_F(CommandLine, AnExcludedFolderStaysExcludedWhateverItsOwnSettings) {
  write(".lanelint.yaml", "exclude: [vendor, '*/generated/*', sum.c]");
  write("vendor/.lanelint.yaml", "unheard-of: 1");
  write("vendor/sum.c", kSumLoop);
  write("generated/sum.c", kSumLoop);
  EXPECT_EQ(shell("lanelint").status, 0);
}

TEST_F(CommandLine, AHeaderOfUninstantiatedLoopsIsNotClean) {
  write("lib.hpp",
        "template <class T> void twice(T *a, int n) { for (int i = 0; i < n; ++i) a[i] *= 2; }");
  EXPECT_THAT(shell("lanelint lib.hpp").err,
              HasSubstr("lib.hpp: partial: its loops are in templates"));
}

TEST_F(CommandLine, ShowsNotesOnRequestAndTheyDoNotFailTheRun) {
  write("chain.c", "void f(float *a, int n) { for (int i = 1; i < n; ++i) a[i] *= a[i - 1]; }");
  EXPECT_EQ(shell("lanelint chain.c").out, "");
  const Outcome run = shell("lanelint --notes chain.c");
  EXPECT_THAT(
      run.out,
      HasSubstr("note: 'a[i - 1]' reads what the previous iteration wrote [simd-dependence]"));
  EXPECT_EQ(run.status, 0);
}

TEST_F(CommandLine, WritesToAFile) {
  EXPECT_EQ(shell("lanelint -o found.txt sum.c").out, "");
  EXPECT_THAT(readFile(path("found.txt")), HasSubstr("[simd-reduction]"));
}

TEST_F(CommandLine, RefusesBadUsageAndNamesTheCause) {
  write("empty/notes.txt", "");
  const std::map<std::string, std::string> errors{
      {"--selct a sum.c", "unknown option '--selct'; did you mean '--select'?"},
      {"--select simd-alias sum.c", "unknown rule 'simd-alias'; did you mean 'simd-aliasing'?"},
      {"--gpu=sm90 sum.c", "did you mean 'sm_90'?"},
      {"--format=jsno sum.c", "did you mean 'json'?"},
      {"--block=0 sum.c", "is not a block shape"},
      {"-j0 sum.c", "1 or more"},
      {"sum.c --gpu", "--gpu needs a value"},
      {"-O3 sum.c", "flags for the compiler go after '--'"},
      {"explain simt-bank", "did you mean 'simt-bank-conflict'?"},
      {"-- sum.c", "the files to analyze go before '--'"},
      {"sum.c -- cl.exe /O2", "takes MSVC's flags"},
      {"--gpu h100 sum.c", "The choices are"},
      {"absent.c", "cannot read 'absent.c'"},
      {"empty", "there are no C, C++ or GPU files in 'empty'"},
      {"empty/notes.txt", "is not a C, C++ or GPU file"},
      {"-p empty", "CMAKE_EXPORT_COMPILE_COMMANDS"},
      {"--cuda-path empty sum.c", "is not a CUDA toolkit"},
      {"-o clean.c sum.c", "would write over the source file"},
      {"-o absent/out.txt sum.c", "its folder does not exist"},
      {"sum.c >/dev/full", "cannot write the output"}};
  for (const auto &[arguments, error] : errors) {
    const Outcome run = shell("lanelint " + arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(error));
  }
}

TEST_F(CommandLine, ReadsSourcesAsPeopleSaveThem) {
  write("d\xC3\xA9j\xC3\xA0 vu/a b.c",
        "\xEF\xBB\xBF// caf\xE9\r\nfloat f(float *a, int n) {\r\n\tfloat s = 0;\r\n"
        "\tfor (int i = 0; i < n; ++i) s += a[i]; /* \xE9 */\r\n\treturn s;\r\n}");
  const Outcome run = shell("ln -s d*vu link && lanelint link d*vu");
  EXPECT_THAT(run.out, HasSubstr(" vu/a b.c:4:2: warning"));
  EXPECT_THAT(run.out, HasSubstr("    4 |         for (int i = 0; i < n; ++i) s += a[i]; /* "
                                 "\xEF\xBF\xBD */\n      |         ^~"));
  EXPECT_THAT(run.err, HasSubstr("1 warning in 1 file"));
}

TEST_F(CommandLine, ExplainsRulesAndKeepsTheirPageCurrent) {
  EXPECT_THAT(shell("lanelint rules").out, testing::ContainsRegex("simd-not-vectorized +note"));
  EXPECT_THAT(shell("lanelint explain lanelint-simt-bank-conflict").out,
              HasSubstr("float tile[32][33];"));
  EXPECT_EQ(shell("lanelint rules --format=markdown").out, readFile(sourcePath("docs/rules.md")))
      << "run: lanelint rules --format=markdown -o docs/rules.md";
}

TEST_F(CommandLine, TheReadmeShowsWhatTheExamplesGive) {
  const Outcome run =
      shell(text("cp -r '{0}' . && lanelint --cuda-path=none examples/", sourcePath("examples")));
  EXPECT_THAT(run.err, HasSubstr("6 warnings in 3 files"));
  const std::string readme = readFile(sourcePath("README.md"));
  const llvm::StringRef shown =
      llvm::StringRef(readme).split("```\nexamples/").second.split("```").first;
  ASSERT_FALSE(shown.empty());
  for (const llvm::StringRef finding : llvm::split(shown, "\n\n"))
    EXPECT_THAT(run.out, HasSubstr(finding.str()));
}

} // namespace
} // namespace lanelint
