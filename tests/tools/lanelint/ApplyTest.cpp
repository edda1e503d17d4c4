// --fix, --unsafe-fixes and --diff.
#include "tests/support/Support.h"

#include <sys/xattr.h>

namespace lanelint {
namespace {

using testing::HasSubstr;
using testing::Not;

using Apply = Sandbox;

std::string tile(llvm::StringRef columns, llvm::StringRef end = "\n") {
  return text("template <int N> __global__ void flip(float *data) {{{1}"
              "\t__shared__ float tile[32][{0}]; // caf\xE9{1}"
              "\ttile[threadIdx.x][0] = data[threadIdx.x];{1}"
              "\t__syncthreads();{1}"
              "\tdata[threadIdx.x] = tile[31 - threadIdx.x][0];{1}}{1}",
              columns, end);
}

std::string launch(unsigned columns) {
  return text("void run{0}(float *data) {{ flip<{0}><<<1, 32>>>(data); }", columns);
}

constexpr llvm::StringLiteral kLint = "lanelint --cuda-path none ";

TEST_F(Apply, KeepsEveryOtherByteAndTheModeAndLinks) {
  write("a.cu", "\xEF\xBB\xBF" + tile("N", "\r\n") + launch(32));
  ASSERT_EQ(
      shell("chmod 640 a.cu && ln a.cu hard.txt && mkdir d && ln -s ../a.cu d/soft.cu").status, 0);
  const Outcome outcome = shell(kLint.str() + "--fix --format=json d/soft.cu");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.report().findings, testing::IsEmpty());
  EXPECT_THAT(outcome.err, HasSubstr("applied 1 fix in 1 file: a.cu"));
  EXPECT_EQ(readFile(path("hard.txt")), "\xEF\xBB\xBF" + tile("N + 1", "\r\n") + launch(32));
  EXPECT_EQ(shell("stat -c '%a %h' a.cu; readlink d/soft.cu; ls a.cu*").out,
            "640 2\n../a.cu\na.cu\n");
}

TEST_F(Apply, UnsafeFixesWaitToBeAskedFor) {
  write("a.c", kSumLoop);
  ASSERT_EQ(shell("chmod 751 a.c").status, 0);
  EXPECT_EQ(shell("lanelint --fix a.c").status, 1);
  EXPECT_EQ(readFile(path("a.c")), kSumLoop);
  EXPECT_EQ(shell("lanelint --fix --unsafe-fixes a.c").status, 0);
  EXPECT_THAT(readFile(path("a.c")), HasSubstr("reassociate"));
  EXPECT_EQ(shell("stat -c %a a.c").out, "751\n");
}

TEST_F(Apply, ADiffChangesNothingAndPatchesToTheSameText) {
  const std::string source =
      kSumLoop.str() + std::string(9, '\n') +
      "float dot(float *a, int n) { float s = 0; while (n--) { s += a[n] * a[n]; } return s; }";
  write("my file.c", source);
  write("copy.c", source);
  EXPECT_EQ(shell("lanelint --diff --unsafe-fixes 'my file.c' > changes").status, 1);
  EXPECT_EQ(readFile(path("my file.c")), source);
  EXPECT_EQ(shell("patch -p0 < changes && lanelint --unsafe-fixes copy.c").status, 0)
      << readFile(path("changes"));
  EXPECT_NE(readFile(path("my file.c")), source);
  EXPECT_EQ(readFile(path("my file.c")), readFile(path("copy.c")));
}

TEST_F(Apply, AHeaderIsEditedOnceForAllItsIncluders) {
  write("flip.cuh", tile("N"));
  write("a.cu", "#include \"flip.cuh\"\n" + launch(32));
  write("b.cu", "#include \"flip.cuh\"\n" + launch(64));
  EXPECT_EQ(shell(kLint.str() + "--fix .").status, 0);
  EXPECT_EQ(readFile(path("flip.cuh")), tile("N + 1"));
}

TEST_F(Apply, AHeaderIsLeftAloneIfAnotherIncluderWouldSuffer) {
  write("flip.cuh", tile("N"));
  write("a.cu", "#include \"flip.cuh\"\n" + launch(32));
  write("b.cu", "#include \"flip.cuh\"\n" + launch(31));
  const Outcome outcome = shell(kLint.str() + "--fix .");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("withheld"));
  EXPECT_EQ(readFile(path("flip.cuh")), tile("N"));
}

TEST_F(Apply, AFileThatChangesMeanwhileIsLeftAlone) {
  // This "compiler" is asked for its verdicts in the middle of the analysis.
  write("gcc", "#!/bin/sh\necho '// edited' >> a.cu\n");
  write("a.cu", tile("N") + launch(32) + "\n");
  write("b.c", kSumLoop);
  write("compile_commands.json",
        text(R"([{{"directory": "{0}", "file": "a.cu", "command": "clang a.cu"},
    {{"directory": "{0}", "file": "b.c", "command": "./gcc -O3 b.c"}])",
             path("")));
  const Outcome outcome =
      shell("chmod +x gcc && " + kLint.str() + "--fix -j1 -p . --allow-compiler ./gcc");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("a change during the analysis: a.cu"));
  EXPECT_THAT(readFile(path("a.cu")), Not(HasSubstr("N + 1")));
}

TEST_F(Apply, KeepsExtendedAttributes) {
  write("a.c", kSumLoop);
  if (setxattr(path("a.c").c_str(), "user.origin", "mine", 4, 0) != 0)
    GTEST_SKIP() << "the file system has no extended attributes";
  EXPECT_EQ(shell("lanelint --unsafe-fixes a.c").status, 0);
  EXPECT_THAT(readFile(path("a.c")), HasSubstr("reassociate"));
  std::string value(4, ' ');
  EXPECT_EQ(getxattr(path("a.c").c_str(), "user.origin", value.data(), value.size()), 4);
  EXPECT_EQ(value, "mine");
}

TEST_F(Apply, EditsOnlyTheProjectsOwnFiles) {
  const auto header = [](llvm::StringRef name) {
    return text("#define sum {0}\n{1}#undef sum\n", name, kSumLoop);
  };
  for (const char *name : {"own", "outside", "nested", "skipped"})
    write(text("{0}.h", name), header(name));
  write("project/src/a.c", "#include \"own.h\"\n#include \"outside.h\"\n#include \"nested.h\"\n"
                           "#include \"skipped.h\"\n");
  write("project/third/.lanelint.yaml", "exclude: [skipped.h]\n");
  const Outcome outcome =
      shell("mkdir -p project/.git project/include project/nested/.git && mv own.h project/include "
            "&& mv nested.h project/nested && mv skipped.h project/third && cd project/src && "
            "lanelint --unsafe-fixes a.c -- -I../include -I../.. -I../nested -I../third");
  EXPECT_THAT(readFile(path("project/include/own.h")), HasSubstr("reassociate"));
  EXPECT_EQ(readFile(path("outside.h")), header("outside"));
  EXPECT_EQ(readFile(path("project/nested/nested.h")), header("nested"));
  EXPECT_EQ(readFile(path("project/third/skipped.h")), header("skipped"));
  EXPECT_THAT(outcome.err, HasSubstr("outside.h were withheld, because it lies outside"));
  EXPECT_THAT(outcome.err, HasSubstr("nested.h were withheld, because it belongs to another"));
}

TEST_F(Apply, FindsTheProjectOfABuildFolderOutsideIt) {
  write("project/a.c", kSumLoop);
  write("build/compile_commands.json",
        text(R"([{{"directory": "{0}", "file": "a.c", "command": "clang a.c"}])", path("project")));
  EXPECT_EQ(shell("cd build && lanelint --unsafe-fixes -p .").status, 0);
  EXPECT_THAT(readFile(path("project/a.c")), HasSubstr("reassociate"));
}

TEST_F(Apply, AllOfAFilesCommandsMustAgree) {
  const std::string source = "#include \"shift.h\"\nfloat m[99][99];\nvoid f(int n) {\n"
                             "  for (int i = 0; i < n; i++)\n    for (int j = 1; j < n; j++)\n"
                             "      m[j][i] = m[j - 1][i + SHIFT] + 1;\n}\n";
  write("a.c", source);
  write("zero/shift.h", "#define SHIFT 0\n");
  write("one/shift.h", "#define SHIFT 1\n");
  const auto fixWith = [&](llvm::StringRef second) {
    write("compile_commands.json",
          text(R"([{{"directory": "{0}", "file": "a.c", "command": "clang -Izero a.c"},
                   {{"directory": "{0}", "file": "a.c", "command": "clang {1} a.c"}])",
               path(""), second));
    return shell("lanelint --fix -p .").err;
  };
  EXPECT_THAT(fixWith("-Ione"), HasSubstr("a.c were withheld, because another command"));
  EXPECT_EQ(readFile(path("a.c")), source);
  EXPECT_THAT(fixWith("-Izero -fPIC"), HasSubstr("applied 1 fix in 1 file: a.c"));
}

TEST_F(Apply, AHeadersOtherIncludersHaveASayAlthoughTheyAreNotNamed) {
  write("flip.cuh", tile("N"));
  write("a.cu", "#include \"flip.cuh\"\n" + launch(32));
  write("b.cu", "#include \"flip.cuh\"\n" + launch(31));
  write("compile_commands.json",
        text(R"([{{"directory": "{0}", "file": "a.cu", "command": "nvcc a.cu"},
                 {{"directory": "{0}", "file": "b.cu", "command": "nvcc b.cu"}])",
             path("")));
  EXPECT_THAT(shell(kLint.str() + "--fix a.cu").err, HasSubstr("flip.cuh were withheld"));
  EXPECT_EQ(readFile(path("flip.cuh")), tile("N"));
}

TEST_F(Apply, LeavesWhatTheBuildFetched) {
  write("project/a.c", kSumLoop);
  std::string entries =
      R"({"directory": ".", "file": "../project/a.c", "command": "clang ../project/a.c"})";
  for (const char *name : {"_deps/b.c", "_deps/c.c"}) {
    write(text("build/{0}", name), kSumLoop);
    entries += text(R"(, {{"directory": ".", "file": "{0}", "command": "clang {0}"})", name);
  }
  write("build/compile_commands.json", "[" + entries + "]");
  write("build/CMakeCache.txt", text("CMAKE_HOME_DIRECTORY:INTERNAL={0}\n", path("project")));
  EXPECT_THAT(shell("lanelint --unsafe-fixes -p build").err, HasSubstr("in 1 file: project/a.c"));
  EXPECT_EQ(readFile(path("build/_deps/b.c")), kSumLoop);
}

TEST_F(Apply, AWorkerThatDiesIsNamedAsTheCause) {
  // GCC is asked for the file, for the trial of the fix, and then for the fixed file.
  write("bin/gcc", "#!/bin/sh\n[ $1 = -E ] || echo >> calls\n[ $1 != -E ] && [ $(wc -l < calls) = "
                   "3 ] && kill -9 $PPID\n"
                   "exec /usr/bin/gcc \"$@\"\n");
  write("a.c", kSumLoop);
  const Outcome outcome = shell("chmod +x bin/gcc && lanelint --no-cache --unsafe-fixes "
                                "--allow-compiler bin/gcc a.c -- bin/gcc -O3");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the worker that checked them on a.c did not finish"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("harm")));
  EXPECT_EQ(readFile(path("a.c")), kSumLoop);
}

TEST_F(Apply, AReadOnlyFileIsRefused) {
  write("a.c", kSumLoop);
  const Outcome outcome = shell("chmod 444 a.c && lanelint --unsafe-fixes a.c");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("read-only"));
  EXPECT_EQ(readFile(path("a.c")), kSumLoop);
}

TEST_F(Apply, ASuppressedFindingIsNotFixed) {
  const std::string source = "// NOLINTBEGIN\n" + kSumLoop.str() + "// NOLINTEND\n";
  write("a.c", source);
  EXPECT_EQ(shell("lanelint --unsafe-fixes a.c").status, 0);
  EXPECT_EQ(readFile(path("a.c")), source);
}

} // namespace
} // namespace lanelint
