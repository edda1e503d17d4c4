// SARIF, GitHub annotations, shards, and the launcher in front of distcc.
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
namespace json = llvm::json;

/// The value at a path such as "runs/0/results", as JSON; empty if there is none.
std::string at(StringRef document, StringRef path) {
  const auto root = expectedToOptional(json::parse(document));
  const json::Value *value = root ? &*root : nullptr;
  for (const StringRef step : llvm::split(path, '/')) {
    size_t index = 0;
    if (const json::Array *array = value ? value->getAsArray() : nullptr)
      value = llvm::to_integer(step, index) && index < array->size() ? &(*array)[index] : nullptr;
    else
      value = value && value->getAsObject() ? value->getAsObject()->get(step) : nullptr;
  }
  return value ? text("{0}", *value) : "";
}

using Sarif = Sandbox;

TEST_F(Sarif, HasPlacesFixesAndRelatedLines) {
  write("a b#.cu", "__global__ void turn(float *out, const float *in) {\n"
                   "  /* \xC3\xA9\xF0\x9F\x98\x80 */ __shared__ float tile[32][32];\n"
                   "  tile[threadIdx.x][threadIdx.y] = in[threadIdx.y * 32 + threadIdx.x];\n"
                   "  __syncthreads();\n"
                   "  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][31 - threadIdx.y];\n"
                   "}\n");
  const Outcome outcome = shell("lanelint --format=sarif --cuda-path none --block 32,32 *.cu");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(at(outcome.out, "version"), R"("2.1.0")");
  const std::string result = at(outcome.out, "runs/0/results/0");
  EXPECT_EQ(at(result, "ruleId"), R"("simt-bank-conflict")");
  EXPECT_EQ(at(outcome.out, "runs/0/tool/driver/rules/" + at(result, "ruleIndex") + "/id"),
            at(result, "ruleId"));
  EXPECT_EQ(at(result, "locations/0/physicalLocation/artifactLocation/uri"), R"("a%20b%23.cu")");
  EXPECT_THAT((std::array{at(result, "locations/0/physicalLocation/region/startLine"),
                          at(result, "relatedLocations/0/physicalLocation/region/startLine")}),
              testing::UnorderedElementsAre("3", "5"));
  // The comment's six bytes are three units of UTF-16.
  const std::string edit = at(result, "fixes/0/artifactChanges/0/replacements/0");
  EXPECT_EQ(at(edit, "deletedRegion/startLine"), "2");
  EXPECT_EQ(at(edit, "deletedRegion/endColumn"), "41");
}

TEST_F(Sarif, FingerprintsSurviveMovedLines) {
  const auto fingerprint = [&](const std::string &contents) {
    write("a.c", contents);
    return at(shell("lanelint --format=sarif a.c -- -O3").out,
              "runs/0/results/0/partialFingerprints");
  };
  const std::string first = fingerprint(kSumLoop.str());
  EXPECT_THAT(first, HasSubstr("lanelint/v1"));
  EXPECT_EQ(fingerprint("\n\n" + kSumLoop.str()), first);
  EXPECT_NE(fingerprint("float other" + kSumLoop.drop_front(kSumLoop.find('(')).str()), first);
}

TEST_F(Sarif, AFailedFileFailsTheRunAndItsTextStaysText) {
  write("a.c", "#error see [here](javascript:x) {0} caf\xE9\n");
  const std::string run = at(shell("lanelint --format=sarif a.c").out, "runs/0/invocations/0");
  EXPECT_EQ(at(run, "executionSuccessful"), "false");
  EXPECT_THAT(at(run, "toolExecutionNotifications/0/message/text"),
              HasSubstr(R"(see \\[here\\](javascript:x) {{0}})"));
}

using Annotations = Sandbox;

TEST_F(Annotations, AreOneLineEachWhateverTheFileIsCalled) {
  write("a,b:%\n::error::x.c", kSumLoop);
  write("bad.c", "#error 100%\n#error ::warning::\n");
  const Outcome outcome = shell("lanelint --format=github . -- -O3");
  const auto [failure, finding] = StringRef(outcome.out).split('\n');
  EXPECT_THAT(failure.str(), AllOf(StartsWith("::error file=bad.c,"), HasSubstr("100%25")));
  EXPECT_THAT(finding.str(),
              StartsWith("::warning file=a%2Cb%3A%25%0A%3A%3Aerror%3A%3Ax.c,line=3,col=3,"));
  EXPECT_EQ(finding.count('\n'), 1U);
  // The runner reads standard error too.
  EXPECT_THAT(outcome.err, Not(HasSubstr("\n::")));
}

class Shards : public Sandbox {
protected:
  Shards() {
    write("h.h", "static " + kSumLoop.str());
    for (const StringRef name : {"a", "b", "c", "d"})
      write(name.str() + ".c",
            text("#include \"h.h\"\nfloat {0}{1}float f{0}(float *a, int n) {{ return sum(a, n); }",
                 name, kSumLoop.drop_front(kSumLoop.find('('))));
    EXPECT_EQ(shell("for k in 1 2 3; do lanelint --format=json --shard $k/3 -o $k.json . -- -O3; "
                    "test $? = 1 || exit 1; done")
                  .status,
              0);
  }
};

TEST_F(Shards, MergeToTheWholeRun) {
  EXPECT_EQ(shell("cat 1.json").report().findings.size(), 3U);
  for (const StringRef format : {"text", "json", "sarif"}) {
    const Outcome merged = shell(text("lanelint merge --format={0} 3.json 1.json 2.json", format));
    EXPECT_EQ(merged.status, 1);
    EXPECT_EQ(merged.out, shell(text("lanelint --format={0} . -- -O3", format)).out);
  }
}

TEST_F(Shards, AMissingOrForeignReportIsRefused) {
  write("other.json", "{}");
  write("0.c", kSumLoop);
  EXPECT_EQ(shell("lanelint --format=json --shard 2/3 -o later.json . -- -O3").status, 1);
  for (const auto &[arguments, cause] : std::map<std::string, std::string>{
           {"merge 1.json 3.json", "shard 2/3 is missing"},
           {"merge 1.json other.json", "'other.json' is not what"},
           {"merge 1.json later.json 3.json", "runs over different files"},
           {"merge a.c", "'a.c' is not valid JSON"},
           {"--shard 4/3 .", "K from 1 to N"}}) {
    const Outcome outcome = shell("lanelint " + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

using Distcc = Sandbox;

TEST_F(Distcc, CompilesBehindTheLauncher) {
  write("sum.c", kSumLoop);
  write("serve", R"sh(
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port $port \
  --enable-tcp-insecure --log-stderr --log-level info 2>server.log &
trap "kill $!" EXIT
for try in $(seq 100); do grep -qs 'listening on' server.log && break; sleep 0.1; done
export DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 DISTCC_DIR=$PWD CCACHE_DIR=$PWD/ccache
lanelint launch distcc gcc -O3 -c sum.c -o one.o &&
  CCACHE_PREFIX=distcc lanelint launch ccache gcc -O3 -c sum.c -o two.o && cmp one.o two.o
for try in $(seq 100); do test "$(grep -c COMPILE_OK server.log)" = 2 && break; sleep 0.1; done
)sh");
  const Outcome outcome = shell("sh serve");
  EXPECT_EQ(StringRef(outcome.err).count("sum.c:3:3: warning"), 2U) << outcome.err;
  EXPECT_EQ(StringRef(readFile(path("server.log"))).count("COMPILE_OK"), 2U);
  EXPECT_EQ(shell("cmp one.o two.o").status, 0);
}

} // namespace
} // namespace lanelint
