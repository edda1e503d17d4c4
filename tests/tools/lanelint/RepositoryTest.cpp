// What git, CI runners and the user's own files can rely on.
#include "tests/support/Support.h"

#include <llvm/Support/Regex.h>

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr StringRef kStrided = R"(#include "stride.h"
__global__ void k(float *out) {
  __shared__ float s[256 * 33];
  s[threadIdx.x * kStride] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x];
}
void run(float *out) { k<<<1, 256>>>(out); }
)";

class Repository : public Sandbox {
protected:
  Repository() {
    write("gitconfig", "[user]\nname=a\nemail=a@example.org\n[protocol \"file\"]\nallow=always\n"
                       "[init]\ndefaultBranch=main\n");
  }

  [[nodiscard]] Outcome run(StringRef command) const {
    return shell(text("export GIT_CONFIG_GLOBAL='{0}'; {1}", path("gitconfig"), command));
  }

  void commit(StringRef folder) const {
    ASSERT_EQ(run(text("cd {0} && git init -q && git add . && git commit -qm next", folder)).status,
              0);
  }

  void setStride(unsigned stride) const {
    write("p/stride.h", text("constexpr int kStride = {0};\n", stride));
  }
};

TEST_F(Repository, AChangeElsewhereShowsWhatItCauses) {
  write("p/a.cu", kStrided.str() + kSumLoop.str());
  const auto after = [&](unsigned before, unsigned now) {
    setStride(before);
    commit("p");
    setStride(now);
    return run("lanelint --no-cache --cuda-path none --min-gain=1 --changed-since HEAD p").out;
  };
  EXPECT_THAT(after(1, 4), AllOf(HasSubstr("4-way"), Not(HasSubstr("simd-reduction"))));
  EXPECT_THAT(after(4, 32), HasSubstr("32-way"));
  EXPECT_EQ(after(32, 16), "");
}

TEST_F(Repository, ANewOrRenamedFileShowsWhatItCauses) {
  const std::string padding(20, '\n');
  write("p/sum.h", "template <class T>\n" + kSumLoop.str());
  write("p/on.h", padding + "#define UNRELATED 1\n#define ON 0\n");
  write("p/a.cpp", text("#include \"on.h\"\n#if ON\n{0}#endif\n", kSumLoop));
  commit("p");
  ASSERT_EQ(run("cd p && git mv on.h switch.h && sed -i 's/ON 0/ON 1/' switch.h && "
                "sed -i 's/on[.]h/switch.h/' a.cpp")
                .status,
            0);
  write("p/b.cpp", "#include \"sum.h\"\nfloat g(float *a, int n) { return sum<int>(a, n); }\n");
  EXPECT_THAT(run("cd p && lanelint --no-cache --changed-since HEAD . -- -O3").out,
              AllOf(HasSubstr("a.cpp:5"), HasSubstr("sum.h:4")));
}

TEST_F(Repository, AChangedSubmoduleHidesNothing) {
  write("lib/a.c", "int x;\n" + kSumLoop.str());
  commit("lib");
  write("p/b.c", "int y;\n");
  ASSERT_EQ(run("cd p && git init -q && git submodule add -q ../lib ext").status, 0);
  commit("p");
  write("p/ext/a.c", "int z;\n" + kSumLoop.str());
  write("p/ext/new.c", kSumLoop);
  commit("p/ext");
  write("p/b.c", kSumLoop);
  EXPECT_THAT(run("cd p && lanelint --no-cache --changed-since HEAD .").out,
              AllOf(HasSubstr("b.c:3"), HasSubstr("ext/new.c:3"), Not(HasSubstr("ext/a.c"))));
}

TEST_F(Repository, AHookWorksInALinkedWorktree) {
  write("p/src/a.c", "int x;\n" + kSumLoop.str());
  commit("p");
  write("p/.git/hooks/pre-commit",
        "#!/bin/sh\nexec lanelint --no-cache --changed-since HEAD src/a.c\n");
  ASSERT_EQ(run("cd p && chmod +x .git/hooks/pre-commit && git worktree add -q ../other").status,
            0);
  write("other/src/a.c", "int y;\n" + kSumLoop.str());
  EXPECT_EQ(run("cd other && git commit -qam unrelated").status, 0);
  EXPECT_NE(run("cd other && sed -i 's/i < n/i <= n/' src/a.c && git commit -qam touched").status,
            0);
}

TEST_F(Repository, AShallowCloneIsNamed) {
  write("p/a.c", "int x;\n");
  commit("p");
  const Outcome outcome =
      run("cd p && git branch other && git commit -qm 2 --allow-empty && cd .. && "
          "git clone -q --depth 1 --no-single-branch \"file://$PWD/p\" shallow && cd shallow && "
          "lanelint --no-cache --changed-since origin/other .");
  EXPECT_THAT(outcome.err, HasSubstr("shallow clone"));
}

TEST_F(Repository, SarifAndAnnotationsStartFromItsTop) {
  write("p/src/a.c", kSumLoop);
  commit("p");
  EXPECT_THAT(run("cd p/src && lanelint --no-cache --format=github a.c").out,
              HasSubstr("file=src/a.c,"));
  EXPECT_THAT(run("cd p/src && lanelint --no-cache --format=sarif a.c").out,
              AllOf(HasSubstr(R"("uri": "src/a.c")"), HasSubstr("deletedRegion")));
}

TEST_F(Repository, ABaselineHidesNothingThatHasBecomeMuchWorse) {
  write("p/a.cu", kStrided);
  const std::string lint = "lanelint --no-cache --cuda-path none --min-gain=1 p/a.cu ";
  setStride(4);
  ASSERT_EQ(run(lint + "--write-baseline known.json").status, 0);
  EXPECT_EQ(run(lint + "--baseline known.json").status, 0);
  setStride(32);
  EXPECT_THAT(run(lint + "--baseline known.json").out, HasSubstr("has become 8 times as bad"));
  // An entry without a severity hides its finding, however bad.
  write("known.json",
        llvm::Regex(R"(, "severity": [0-9.]+)").sub("", readFile(path("known.json"))));
  EXPECT_EQ(run(lint + "--baseline known.json").status, 0);
}

TEST_F(Repository, TheOutputReplacesNoInput) {
  write("body.inc", kSumLoop);
  write("a.c", "#include \"body.inc\"\n");
  write("bad.c", "#include \"body.inc\"\nbroken\n");
  write("flags.rsp", "-O3\n");
  write(".lanelint.yaml", "notes: true\n");
  write("compile_commands.json",
        text(R"([{{"directory": "{0}", "file": "a.c", "command": "clang @flags.rsp a.c"}])",
             path("")));
  ASSERT_EQ(run("lanelint --format=json -o report.json a.c").status, 1);
  for (const auto &[arguments, input] :
       std::vector<std::pair<StringRef, StringRef>>{{"a.c", "body.inc"},
                                                    {"bad.c", "body.inc"},
                                                    {"--unsafe-fixes a.c", "body.inc"},
                                                    {"a.c", "flags.rsp"},
                                                    {"a.c", ".lanelint.yaml"},
                                                    {"-p .", "compile_commands.json"},
                                                    {"merge report.json", "report.json"}}) {
    const std::string before = readFile(path(input));
    EXPECT_THAT(run(text("lanelint {0} -o {1}", arguments, input)).err,
                HasSubstr("would write over"))
        << input.str();
    EXPECT_EQ(readFile(path(input)), before);
  }
  EXPECT_EQ(run("lanelint --format=json -o report.json a.c").status, 1);
}

TEST_F(Repository, SourceTextStartsNoWorkflowCommand) {
  write("bad.cpp", R"(static_assert(false, "x\n::error::own\n##[error]own");)");
  write("a.c", "float f(float *a, int n) { float s = 0; for (int i = 0; i < n; ++i) s += a[i]; "
               "return s; } // ##[error]own\n");
  for (const char *format : {"text", "json", "sarif", "github"}) {
    const Outcome outcome = run(text("lanelint --no-cache --format={0} bad.cpp a.c", format));
    const std::string all = outcome.out + outcome.err;
    for (const StringRef line : llvm::split(all, '\n'))
      if (!line.starts_with("::error file=") && !line.starts_with("::warning file="))
        EXPECT_FALSE(line.ltrim().starts_with("::") || line.contains("##[")) << line.str();
  }
}

TEST(PreCommit, TheHookTakesEverySupportedExtension) {
  const std::string hooks = readFile(sourcePath(".pre-commit-hooks.yaml"));
  const llvm::Regex files(StringRef(hooks).split("files: (?i)").second.split('\n').first,
                          llvm::Regex::IgnoreCase);
  for (const StringRef extension : llvm::split(
           "c C cc CPP cxx c++ cp cppm ccm cxxm c++m ixx mpp cu CU hip cl asc h H hh hpp hxx "
           "h++ cuh inl ipp tpp tcc txx py md cuda cs",
           ' ')) {
    const std::string name = "a." + extension.str();
    EXPECT_EQ(files.match(name), sourceLanguage(name) || isHeader(name)) << name;
  }
}

} // namespace
} // namespace lanelint
