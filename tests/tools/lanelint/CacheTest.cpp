#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// GCC runs once in each analysis, so a GCC that keeps a log tells a hit from a miss.
class Cache : public Sandbox {
protected:
  Cache() {
    write("sum.c", "#include \"type.h\"\n"
                   "T sum(const T *a, int n) {\n"
                   "  T s = 0;\n"
                   "  for (int i = 0; i < n; ++i)\n"
                   "    s += a[i];\n"
                   "  return s;\n"
                   "}\n");
    write("late/type.h", "typedef float T;\n");
    write("bin/gcc", "#!/bin/sh\necho run >>log\nexec /usr/bin/gcc \"$@\"\n");
    EXPECT_EQ(shell("chmod +x bin/gcc && mkdir early").status, 0);
  }

  [[nodiscard]] Outcome lint(StringRef options = "", StringRef flags = "") const {
    return shell(text(": >log; lanelint --format=json --no-fixes --allow-compiler bin/gcc {0} "
                      "sum.c -- bin/gcc -O3 -Iearly -Ilate {1}",
                      options, flags));
  }
  [[nodiscard]] bool analyzed() const { return !readFile(path("log")).empty(); }
};

TEST_F(Cache, AnswersForAnUnchangedFile) {
  const Outcome first = lint();
  EXPECT_TRUE(analyzed());
  EXPECT_THAT(briefs(first.report()), ElementsAre("4 warning simd-reduction"));
  EXPECT_EQ(shell("touch sum.c late/type.h").status, 0);
  const Outcome second = lint("", "-o other.o -MF other.d");
  EXPECT_FALSE(analyzed());
  EXPECT_EQ(second.out, first.out);
  EXPECT_EQ(second.status, 1);
  EXPECT_EQ(lint("--no-cache").out, first.out);
  EXPECT_TRUE(analyzed());
}

TEST_F(Cache, SeesAHeaderChangeThatKeepsSizeAndTime) {
  EXPECT_EQ(lint().status, 1);
  EXPECT_EQ(shell("cp -p late/type.h old && sed -i 's/float/int  /' late/type.h && "
                  "touch -r old late/type.h")
                .status,
            0);
  EXPECT_THAT(briefs(lint().report()), IsEmpty());
}

TEST_F(Cache, SeesANewHeaderThatHidesTheOld) {
  EXPECT_EQ(lint().status, 1);
  write("early/type.h", "typedef int T;\n");
  EXPECT_THAT(briefs(lint().report()), IsEmpty());
}

TEST_F(Cache, SeesFlagsResponseFilesAndSettings) {
  write("more.rsp", "-DX");
  EXPECT_EQ(lint("", "@more.rsp").status, 1);
  write("more.rsp", "-ffast-math");
  EXPECT_EQ(lint("", "@more.rsp").status, 0);
  EXPECT_EQ(lint().status, 1);
  write(".lanelint.yaml", "rules: {simd-reduction: {level: error}}\n");
  EXPECT_THAT(briefs(lint().report()), ElementsAre("4 error simd-reduction"));
}

TEST_F(Cache, SeesAnotherCompiler) {
  EXPECT_EQ(lint().status, 1);
  EXPECT_EQ(shell("echo '# newer' >>bin/gcc").status, 0);
  EXPECT_EQ(lint().status, 1);
  EXPECT_TRUE(analyzed());
}

TEST_F(Cache, SeesALinkThatPointsElsewhere) {
  write("one/sum.h", kSumLoop);
  write("two/sum.h", kSumLoop);
  write("user.c", "#include \"chosen/sum.h\"\n");
  EXPECT_THAT(shell("ln -s one chosen && lanelint user.c -- -O3").out, HasSubstr("one/sum.h:3"));
  EXPECT_THAT(shell("ln -sfn two chosen && lanelint user.c -- -O3").out, HasSubstr("two/sum.h:3"));
}

TEST_F(Cache, DamageCostsOnlyTime) {
  const Outcome first = lint();
  for (const StringRef damage : {"truncate -s 100 $f", "sed -i s/warning/note/ $f", ": >$f",
                                 "head -c 999 /dev/urandom >$f", "rm $f; mkdir $f"}) {
    EXPECT_EQ(shell(text("for f in .cache/lanelint/llvmcache-*; do {0}; done", damage)).status, 0);
    EXPECT_EQ(briefs(lint().report()), briefs(first.report())) << damage.str();
    EXPECT_TRUE(analyzed()) << damage.str();
  }
}

TEST_F(Cache, AnUnwritableOneIsNamedAndCostsOnlyTime) {
  const Outcome outcome = lint("--cache-dir sum.c/cache");
  EXPECT_THAT(briefs(outcome.report()), ElementsAre("4 warning simd-reduction"));
  EXPECT_THAT(outcome.err, HasSubstr("results are not cached, because sum.c/cache cannot be"));
}

TEST_F(Cache, ServesRunsAtTheSameTime) {
  const Outcome outcome = shell("for i in 1 2 3 4 5 6; do lanelint sum.c -o out$i -- -O3 -Ilate & "
                                "done; wait; cat out? | grep -c 'sum.c:4:3: warning'; "
                                "ls .cache/lanelint | grep -c llvmcache-");
  EXPECT_EQ(outcome.out, "6\n1\n");
}

TEST_F(Cache, KeepsNoFailure) {
  EXPECT_EQ(shell("mv late/type.h away").status, 0);
  EXPECT_EQ(lint().status, 2);
  EXPECT_EQ(shell("mv away late/type.h").status, 0);
  EXPECT_EQ(lint().status, 1);
}

} // namespace
} // namespace lanelint
