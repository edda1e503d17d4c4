#include "clang-plugin/client/WorkerClient.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Request requestWith(llvm::StringRef contents, const Arguments &flags = {}) {
  Request request = requestFor("/unsaved/a.cpp", flags);
  request.buffers[request.command.file] = contents;
  return request;
}

/// The request fails with that reason, and the same client then serves another.
void expectCostsOneFile(const Request &request, const std::string &reason) {
  WorkerClient client({LANELINT_PROGRAM, kWorkerFlag.str()});
  const FileRecord file = client.ask(request).report.files.at(0);
  EXPECT_EQ(file.status, FileStatus::Failed);
  EXPECT_THAT(file.reason, HasSubstr(reason));
  EXPECT_THAT(briefs(client.ask(requestWith(kSumLoop)).report),
              ElementsAre("3 warning simd-reduction"));
}

using Worker = Sandbox;

TEST_F(Worker, StaysAliveBetweenRequests) {
  WorkerClient client(
      {"/bin/sh", "-c",
       text("echo start >>'{0}'; exec '{1}' {2}", path("log"), LANELINT_PROGRAM, kWorkerFlag)});
  EXPECT_THAT(briefs(client.ask(requestWith(kSumLoop)).report),
              ElementsAre("3 warning simd-reduction"));
  EXPECT_THAT(briefs(client.ask(requestWith(("// caf\xE9\n" + kSumLoop).str())).report),
              ElementsAre("4 warning simd-reduction"));
  EXPECT_EQ(readFile(path("log")), "start\n");
}

TEST_F(Worker, ACrashCostsOneFile) {
  expectCostsOneFile(requestWith("#pragma clang __debug crash\n"), "the analysis crashed");
}

TEST_F(Worker, AHangCostsOneFile) {
  Request endless = requestWith("constexpr int f() { for (;;) {} return 1; } static_assert(f());",
                                {"-fconstexpr-steps=4000000000"});
  endless.settings.timeoutSeconds = 1;
  expectCostsOneFile(endless, "longer than the limit of 1 s");
}

TEST_F(Worker, TooMuchMemoryCostsOneFile) {
  Request greedy = requestWith("#define A(x) x x x x x x x x x x\n"
                               "int many[] = {A(A(A(A(A(A(A(A(+1))))))))};\n");
  greedy.settings.megabytes = 300;
  expectCostsOneFile(greedy, "more than the limit of 300 MB");
}

TEST_F(Worker, CtrlCLeavesNoProcessAndNoHalfWrittenFile) {
  write("sum.c", kSumLoop);
  write("out.txt", "earlier");
  write("bin/gcc", "#!/bin/sh\necho $PPID $$ >pids.new\nmv pids.new pids\nexec sleep 300\n");
  // A shell's background jobs ignore the signal, unless told otherwise.
  const Outcome outcome = shell(R"sh(chmod +x bin/gcc
env --default-signal=INT lanelint --fix --unsafe-fixes --allow-compiler bin/gcc -o out.txt sum.c \
  -- bin/gcc -O3 &
for try in $(seq 600); do test -f pids && break; sleep 0.1; done
kill -INT $!; wait $!; echo $?
alive() { for pid in $(cat pids); do grep -s '^State:[^Z]*$' /proc/$pid/status; done; }
for try in $(seq 100); do test -z "$(alive)" && break; sleep 0.1; done
alive; ls)sh");
  EXPECT_EQ(outcome.out, "130\nbin\nout.txt\npids\nsum.c\n");
  EXPECT_EQ(readFile(path("out.txt")), "earlier");
  EXPECT_EQ(readFile(path("sum.c")), kSumLoop);
}

TEST_F(Worker, OneThatCannotStartOrTalksNonsenseFailsTheFile) {
  EXPECT_THAT(WorkerClient({path("absent")}).ask(requestWith("")).report.files.at(0).reason,
              HasSubstr("cannot start"));
  EXPECT_THAT(WorkerClient({"/bin/sh", "-c", "read line; echo '{}'; read line"})
                  .ask(requestWith(""))
                  .report.files.at(0)
                  .reason,
              HasSubstr("cannot be read"));
}

} // namespace
} // namespace lanelint
