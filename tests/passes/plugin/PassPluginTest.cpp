// lanelint-passes.so in the real Clang and opt.
#include "tests/support/Toolchain.h"

#include <csignal>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr StringRef kDroppedTail =
    R"(typedef float Four __attribute__((vector_size(16), aligned(4)));
void twice(float *a, int n) {
  for (int i = 0; i < n; i += 4)
    *(Four *)(a + i) *= 2;
}
)";

/// CUDA with no headers but Clang's own.
constexpr StringRef kDevice =
    "--cuda-device-only --offload-arch=sm_80 -nocudainc -nocudalib --cuda-path=none "
    "--cuda-feature=+ptx80 -Wno-unknown-cuda-version -include __clang_cuda_builtin_vars.h "
    "'-D__global__=__attribute__((global))' '-D__shared__=__attribute__((shared))'";

class PassPlugin : public Sandbox {
protected:
  PassPlugin() { write("sum.c", kSumLoop); }

  static std::string plugin() { return builtPath("lib/lanelint-passes.so"); }

  /// Compiles with the plugin and without, expects the same code, and returns what was said.
  [[nodiscard]] std::string
  compile(StringRef arguments, StringRef extra = "-Rpass=lanelint -fno-discard-value-names") const {
    const Outcome outcome = shell(text("clang-22 -c -Werror {0} -o out && mv out plain && "
                                       "clang-22 -c -Werror {1} {0} -fpass-plugin={2} -o out && "
                                       "cmp plain out",
                                       arguments, extra, plugin()));
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.err;
  }

  [[nodiscard]] std::string opt(StringRef arguments, StringRef passes) const {
    const Outcome outcome =
        shell(text("clang-22 -S -emit-llvm -gline-tables-only {0} -o in.ll && "
                   "opt-22 -load-pass-plugin={1} -passes='{2}' in.ll -S -o out.ll",
                   arguments, plugin(), passes));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }
};

TEST_F(PassPlugin, ReportsALoopAndWhatItAssumed) {
  EXPECT_THAT(compile("-O2 sum.c"),
              AllOf(HasSubstr("sum.c:3:3: warning: the floating-point sum in 's'"),
                    HasSubstr("[lanelint-simd-reduction]"), HasSubstr("no remedy was tried")));
}

TEST_F(PassPlugin, NamesAccessesAsTheSourceDoes) {
  write("fill.c", "struct List { int count; int *items; };\n"
                  "void fill(struct List *list) {\n"
                  "  for (int i = 0; i < list->count; ++i)\n"
                  "    list->items[i] += 1;\n"
                  "}\n");
  EXPECT_THAT(compile("-O2 fill.c", "-Rpass=lanelint"),
              HasSubstr("the store to 'list->items[i]' may change 'list->count'"));
}

TEST_F(PassPlugin, HoldsAnUntriedRemedyForAnIntricateLoopToANote) {
  write("a.c", "int next(int);\n"
               "void spread(int *a, int n, int step) {\n"
               "  for (int i = 0; i < n; ++i)\n"
               "    a[i * step] = next(i);\n"
               "}\n");
  EXPECT_EQ(compile("-O2 a.c"), "");
  write(".lanelint.yaml", "notes: true\n");
  EXPECT_THAT(compile("-O2 a.c"), HasSubstr("a.c:3:3: remark: the call to 'next'"));
}

TEST_F(PassPlugin, TakesTheRealPipelinesVerdict) {
  EXPECT_EQ(compile("-O2 -ffast-math sum.c"), "");
  for (const StringRef flags : {"-O0", "-O1", "-O2 -fno-vectorize"})
    EXPECT_THAT(compile(flags.str() + " sum.c"),
                AllOf(HasSubstr("loops were not analyzed"), Not(HasSubstr("warning"))))
        << flags.str();
  EXPECT_THAT(compile("-O2 -g -flto=thin -fno-discard-value-names sum.c", ""),
              HasSubstr("loops were not analyzed"));
}

TEST_F(PassPlugin, NamesTheFlagForLocationsOnce) {
  const std::string said = compile("-O2 sum.c", "");
  EXPECT_THAT(said, AllOf(HasSubstr("nothing was analyzed"), HasSubstr("-Rpass=lanelint")));
  EXPECT_EQ(StringRef(said).count('\n'), 1U);
  EXPECT_THAT(compile("-O2 -g sum.c", ""), HasSubstr("[lanelint-simd-reduction]"));
}

TEST_F(PassPlugin, LeavesTheCompilersOwnRemarksAlone) {
  const std::string flags = "-O2 -c sum.c -Rpass-missed=loop-vectorize -fsave-optimization-record";
  const Outcome outcome =
      shell(text("clang-22 {0} 2>plain && mv sum.opt.yaml plain.yaml && "
                 "clang-22 {0} -fpass-plugin={1} && cmp plain.yaml sum.opt.yaml",
                 flags, plugin()));
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(readFile(path("plain"))), HasSubstr("[lanelint-")));
}

TEST_F(PassPlugin, FindsHazardsAtAnyLevel) {
  write("tail.c", kDroppedTail);
  for (const StringRef level : {"-O0", "-O3"})
    EXPECT_THAT(compile(level.str() + " tail.c"),
                AllOf(HasSubstr("[lanelint-simd-missing-tail]"), HasSubstr("NDEBUG")));
}

TEST_F(PassPlugin, ChecksKernelsWithoutTheirLaunch) {
  write("k.cu", kColumnKernel);
  EXPECT_THAT(compile(text("-O3 -S -Wno-unused-command-line-argument {0} k.cu", kDevice),
                      "-Rpass=lanelint"),
              AllOf(HasSubstr("k.cu:5:"), HasSubstr("32-way bank conflict"), HasSubstr("sm_80"),
                    HasSubstr("'block' in .lanelint.yaml sets it"), HasSubstr("sees no launch")));
}

TEST_F(PassPlugin, HonoursSettingsAndNolint) {
  write("quiet.c",
        "// NOLINTBEGIN(simd-reduction)\n" + kSumLoop.str() + "// NOLINTEND(simd-reduction)\n");
  EXPECT_EQ(compile("-O2 quiet.c"), "");
  for (const StringRef settings : {"ignore: [simd-reduction]\n", "exclude: [sum.c]\n"}) {
    write(".lanelint.yaml", settings);
    EXPECT_EQ(compile("-O2 sum.c"), "") << settings.str();
  }
  write(".lanelint.yaml", "ignore: [simd-reducton]\n");
  EXPECT_THAT(compile("-O2 sum.c"),
              AllOf(HasSubstr("nothing was analyzed"), HasSubstr("simd-reducton")));
}

TEST_F(PassPlugin, KeepsSystemHeadersQuiet) {
  write("third/sum.h", kSumLoop);
  write("third/marked.h", "#pragma GCC system_header\n" + kSumLoop.str());
  write("use.c", "#include <sum.h>\n");
  write("marked.c", "#include <marked.h>\n");
  write("flags.rsp", "-isystem third");
  EXPECT_THAT(compile("-O2 -Ithird use.c"), HasSubstr("third/sum.h:3:3: warning"));
  EXPECT_EQ(compile("-O2 -isystem third use.c"), "");
  EXPECT_EQ(compile("-O2 @flags.rsp use.c"), "");
  EXPECT_EQ(compile("-O2 -fno-integrated-cc1 -isystemthird use.c"), "");
  EXPECT_EQ(compile("-O2 -Ithird marked.c"), "");
}

TEST_F(PassPlugin, ReportsALibrarysLoopAtTheCall) {
  write("a.cpp", "#include <numeric>\n"
                 "float f(float *a, int n) { return std::accumulate(a, a + n, 0.f); }\n");
  EXPECT_THAT(compile("-O2 a.cpp"),
              AllOf(HasSubstr("a.cpp:2:35: warning"), HasSubstr("inside 'accumulate'"),
                    Not(HasSubstr("/usr"))));
}

TEST_F(PassPlugin, ACrashOrAHangCostsOnlyTheAnalysis) {
  // It strikes in a forked process alone, where that sets the time limit below.
  write("fault.c", R"(#include <signal.h>
#include <stdlib.h>
unsigned alarm(unsigned seconds) {
  if (seconds == 77)
    raise(atoi(getenv("FAULT")));
  return 0;
}
)");
  write(".lanelint.yaml", "timeout: 77\n");
  ASSERT_EQ(shell("clang-22 -shared -fPIC fault.c -o fault.so && clang-22 -O2 -c sum.c").status, 0);
  for (const auto &[number, words] : {std::pair(SIGSEGV, "the analysis crashed (Segmentation"),
                                      std::pair(SIGABRT, "the analysis crashed (Aborted"),
                                      std::pair(SIGALRM, "the analysis passed the time limit")}) {
    const Outcome outcome =
        shell(text("FAULT={0} LD_PRELOAD=./fault.so clang-22 -O2 -Werror -c sum.c -Rpass=lanelint "
                   "-fpass-plugin={1} -o out.o && cmp sum.o out.o",
                   number, plugin()));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(text("loops were not analyzed: {0}", words)));
  }
}

TEST_F(PassPlugin, RunsInOptAndChangesNothing) {
  EXPECT_THAT(opt("sum.c", "lanelint"),
              AllOf(HasSubstr("[lanelint-simd-reduction]"), HasSubstr("as by -O2")));
  EXPECT_EQ(shell("opt-22 in.ll -S | cmp - out.ll").status, 0);
  const std::string said = opt("-O2 -Xclang -disable-llvm-passes sum.c", "lanelint,default<O3>");
  EXPECT_EQ(StringRef(said).count("[lanelint-simd-reduction]"), 1U) << said;
  EXPECT_THAT(said, Not(HasSubstr("as by -O2")));
}

TEST_F(PassPlugin, PrintsTheEvaluatorsResults) {
  write("k.cu", kColumnKernel);
  write(".lanelint.yaml", "block: [64]\n");
  EXPECT_THAT(opt(kDevice.str() + " k.cu", "print<lanelint-warps>"),
              AllOf(HasSubstr("kernel 'column' at k.cu:1: block 64, 4096 bytes of shared memory"),
                    HasSubstr("shared load of 4 bytes: 32 wavefronts (ideal 1)"),
                    HasSubstr("global store of 4 bytes: 4 sectors (ideal 4)")));
  EXPECT_THAT(opt("sum.c", "print<lanelint-warps>"), HasSubstr("no GPU kernels"));
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest asks for it.
class OtherLlvm : public Sandbox, public testing::WithParamInterface<std::string> {};

TEST_P(OtherLlvm, EveryPluginRefusesItAndTheBuildGoesOn) {
  if (shell(text("command -v clang-{0} && command -v clang-tidy-{0}", GetParam())).status != 0)
    GTEST_SKIP() << "that version of Clang is not installed";
  write("sum.c", kSumLoop);
  for (const char *command : {"clang-{0} -O2 -c sum.c -fpass-plugin={1}/lanelint-passes.so",
                              "clang-{0} -O2 -c sum.c -fplugin={1}/lanelint-plugin.so",
                              "clang-tidy-{0} --load {1}/lanelint-tidy.so "
                              "-checks='-*,lanelint-*,misc-no-recursion' sum.c --"}) {
    const Outcome outcome = shell(text(command, GetParam(), builtPath("lib")));
    EXPECT_EQ(outcome.status, 0) << command << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("built for LLVM 22, but loaded into LLVM")) << command;
  }
}

INSTANTIATE_TEST_SUITE_P(Plugins, OtherLlvm, testing::Values("14", "19"), testName);

} // namespace
} // namespace lanelint
