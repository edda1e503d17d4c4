// `lanelint launch` and `lanelint clang-db`.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Toolchain.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Launcher : public Sandbox {
protected:
  Launcher() {
    write("sum.c", kSumLoop);
    // A compiler that says what it was given.
    write("bin/nvcc", "#!/bin/sh\nprintf '[%s]' \"$@\"\nexit ${STATUS:-0}\n");
    EXPECT_EQ(shell("chmod +x bin/nvcc").status, 0);
  }
};

TEST_F(Launcher, LintsAndThenCompiles) {
  for (const StringRef compiler : {"gcc", "-- gcc", "ccache gcc"}) {
    const Outcome outcome =
        shell(text("gcc -O3 -c sum.c -o plain.o && CCACHE_DIR=$PWD/cache lanelint launch {0} -O3 "
                   "-Werror -c sum.c -o out.o && cmp plain.o out.o && rm out.o",
                   compiler));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("sum.c:3:3: warning"), HasSubstr("omp simd")));
  }
}

TEST_F(Launcher, HandsOnArgumentsAndStatus) {
  write("k.cu", kColumnKernel);
  const Outcome outcome = shell("STATUS=7 lanelint launch --cuda-path none bin/nvcc -arch=sm_80 "
                                "'-DWORDS=b c' -x cu -c k.cu -o k.cu.o");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "[-arch=sm_80][-DWORDS=b c][-x][cu][-c][k.cu][-o][k.cu.o]");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("[simt-bank-conflict]"), HasSubstr("sm_80")));
}

TEST_F(Launcher, FindsSourcesInResponseFilesAndByLanguage) {
  write("sum.txt", kSumLoop);
  write("flags.rsp", "-O3 -c sum.c");
  EXPECT_THAT(shell("lanelint launch gcc @flags.rsp").err, HasSubstr("sum.c:3:3"));
  EXPECT_THAT(shell("lanelint launch gcc -O3 -c -x c sum.txt").err, HasSubstr("sum.txt:3:3"));
}

TEST_F(Launcher, PassesOtherWorkThrough) {
  write("conftest.c", kSumLoop);
  write("CMakeFiles/CMakeScratch/src.c", kSumLoop);
  write("sum.o", "");
  for (const StringRef arguments :
       {"-E sum.c", "-M sum.c", "--version", "sum.o -o sum", "sum.o -o sum.c", "-c conftest.c",
        "-c CMakeFiles/CMakeScratch/src.c", "-x c++-header sum.c", "-x c -c -", "-c missing.c"}) {
    const Outcome outcome = shell("lanelint launch bin/nvcc " + arguments.str());
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, testing::StartsWith("["));
    EXPECT_EQ(outcome.err, "") << arguments.str();
  }
  EXPECT_THAT(shell("echo 'int fed;' | lanelint launch gcc -E -").out, HasSubstr("int fed;"));
}

TEST_F(Launcher, ItsOwnFailureIsNamedAndFailsNoBuild) {
  write("nested.c", "int f(void) { int g(void) { return 1; } return g(); }\n");
  Outcome outcome = shell("lanelint launch gcc -c nested.c && test -f nested.o");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("nested.c: failed"));
  write(".lanelint.yaml", "nonsense: 1\n");
  outcome = shell("lanelint launch gcc -c sum.c && test -f sum.o");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("did not analyze sum.c"), HasSubstr("nonsense")));
}

TEST_F(Launcher, IsSilentOnACleanFile) {
  const Outcome outcome = shell("lanelint launch --ignore simd-reduction gcc -O3 -c sum.c");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Launcher, RefusesBadUsage) {
  for (const auto &[arguments, status, words] :
       {std::tuple("", 2, "needs a compiler"), std::tuple("--fix gcc", 2, "--fix"),
        std::tuple("-o a.o gcc", 2, "takes no -p, -o"),
        std::tuple("no-such-cc --version", 127, "cannot run 'no-such-cc'"),
        std::tuple("./sum.c --version", 126, "Permission denied")}) {
    const Outcome outcome = shell(text("lanelint launch {0}; echo $?", arguments));
    EXPECT_EQ(outcome.out, text("{0}\n", status));
    EXPECT_THAT(outcome.err, HasSubstr(words));
  }
}

class ClangDb : public Sandbox {
protected:
  ClangDb() {
    write("k.cu", "#include <mine.h>\n" + kColumnKernel.str());
    write("include/mine.h", "static_assert(WIDTH == 32);\n");
    write("build/includes.rsp", "-I../include");
    write("build/compile_commands.json",
          R"([{"directory": ".", "file": "../k.cu", "command": "nvcc -DWIDTH=32 -std=c++17 )"
          R"(-forward-unknown-to-host-compiler --options-file includes.rsp -Xcompiler=-fPIC )"
          R"(--generate-code=arch=compute_80,code=[sm_80] -x cu -c ../k.cu -o k.o"}])");
  }

  void expectClangTidyTakesIt(StringRef options) const {
    ASSERT_EQ(shell(text("lanelint clang-db -p build -o new/tidy {0}", options)).status, 0);
    const Outcome outcome =
        shell(text("clang-tidy-22 -p new/tidy --load {0} -checks='-*,lanelint-*' k.cu",
                   builtPath("lib/lanelint-tidy.so")));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("k.cu:6:"), HasSubstr("[lanelint-simt-bank-conflict]"),
                                   HasSubstr("sm_80"), Not(HasSubstr("error"))));
  }
};

TEST_F(ClangDb, ServesClangTidyWithoutAToolkit) { expectClangTidyTakesIt("--cuda-path none"); }

TEST_F(ClangDb, ServesClangTidyWithAToolkit) {
  if (findToolkit("", "").empty())
    GTEST_SKIP() << "there is no CUDA toolkit";
  expectClangTidyTakesIt("");
  EXPECT_THAT(readFile(path("new/tidy/compile_commands.json")), Not(HasSubstr("STANDIN")));
}

TEST_F(ClangDb, NeverWritesOverTheOriginal) {
  const std::string original = readFile(path("build/compile_commands.json"));
  ASSERT_EQ(shell("ln -s build alias && ln -s build/compile_commands.json .").status, 0);
  for (const StringRef folder : {"build", "alias/", ".", "build/compile_commands.json"}) {
    const Outcome outcome = shell("lanelint clang-db -p build -o " + folder.str());
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("would write over"));
  }
  EXPECT_EQ(readFile(path("build/compile_commands.json")), original);
}

TEST_F(ClangDb, NamesWhatItCannotDo) {
  EXPECT_THAT(shell("lanelint clang-db -p build").err, HasSubstr("-p BUILD -o FOLDER"));
  EXPECT_THAT(shell("lanelint clang-db -p build -o k.cu").err, HasSubstr("takes a folder"));
  write("build/compile_commands.json",
        R"([{"directory": ".", "file": "a.c", "command": "cl /c a.c"},
                                          {"directory": ".", "file": "b.c", "command": "cc b.c"}])");
  const Outcome outcome = shell("lanelint clang-db -p build -o tidy");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("a.c is left out"));
  EXPECT_THAT(readFile(path("tidy/compile_commands.json")), HasSubstr("b.c"));
}

} // namespace
} // namespace lanelint
