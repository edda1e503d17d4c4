// lanelint-clangd, through the language server protocol.
#include "tests/support/HostSupport.h"
#include "tools/lanelint-clangd/CarryOver.h"

#include <llvm/Support/FileSystem.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;
using testing::StartsWith;

constexpr const char *kSum = "3 lanelint-simd-reduction";
constexpr const char *kConflict = "5 lanelint-simt-bank-conflict";
constexpr const char *kNvcc =
    "nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -std=c++17 "
    "--generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler=-fPIC,-Wall -Xptxas -v "
    "--expt-relaxed-constexpr -rdc=true -x cu";

class Clangd : public Sandbox {
protected:
  void database(const std::map<std::string, std::string> &commands) const {
    write("build/compile_commands.json", databaseOf(path(""), commands));
  }
};

std::string replaced(StringRef contents, StringRef from, StringRef to) {
  const auto [before, after] = contents.split(from);
  return (before + to + after).str();
}

TEST_F(Clangd, FollowsTheUnsavedBufferBelowItsHeaders) {
  const std::string file = path("sum.cpp");
  write("sum.cpp", "int saved;\n");
  Editor editor;
  editor.type(file, kSumLoop);
  ASSERT_THAT(editor.settle(file, {kSum}), ElementsAre(kSum));
  EXPECT_THAT(text("{0}", editor.diagnostics(file).front()),
              testing::Not(HasSubstr("clang.llvm.org")));

  const std::string below = "#include <stddef.h>\n#include <stdarg.h>\n" + kSumLoop.str();
  editor.type(file, below);
  const std::vector<std::string> moved{"5 lanelint-simd-reduction"};
  ASSERT_EQ(editor.settle(file, moved), moved);
  const auto fixes = editor.quickFixes(file, editor.diagnostics(file).front());
  ASSERT_THAT(fixes,
              Contains(Pair(StartsWith("fix (unsafe): let this loop"),
                            HasSubstr("#ifdef __clang__\n    #pragma clang fp reassociate(on)"))));
  editor.type(file, fixes.front().second);
  EXPECT_THAT(editor.settle(file, {}), IsEmpty());
  EXPECT_EQ(readFile(file), "int saved;\n");
}

TEST_F(Clangd, AnEditInOneFunctionKeepsTheOthersFindingsAndGetsItsFixes) {
  const std::string file = path("a.cpp");
  const std::string first = replaced(kSumLoop, "sum(", "first(");
  const auto second = [&](StringRef type) {
    return first + replaced(kSumLoop, "float s =", type.str() + " s =");
  };
  const Arguments both{kSum, "9 lanelint-simd-reduction"};
  Editor editor;
  editor.type(file, second("float"));
  ASSERT_EQ(editor.settle(file, both), both);
  editor.type(file, second("\ndouble"));
  EXPECT_THAT(editor.next(file), ElementsAre(kSum, "10 lanelint-simd-reduction"));
  EXPECT_THAT(editor.quickFixes(file, editor.diagnostics(file).back()), Not(IsEmpty()));
  editor.type(file, first + replaced(kSumLoop, "s +=", "s ="));
  EXPECT_THAT(editor.next(file), ElementsAre(kSum));
}

TEST_F(Clangd, ANewerEditReplacesAWorkerThatHangs) {
  const std::string file = path("a.cpp");
  write("compile_flags.txt", kEndlessFlag);
  // Only a replacement, and not this limit, can end the first analysis within the test's own.
  write(".lanelint.yaml", "timeout: 3600\n");
  Editor editor;
  editor.type(file, kSumLoop.str() + kEngineHang.str());
  EXPECT_THAT(editor.askAt("textDocument/hover", file, 1, 8), HasSubstr("float sum("));
  editor.type(file, kSumLoop);
  EXPECT_THAT(editor.settle(file, {kSum}), ElementsAre(kSum));
}

TEST_F(Clangd, IsStillClangd) {
  const std::string file = path("a.cpp");
  write(".clang-tidy", "Checks: '-*,modernize-use-nullptr'\n");
  Editor editor;
  editor.type(file, kSumLoop.str() + "struct Pixel { int brightness; };\n"
                                     "int *none = 0;\n"
                                     "int get(Pixel p) { return p.brightness; }\n");
  EXPECT_THAT(editor.next(file), ElementsAre(kSum, "8 modernize-use-nullptr"));
  EXPECT_THAT(editor.askAt("textDocument/hover", file, 1, 8), HasSubstr("float sum("));
  EXPECT_THAT(editor.askAt("textDocument/completion", file, 9, 29), HasSubstr("brightness"));
  EXPECT_THAT(editor.askAt("textDocument/definition", file, 9, 10), HasSubstr("\"line\":6"));
}

TEST_F(Clangd, ARuleIsOffOnlyWhereASettingNamesIt) {
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {".clang-tidy", "Checks: '-*,bugprone-*'", true},
      {".clang-tidy", "Checks: '-*,-lanelint-simt-*'", true},
      {".clang-tidy", "Checks: '-lanelint-*,lanelint-simd-reduction'", true},
      {".clang-tidy", "Checks: '-lanelint-*,-*'", false},
      {".clang-tidy", "Checks: |\n  bugprone-*\n  -lanelint-simd-reduction", false},
      {".clangd", "Diagnostics: {ClangTidy: {Remove: '*'}}", true},
      {".clangd", "Diagnostics: {ClangTidy: {Remove: lanelint-simd-*}}", false},
      {".clangd", "Diagnostics: {Suppress: lanelint-simd-reduction}", false},
      {".lanelint.yaml", "ignore: [simd-reduction]", false}};
  Editor editor;
  for (const auto &[index, setting] : llvm::enumerate(cases)) {
    const auto &[name, contents, on] = setting;
    write(text("{0}/{1}", index, name), contents + "\n");
    const std::string file = path(text("{0}/a.c", index));
    editor.type(file, kSumLoop);
    EXPECT_EQ(llvm::is_contained(editor.settle(file, on ? Arguments{kSum} : Arguments{}), kSum), on)
        << contents;
  }
}

TEST_F(Clangd, ABadSettingIsShownInTheFile) {
  write(".lanelint.yaml", "gpu: sm_9\n");
  Editor editor;
  editor.type(path("a.c"), kSumLoop);
  ASSERT_THAT(editor.next(path("a.c")), ElementsAre("1 lanelint-not-analyzed"));
  EXPECT_THAT(text("{0}", editor.diagnostics(path("a.c")).front()), HasSubstr("sm_9"));
}

/// With the stand-in, and with the toolkit if there is one.
// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture a parameter this way.
class NvccDatabase : public Clangd, public testing::WithParamInterface<std::string> {};

TEST_P(NvccDatabase, GivesFindingsAndNoErrors) {
  write("includes.rsp", "-I\"include\" -DSIDE=32\n");
  write("include/side.h", "constexpr int kSide = SIDE;\n");
  const std::string source = replaced(kTileKernel, "[32][32]", "[kSide][kSide]");
  write("a.cu", "");
  database({{"a.cu", kNvcc}});
  Editor editor(GetParam() == "standin" ? Arguments{"--cuda-path=none"} : Arguments{});
  const std::vector<std::string> expected{"6 lanelint-simt-bank-conflict"};
  const std::string file = path(GetParam() == "standin" ? "unlisted.cu" : "a.cu");
  editor.type(file, "#include \"side.h\"\n" + source);
  ASSERT_EQ(editor.settle(file, expected), expected);
  EXPECT_THAT(text("{0}", editor.diagnostics(file).front()), HasSubstr("sm_80"));
  EXPECT_THAT(editor.quickFixes(file, editor.diagnostics(file).front()),
              Contains(Pair(StartsWith("fix (unsafe): pad"), HasSubstr("tile[kSide][kSide + 1]"))));
  EXPECT_THAT(editor.askAt("textDocument/hover", file, 4, 10), HasSubstr("threadIdx"));
}

INSTANTIATE_TEST_SUITE_P(Clangd, NvccDatabase, testing::Values("standin", "installed"), testName);

TEST_F(Clangd, NeedsNoDatabase) {
  write("kernel/flip.h", kTileKernel);
  write("kernel/.clang-tidy", "Checks: -misc-definitions-in-headers\n");
  Editor editor;
  for (const char *name : {"a.cu", "a.cuh", "kernel/flip.h"}) {
    editor.type(path(name), kTileKernel);
    EXPECT_THAT(editor.settle(path(name), {kConflict}), ElementsAre(kConflict)) << name;
  }
  editor.type(path("sum.h"), "inline " + kSumLoop.str());
  EXPECT_THAT(editor.settle(path("sum.h"), {kSum}), ElementsAre(kSum));
}

TEST_F(Clangd, JudgesTemplatesThroughAFileThatInstantiatesThem) {
  const std::string header = path("include/flip.hpp");
  const std::string kernel = "#pragma once\ntemplate <int Width> " +
                             replaced(kTileKernel.split("void run").first, "[32];", "[Width];");
  const auto launch = [&](int width) {
    write("src/main.cu", text("#include <flip.hpp>\n"
                              "void run(float *d) {{ flip<{0}><<<1, dim3(32, 32)>>>(d); }\n",
                              width));
  };
  write("include/flip.hpp", kernel);
  write("include/other.cpp", "");
  write("includes.rsp", "-Iinclude\n");
  launch(32);
  database({{"include/other.cpp", "g++"}, {"src/main.cu", kNvcc}});
  Editor editor;
  editor.type(header, "\n" + kernel);
  const std::vector<std::string> conflict{"7 lanelint-simt-bank-conflict"};
  EXPECT_EQ(editor.settle(header, conflict), conflict);

  launch(33);
  editor.saved(path("src/main.cu"));
  EXPECT_THAT(editor.settle(header, {}), IsEmpty());

  editor.type(header, "\n" + replaced(kernel, "[Width];", "[Width - 1];"));
  EXPECT_EQ(editor.settle(header, conflict), conflict);
}

TEST_F(Clangd, FindsAnIncluderBesideAHeaderWithoutADatabase) {
  const std::string sum = "template <typename T> T sum(const T *a, int n) {\n  T s = 0;" +
                          kSumLoop.split("s = 0;").second.str();
  write("sum.h", sum);
  write("use.cpp", "#include \"sum.h\"\nfloat use(float *a, int n) { return sum(a, n); }\n");
  Editor editor;
  editor.type(path("sum.h"), sum);
  EXPECT_THAT(editor.settle(path("sum.h"), {kSum}), ElementsAre(kSum));
}

TEST_F(Clangd, AGccBuildGetsTheVerdictsOfGcc) {
  // Only GCC sees a bound that the stores cannot change.
  const std::string source =
      "#ifndef __clang__\n#define BOUND 4096\n#else\n#define BOUND *size\n#endif\n"
      "void invert(unsigned char *pixels, const int *size) {\n"
      "  for (int i = 0; i < BOUND; ++i)\n    pixels[i] = 255 - pixels[i];\n}\n";
  write("gcc.c", source);
  write("clang.c", source);
  database({{"gcc.c", "gcc -O3"}, {"clang.c", "clang -O3"}});
  Editor editor;
  editor.type(path("clang.c"), source);
  EXPECT_THAT(editor.next(path("clang.c")), ElementsAre("7 lanelint-simd-aliasing"));
  editor.type(path("gcc.c"), source);
  EXPECT_THAT(editor.next(path("gcc.c")), IsEmpty());
  EXPECT_THAT(shell("lanelint gcc.c --format=json").report().findings, IsEmpty());
}

TEST_F(Clangd, TheEngineGetsTheFlagsOfClangdsSettings) {
  write(".clangd", "CompileFlags: {Add: [-DREAL=float], Remove: [-DOFF]}\n");
  write("includes.rsp", "");
  database({{"a.cpp", "clang++ -DOFF"}, {"b.cu", std::string(kNvcc) + " -DOFF"}});
  Editor editor;
  const std::string guard = "#ifdef OFF\n#error\n#endif\n";
  editor.type(path("a.cpp"), replaced(kSumLoop, "float s ", "REAL s ") + guard);
  EXPECT_THAT(editor.settle(path("a.cpp"), {kSum}), ElementsAre(kSum));
  editor.type(path("b.cu"), replaced(kTileKernel, "float tile", "REAL tile") + guard);
  EXPECT_THAT(editor.settle(path("b.cu"), {kConflict}), ElementsAre(kConflict));
}

TEST_F(Clangd, OffersFixesInAFolderBehindALink) {
  write("real/a.c", kSumLoop);
  ASSERT_FALSE(llvm::sys::fs::create_link(path("real"), path("link")));
  const std::string file = path("link/a.c");
  Editor editor;
  editor.type(file, "\n" + kSumLoop.str());
  ASSERT_THAT(editor.next(file), ElementsAre("4 lanelint-simd-reduction"));
  EXPECT_THAT(editor.quickFixes(file, editor.diagnostics(file).front()), Not(IsEmpty()));
}

TEST_F(Clangd, OutlivesAHalfTypedFile) {
  const std::string file = path("a.cu");
  Editor editor;
  for (size_t typed = 10; typed < kTileKernel.size(); typed += 7)
    editor.type(file, kTileKernel.take_front(typed));
  editor.type(file, kTileKernel.split("__syncthreads").first);
  EXPECT_THAT(editor.next(file), AllOf(Not(IsEmpty()), Not(Contains(HasSubstr("lanelint")))));
  editor.type(file, "#include \"absent.h\"\n" + kTileKernel.str());
  EXPECT_THAT(editor.settle(file, {"1 pp_file_not_found"}), ElementsAre("1 pp_file_not_found"));
  editor.type(file, kTileKernel);
  EXPECT_THAT(editor.settle(file, {kConflict}), ElementsAre(kConflict));
}

TEST_F(Clangd, OutlivesACrashOfTheEngine) {
  const std::string file = path("a.cpp");
  Editor editor;
  editor.type(file, (kSumLoop + kEngineCrash).str());
  ASSERT_THAT(editor.next(file), ElementsAre("1 lanelint-not-analyzed"));
  EXPECT_THAT(text("{0}", editor.diagnostics(file).front()), HasSubstr("the analysis crashed"));
  editor.type(file, kSumLoop);
  EXPECT_THAT(editor.settle(file, {kSum}), ElementsAre(kSum));
}

TEST_F(Clangd, AnswersWhileTheEngineHangsAndLetsANewerTextOvertakeIt) {
  const std::string file = path("a.cpp");
  write("compile_flags.txt", kEndlessFlag);
  write(".lanelint.yaml", "timeout: 10000\n");
  Editor editor;
  editor.type(file, kSumLoop);
  ASSERT_THAT(editor.settle(file, {kSum}), ElementsAre(kSum));

  editor.type(file, (kSumLoop + kEngineHang).str());
  EXPECT_THAT(editor.askAt("textDocument/hover", file, 1, 8), HasSubstr("float sum("));
  EXPECT_THAT(editor.next(file), ElementsAre(kSum));

  editor.type(file, replaced(kSumLoop, "++i", "i++"));
  EXPECT_THAT(editor.askAt("textDocument/hover", file, 1, 8), HasSubstr("float sum("));
  EXPECT_THAT(editor.settle(file, {kSum}), ElementsAre(kSum));
}

TEST_F(Clangd, PublishesAnAnswerThatComesLate) {
  write("compile_flags.txt", kEndlessFlag);
  write(".lanelint.yaml", "timeout: 2\n");
  Editor editor;
  for (const char *name : {"a.cpp", "a.hpp"}) {
    editor.type(path(name), kEngineHang);
    EXPECT_EQ(editor.askAt("textDocument/hover", path(name), 2, 1), "null");
  }
  const std::vector<std::string> late{"1 lanelint-not-analyzed"};
  for (const char *name : {"a.cpp", "a.hpp"}) {
    ASSERT_EQ(editor.settle(path(name), late), late);
    EXPECT_THAT(text("{0}", editor.diagnostics(path(name)).front()), HasSubstr("limit of 2 s"));
  }
}

TEST_F(Clangd, RefusesAToolkitThatIsNone) {
  const Outcome outcome = shell("lanelint-clangd --cuda-path=. </dev/null");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("there is no CUDA toolkit"));
}

TEST_F(Clangd, NeovimShowsADiagnosticAndAppliesItsQuickFix) {
  write("flip.cu", kTileKernel);
  const Outcome outcome = shell(text("XDG_CONFIG_HOME={0} XDG_CACHE_HOME=$PWD XDG_STATE_HOME=$PWD "
                                     "nvim --headless --clean -n flip.cu "
                                     "-c 'luafile {0}/quick_fix.lua' </dev/null",
                                     sourcePath("tests/fixtures/hosts")));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, StartsWith("5 lanelint-simt-bank-conflict\nfix (safe): pad"));
  EXPECT_EQ(readFile(path("flip.cu")), replaced(kTileKernel, "[32][32]", "[32][32 + 1]"));
}

TEST(CarryOver, KeepsTheFindingsOutsideWhatChanged) {
  std::vector<Finding> findings;
  for (const unsigned line : {1, 2, 3})
    findings.push_back({.rule = RuleId("r"), .where = {"f", line, 1}, .fixes = {{"a fix"}}});
  findings.push_back({.where = {"other", 1, 1}});
  const auto carried = [&](StringRef after) {
    return Report{.findings = carryOver(findings, "f", "a\nb\nc\n", after)};
  };
  EXPECT_THAT(briefs(carried("a\nx\ny\nc\n")), ElementsAre("1 warning r", "4 warning r"));
  EXPECT_THAT(briefs(carried("c\n")), ElementsAre("1 warning r"));
  EXPECT_THAT(briefs(carried("")), IsEmpty());
  EXPECT_THAT(carried("a\nb\nc\nd\n").findings.at(2).fixes, IsEmpty());
}

} // namespace
} // namespace lanelint
