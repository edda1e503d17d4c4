// Projects with compile databases.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> places(const Outcome &run) {
  std::vector<std::string> found;
  for (const Finding &finding : run.report().findings)
    found.push_back(llvm::StringRef(finding.where.brief()).split(':').first.str() + " " +
                    finding.rule.name());
  return found;
}

class Project : public Sandbox {
protected:
  /// `commands` has a file and its command in each entry.
  void writeDatabase(llvm::ArrayRef<std::pair<std::string, std::string>> commands) const {
    llvm::json::Array entries;
    for (const auto &[file, command] : commands)
      entries.push_back(
          llvm::json::Object{{"directory", path("")}, {"file", file}, {"command", command}});
    write("build/compile_commands.json",
          text("\xEF\xBB\xBF{0}", llvm::json::Value(std::move(entries))));
  }
};

TEST_F(Project, FindsItsDatabaseAndSaysWhatItLeavesOut) {
  write("src/a.c", ("#if NAME != 'x'\n#error\n#endif\n" + kSumLoop).str());
  write("src/windows.c", "#include <windows.h>");
  writeDatabase({{"src/a.c", "clang \"-DNAME='x'\" -O2 -c src/a.c"},
                 {"src/a.c", "clang -c src/a.c"},
                 {"gone.c", "cc -c gone.c"}});
  for (const char *command : {"lanelint", "lanelint -p build", "cd src && lanelint a.c",
                              "lanelint src -p build/compile_commands.json"})
    EXPECT_THAT(places(shell(text("{0} --format=json", command))),
                ElementsAre("a.c simd-reduction"))
        << command;
  EXPECT_THAT(shell("lanelint").err, HasSubstr("has no command for it: src/windows.c"));
  EXPECT_THAT(shell("lanelint -p build").err, HasSubstr("no longer exist: gone.c"));
}

TEST_F(Project, NamesWhatIsWrongWithADatabase) {
  const std::map<std::string, std::string> errors{
      {"[{", "is not valid JSON"},
      {"{}", "is not a list"},
      {R"([{"command": "cc"}])", "entry 1 has no \"file\""},
      {R"([{"file": "a.c"}])", R"(neither "command" nor "arguments")"},
      {R"([{"file": "a.c", "arguments": ["cc"]}])", "none of the files"}};
  for (const auto &[contents, error] : errors) {
    write("compile_commands.json", contents);
    const Outcome run = shell("lanelint -p .");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr(error));
  }
}

TEST_F(Project, JudgesAHeaderThroughAFileThatIncludesIt) {
  write("include/sum.h", "template <class T> T sum(const T *a, Count n) { T s = 0; for (Count i = "
                         "0; i < n; ++i) s += a[i]; return s; }");
  write("include/all.h", "#include \"sum.h\"");
  for (const char *name : {"a.cpp", "b.cpp"})
    write(name, ("#include <all.h>\nauto *use = sum<double>;\n" + kSumLoop).str());
  writeDatabase({{"a.cpp", "clang++ -O2 -DCount=int -Iinclude -c a.cpp"},
                 {"b.cpp", "clang++ -O2 -DCount=int -Iinclude -c b.cpp"}});
  EXPECT_THAT(places(shell("lanelint --format=json include/sum.h")),
              ElementsAre("sum.h simd-reduction"));
  EXPECT_THAT(places(shell("lanelint --format=json")),
              ElementsAre("a.cpp simd-reduction", "b.cpp simd-reduction", "sum.h simd-reduction"));
}

constexpr llvm::StringLiteral kCompilersDisagree = R"(void f(int *a, int n) {
#if __has_builtin(__builtin_elementwise_max)
#define ONLY_CLANG(x) (x)
  int opaque(int);
#define ONLY_GCC(x) opaque(x)
#else
  int opaque(int);
#define ONLY_CLANG(x) opaque(x)
#define ONLY_GCC(x) (x)
#endif
  for (int i = 0; i < n; ++i) a[i] = ONLY_GCC(a[i]) + 1;
  for (int i = 0; i < n; ++i) a[i] = ONLY_CLANG(a[i]) * 3;
})";

TEST_F(Project, GccHasTheLastWordInItsBuild) {
  write("a.c", kCompilersDisagree);
  EXPECT_THAT(briefs(shell("lanelint --notes --format=json a.c -- clang -O3").report()),
              ElementsAre("11 warning simd-call"));
  const Report report = shell("lanelint report --notes --format=json a.c -- gcc -O3").report();
  EXPECT_THAT(briefs(report), ElementsAre("12 note simd-not-vectorized"));
  EXPECT_EQ(report.loops.at(0).width, 4U);
  EXPECT_FALSE(report.loops.at(1).vectorized);
}

TEST_F(Project, GccsInOrderSumCountsAsFailed) {
  write("a.c", kSumLoop);
  const Outcome run = shell("lanelint --format=json a.c -- gcc -O3");
  EXPECT_THAT(briefs(run.report()), ElementsAre("3 warning simd-reduction"));
  EXPECT_THAT(run.out, HasSubstr("#pragma omp simd reduction(+:s)"));
  write("a.c", "float f(float *a, int n) { float s = 0;\n#pragma omp simd reduction(+:s)\n"
               "for (int i = 0; i < n; ++i) s += a[i]; return s; }");
  EXPECT_EQ(shell("lanelint a.c -- gcc -O3 -fopenmp-simd").status, 0);
}

TEST_F(Project, RunsNoCompilerThatTheDatabaseBrings) {
  write("tools/gcc", "#!/bin/sh\ntouch ran\nexec gcc \"$@\"\n");
  write("a.c", kSumLoop);
  write("b.c", kSumLoop);
  writeDatabase({{"a.c", "tools/gcc -O3 -c a.c -o a.o"}, {"b.c", "tools/gcc -O3 -c b.c"}});
  const Outcome run = shell("chmod +x tools/gcc && lanelint --format=json");
  EXPECT_THAT(run.report().notices, ElementsAre(HasSubstr("the verdicts on loops are Clang's")));
  EXPECT_EQ(shell("test -e ran").status, 1);
  EXPECT_THAT(shell("lanelint --format=json --allow-compiler tools/gcc").report().notices,
              ElementsAre());
  EXPECT_EQ(shell("test -e ran && ! test -e a.o").status, 0);
}

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture its parameter this way.
class CMakeProject : public Sandbox, public testing::WithParamInterface<std::string> {
protected:
  [[nodiscard]] Outcome lint(const std::string &options) const {
    const Outcome configured =
        shell(text("cp -r '{0}' 'my project' && cmake -S 'my project' -B out -G '{1}' "
                   "-DCMAKE_BUILD_TYPE=Release "
                   "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CXX_COMPILER=g++ {2}",
                   sourcePath("tests/fixtures/project"), GetParam(), options));
    EXPECT_EQ(configured.status, 0) << configured.err;
    return shell("lanelint -p out --format=json");
  }
};

TEST_P(CMakeProject, BuiltWithGcc) {
  const Outcome run = lint("");
  EXPECT_THAT(places(run), ElementsAre("host.cpp simd-aliasing"));
  EXPECT_THAT(run.report().notices, ElementsAre());
}

TEST_P(CMakeProject, BuiltAsAUnityBuild) {
  EXPECT_THAT(places(lint("-DCMAKE_UNITY_BUILD=ON")), ElementsAre("host.cpp simd-aliasing"));
  EXPECT_THAT(
      places(shell("mkdir build && cp out/*.json build && lanelint my*/host.cpp --format=json")),
      ElementsAre("host.cpp simd-aliasing"));
}

TEST_P(CMakeProject, BuiltWithNvccAndGcc) {
  const std::string toolkit = findToolkit("", "");
  if (toolkit.empty())
    GTEST_SKIP() << "no CUDA toolkit is installed";
  const Outcome run = lint(text("-DCMAKE_CUDA_COMPILER='{0}/bin/nvcc'", toolkit));
  EXPECT_EQ(run.status, 1) << run.err;
  EXPECT_THAT(places(run), ElementsAre("host.cpp simd-aliasing", "tile.cuh simt-bank-conflict"));
  EXPECT_THAT(run.out, HasSubstr("on sm_86"));
}
INSTANTIATE_TEST_SUITE_P(Generators, CMakeProject, testing::Values("Unix Makefiles", "Ninja"),
                         testName);

} // namespace
} // namespace lanelint
