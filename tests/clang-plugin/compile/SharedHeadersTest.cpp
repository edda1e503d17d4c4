// A worker that keeps parsed headers must answer as a fresh one does.
#include "clang-plugin/engine/Engine.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class SharedHeaders : public Sandbox {
protected:
  Answer ask(StringRef file) {
    Request request = requestFor(path(file));
    request.othersFollow = true;
    const Answer fresh = analyze(requestFor(path(file)));
    const Answer answer = analyze(request, workspace_);
    EXPECT_EQ(encode(Answer{answer.report, answer.sources}),
              encode(Answer{fresh.report, fresh.sources}))
        << file.str();
    return answer;
  }

private:
  Workspace workspace_;
};

TEST_F(SharedHeaders, KeepTheirFindingsAndSystemHeadersStaySilent) {
  write("h.h", "#pragma once\n#include <numeric>\ninline " + kSumLoop.str());
  for (const StringRef file : {"a.cpp", "b.cpp", "c.cpp"}) {
    write(file, "#include \"h.h\"\n\n\n"
                "float all(float *a, int n) { return std::accumulate(a, a + n, 0.f); }\n");
    const Answer answer = ask(file);
    EXPECT_THAT(briefs(answer.report),
                ElementsAre("4 warning simd-reduction", "5 warning simd-reduction"));
    EXPECT_THAT(answer.sources, Contains(path("h.h")));
  }
}

TEST_F(SharedHeaders, DependOnTheFolderAndOnEarlierMacros) {
  const std::string loop = "T sum(const T *a, int n) {\n  T s = 0;\n"
                           "  for (int i = 0; i < n; ++i) s += a[i];\n  return s;\n}\n";
  write("x/type.h", "#ifndef T\n#define T float\n#endif\n");
  write("y/type.h", "#define T int\n");
  for (const StringRef file : {"x/a.c", "x/b.c", "y/a.c"}) {
    write(file, "#include \"type.h\"\n" + loop);
    EXPECT_EQ(ask(file).report.findings.size(), file.starts_with('x') ? 1U : 0U);
  }
  write("x/c.c", "#define T int\n#include \"type.h\"\n" + loop);
  EXPECT_THAT(ask("x/c.c").report.findings, IsEmpty());
  write("x/type.h", "#define T long\n");
  EXPECT_THAT(ask("x/a.c").report.findings, IsEmpty());
}

TEST_F(SharedHeaders, ServeKernelsAndTheirLaunches) {
  write("k.cuh", "template <int N> __global__ void walk(float *a) { a[threadIdx.x * N] = 0; }\n"
                 "template <int N> void run(float *a) { walk<N><<<1, 64>>>(a); }\n");
  for (const int stride : {8, 1, 4}) {
    const std::string file = text("s{0}.cu", stride);
    write(file, text("#include \"k.cuh\"\nvoid go(float *a) {{ run<{0}>(a); }\n", stride));
    EXPECT_EQ(ask(file).report.findings.size(), stride == 1 ? 0U : 1U);
  }
}

TEST_F(SharedHeaders, AreFoundBehindEachFilesOwnHeader) {
  write("common.h", "// All use it.\n#ifndef COMMON\n#define COMMON\n"
                    "#ifdef WHOLE\ntypedef int T;\n#else\ntypedef float T;\n#endif\n#endif\n");
  const std::map<std::string, std::string> headers{
      {"a", "#include \"common.h\"\n"},
      {"b", "#pragma once\n#include \"common.h\"\n"},
      {"c", "#ifndef C\n#define C\n#include \"../sub/../common.h\"\n#endif\n"},
      {"d", "#pragma once\n#define WHOLE\n#include \"common.h\"\n"},
      {"e", "#include \"common.h\"\n"}};
  for (const auto &[name, contents] : headers) {
    const std::string stem = name == "c" ? "sub/c" : name;
    write(stem + ".h", contents);
    write(stem + ".c", text("#include \"{0}.h\"\nT sum(T *a, int n) {{ T s = 0; "
                            "for (int i = 0; i < n; ++i) s += a[i]; return s; }\n",
                            name));
    EXPECT_EQ(ask(stem + ".c").report.findings.size(), name == "d" ? 0U : 1U) << name;
  }
}

TEST_F(SharedHeaders, WithoutAGuardAreReadOnce) {
  write("once.h", "#ifndef ONCE\n#define ONCE\n#endif\nint defined = 1;\n");
  for (const StringRef file : {"a.c", "b.c", "c.c"}) {
    write(file, "#include \"once.h\"\n");
    EXPECT_EQ(ask(file).report.files.at(0).status, FileStatus::Analyzed);
  }
}

TEST_F(SharedHeaders, WithAnErrorFailEachFileAtTheRightPlace) {
  write("h.h", "\nint broken = ;\n");
  for (const StringRef file : {"a.c", "b.c", "c.c"}) {
    write(file, "#include \"h.h\"\n");
    EXPECT_THAT(ask(file).report.files.at(0).reason, testing::HasSubstr("h.h:2:14"));
  }
}

} // namespace
} // namespace lanelint
