// lanelint-tidy.so in clang-tidy, and lanelint-plugin.so in the compiler.
#include "tests/support/HostSupport.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char *kSumWarning = ":3:3: warning: [^\n]*\\[lanelint-simd-reduction\\]";

class Tidy : public Sandbox {
protected:
  Tidy() {
    write("a.c", kSumLoop);
    write("a.cu", kTileKernel);
    configure("");
  }

  void configure(StringRef options) const {
    write(".clang-tidy", ("Checks: '-*,lanelint-*'\nCheckOptions: {" + options + "}\n").str());
  }
  [[nodiscard]] Outcome tidy(StringRef arguments) const {
    return shell(text("{0} {1}", tidyCommand(), arguments));
  }
  [[nodiscard]] Outcome tidyCuda(StringRef options = "") const {
    return tidy(text("{0} a.cu -- {1}", options, standInFlags()));
  }
};

TEST_F(Tidy, ChecksChooseTheRules) {
  EXPECT_THAT(tidy("a.c --").out, ContainsRegex(kSumWarning));
  EXPECT_EQ(tidy("-checks=-lanelint-simd-reduction a.c --").out, "");
  EXPECT_THAT(tidy("--list-checks").out, HasSubstr("lanelint-simt-bank-conflict"));
  EXPECT_EQ(tidy("--warnings-as-errors='lanelint-*' a.c --").status, 1);
}

TEST_F(Tidy, OptionsOverrideTheSettings) {
  write(".lanelint.yaml", "rules: {simt-bank-conflict: {min-ratio: 64}}\n");
  EXPECT_EQ(tidyCuda().out, "");
  configure("lanelint-simt-bank-conflict.min-ratio: 8, lanelint.fixes: false");
  EXPECT_THAT(tidyCuda().out, AllOf(HasSubstr("32-way bank conflict"), Not(HasSubstr("fix ("))));

  configure("lanelint-simd-reduction.level: note");
  EXPECT_EQ(tidy("a.c --").out, "");
  configure("lanelint-simd-reduction.level: note, lanelint.notes: true");
  EXPECT_THAT(tidy("a.c --").out, HasSubstr(":3:3: remark: "));
}

TEST_F(Tidy, OptionsGiveTheGpuAndTheBlock) {
  write("a.cu", kTileKernel.split("void run").first);
  configure("lanelint.gpu: sm_80, lanelint.block: '32,4', lanelint.min-gain: 1");
  EXPECT_THAT(tidy(text("a.cu -- {0} --no-offload-arch=sm_90", standInFlags())).out,
              AllOf(HasSubstr("sm_80"), HasSubstr("32x4")));
}

TEST_F(Tidy, ABadOptionIsNamed) {
  for (const auto &[option, complaint] : std::map<std::string, std::string>{
           {"lanelint.gpus: sm_80", "did you mean 'gpu'"},
           {"lanelint.gpu: sm_9", "sm_9"},
           {"lanelint.block: wide", "not a block shape"},
           {"lanelint.timeout: 0", "whole number of seconds"},
           {"lanelint.notes: perhaps", "true or false"},
           {"lanelint.cuda-path: /absent", "no CUDA toolkit"},
           {"lanelint-simd-reductio.level: note", "did you mean 'simd-reduction'"},
           {"lanelint-simd-reduction.level: fatal", "unknown level"},
           {"lanelint-simt-bank-conflict.ratio: 2", "min-ratio"},
           {"lanelint-simt-bank-conflict.min-ratio: 0", "1 or more"}}) {
    configure(option);
    EXPECT_THAT(tidy("a.c --").out,
                AllOf(HasSubstr(text("the option '{0}'", StringRef(option).split(':').first)),
                      HasSubstr(complaint), HasSubstr("[lanelint-not-analyzed]")));
  }
}

TEST_F(Tidy, FixAppliesSafeEditsAndFixNotesTheOthers) {
  EXPECT_EQ(tidyCuda("--fix").status, 0);
  EXPECT_THAT(readFile(path("a.cu")), HasSubstr("tile[32][32 + 1];"));
  EXPECT_EQ(tidy("--fix a.c --").status, 0);
  EXPECT_EQ(readFile(path("a.c")), kSumLoop);
  EXPECT_EQ(tidy("--fix-notes a.c --").status, 0);
  EXPECT_THAT(readFile(path("a.c")), HasSubstr("#pragma clang fp reassociate(on)"));
  EXPECT_EQ(tidy("a.c --").out, "");
}

TEST_F(Tidy, HeadersFollowTheHeaderFilter) {
  write("sum.h", "static inline " + kSumLoop.str());
  write("b.c", "#include \"sum.h\"\nfloat use(float *a, int n) { return sum(a, n); }\n");
  EXPECT_EQ(tidy("--header-filter=other b.c --").out, "");
  EXPECT_THAT(tidy("--header-filter=sum b.c --").out, HasSubstr("sum.h:3:3: warning"));
}

TEST_F(Tidy, OneProcessAnalyzesEachOfSeveralFilesOnce) {
  // The plugin starts the lanelint that lies beside it, which here counts starts and requests.
  write("copy/bin/lanelint", text("#!/bin/sh\necho >>'{0}'\ntee -a '{1}' | '{2}' \"$@\"\n",
                                  path("starts"), path("requests"), LANELINT_PROGRAM));
  write("crash.c", kEngineCrash);
  write("b.cpp", "\n" + kSumLoop.str());
  const auto run = [&](StringRef files) {
    return shell(text("chmod +x copy/bin/lanelint && mkdir -p copy/lib && cp '{0}'*.so copy/lib && "
                      "clang-tidy-22 --load copy/lib/lanelint-tidy.so {1} --",
                      builtPath("lib/lanelint-tidy"), files));
  };
  EXPECT_THAT(run("a.c b.cpp").out,
              AllOf(HasSubstr("a.c:3:3: warning"), HasSubstr("b.cpp:4:3: warning")));
  EXPECT_EQ(readFile(path("starts")), "\n");
  EXPECT_EQ(StringRef(readFile(path("requests"))).count('\n'), 2);

  const Outcome crashed = tidy("crash.c a.c --");
  EXPECT_EQ(crashed.status, 0);
  EXPECT_THAT(crashed.out, AllOf(HasSubstr("the analysis crashed"), ContainsRegex(kSumWarning)));
}

TEST_F(Tidy, RunsUnderRunClangTidy) {
  write("b.cpp", "\n" + kSumLoop.str());
  write("compile_commands.json", databaseOf(path(""), {{"a.c", "cc -O2"}, {"b.cpp", "c++ -O2"}}));
  const Outcome outcome = shell(text("$(command -v run-clang-tidy-22 || command -v run-clang-tidy) "
                                     "-clang-tidy-binary clang-tidy-22 -p . -load '{0}'",
                                     builtPath("lib/lanelint-tidy.so")));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("a.c:3:3: warning"), HasSubstr("b.cpp:4:3: warning")));
}

TEST_F(Tidy, RunsInACMakeBuild) {
  write("b.cpp", kSumLoop);
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(p CXX)\n"
                          "add_library(b b.cpp)\n");
  const Outcome outcome =
      shell(text("cmake -B build -G Ninja -DCMAKE_CXX_COMPILER_WORKS=ON "
                 "'-DCMAKE_CXX_CLANG_TIDY=clang-tidy-22;--load={0}' && cmake --build build",
                 builtPath("lib/lanelint-tidy.so")));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, ContainsRegex(kSumWarning));
}

class CompilerPlugin : public Sandbox {
protected:
  CompilerPlugin() { write("a.c", kSumLoop); }

  [[nodiscard]] Outcome compile(StringRef arguments) const {
    return shell(text("{0} {1}", pluginCommand(), arguments));
  }
};

TEST_F(CompilerPlugin, WarnsAsTheCompilerDoes) {
  const Outcome plain = compile("-c a.c");
  EXPECT_EQ(plain.status, 0);
  EXPECT_THAT(plain.err, AllOf(ContainsRegex(kSumWarning), HasSubstr("1 warning generated")));
  const Outcome promoted = compile("-Werror -c a.c");
  EXPECT_EQ(promoted.status, 1);
  EXPECT_THAT(promoted.err, HasSubstr("a.c:3:3: error: "));
  EXPECT_EQ(compile("-w -Werror -c a.c").err, "");
}

TEST_F(CompilerPlugin, ChangesNoByteOfTheOutput) {
  write("a.cu", kTileKernel);
  for (const std::string &arguments :
       Arguments{"-O0 -c a.c", "-O3 -g -c a.c", "-O2 -flto=thin -fsanitize=undefined -c a.c",
                 "-O2 -S --cuda-device-only a.cu " + standInFlags()}) {
    const Outcome outcome =
        shell(text("clang-22 {0} -MD -o out && mv out plain && mv out.d plain.d && "
                   "{1} {0} -MD -o out && cmp out plain && cmp out.d plain.d",
                   arguments, pluginCommand()));
    EXPECT_EQ(outcome.status, 0) << arguments << outcome.out << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("[lanelint-")) << arguments;
  }
}

TEST_F(CompilerPlugin, AFailureOfItsOwnNeverFailsTheBuild) {
  write("crash.c", kEngineCrash);
  write("hang/a.cpp", kEngineHang);
  write("hang/.lanelint.yaml", "timeout: 1\n");
  write("bad/a.c", kSumLoop);
  write("bad/.lanelint.yaml", "colour: red\n");
  const std::string werror = pluginCommand() + " -Werror -c -o out.o ";
  for (const auto &[command, complaint] : std::map<std::string, std::string>{
           {werror + "crash.c", "the analysis crashed"},
           {text("{0} {1} hang/a.cpp", werror, kEndlessFlag), "longer than the limit"},
           {werror + "bad/a.c", "colour"},
           {text(
                "mkdir lib && cp '{0}'*.so lib && clang-22 -fplugin=lib/lanelint-plugin.so -Werror "
                "-c -o out.o a.c",
                builtPath("lib/lanelint-plugin")),
            "cannot start the worker"}}) {
    const Outcome outcome = shell(command + " && rm out.o");
    EXPECT_EQ(outcome.status, 0) << command;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
  }
}

TEST_F(CompilerPlugin, ACudaCompileReportsEachSideOnce) {
  write("a.cu", (kTileKernel + kSumLoop).str());
  const Outcome outcome = compile("-fsyntax-only a.cu " + standInFlags());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(StringRef(outcome.err).count("[lanelint-simt-bank-conflict]"), 1) << outcome.err;
  EXPECT_EQ(StringRef(outcome.err).count("[lanelint-simd-reduction]"), 1) << outcome.err;
}

TEST_F(CompilerPlugin, ReadsStandardInputAndLeavesPreprocessingAlone) {
  const Outcome piped = compile("-c -x c - -o out.o <a.c");
  EXPECT_EQ(piped.status, 0);
  EXPECT_THAT(piped.err, ContainsRegex(kSumWarning));
  EXPECT_EQ(compile("-E a.c").err, "");
}

TEST_F(CompilerPlugin, WorksWithAPrecompiledHeader) {
  write("real.h", "typedef float real;\n");
  write("b.c", "real" + kSumLoop.drop_front(StringRef("float").size()).str());
  const Outcome outcome =
      shell(text("{0} -c -x c-header real.h -o real.pch && {0} -include-pch real.pch -c b.c",
                 pluginCommand()));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, ContainsRegex(kSumWarning));
}

} // namespace
} // namespace lanelint
