// find_package(lanelint), the installed tree and the .deb.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Toolchain.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Package : public Sandbox {
protected:
  Package() {
    write("sum.cpp", kSumLoop);
    write("k.cu", kColumnKernel);
  }

  /// Configures and builds a library, and returns all that was printed, with the commands.
  [[nodiscard]] Outcome build(StringRef compiler, StringRef lines,
                              const std::string &prefix = builtPath("")) const {
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\n"
                            "project(user CXX)\n"
                            "find_package(lanelint 0.1 REQUIRED)\n"
                            "add_library(sum sum.cpp)\n" +
                                lines.str() + "\n");
    return shell(text("cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER={0} "
                      "-DCMAKE_PREFIX_PATH='{1}' 2>&1 && cmake --build out --verbose 2>&1",
                      compiler, prefix));
  }

  static void expectLinted(const Outcome &outcome, const std::string &how) {
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.out, HasSubstr(how));
    EXPECT_EQ(StringRef(outcome.out).count("simd-reduction]"), 1U) << outcome.out;
  }

  void expectWorksFrom(const std::string &prefix) const {
    const Outcome outcome = shell(text("'{0}/bin/lanelint' --cuda-path none sum.cpp k.cu", prefix));
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("[simd-reduction]"), HasSubstr("[simt-bank-conflict]")));
    expectLinted(build("clang++-22", "lanelint_enable(sum)", prefix),
                 prefix + "/lib/lanelint-plugin.so");

    write("compile_commands.json",
          R"([{"directory": ".", "file": "k.cu", "command": "nvcc k.cu"}])");
    EXPECT_THAT(
        shell(text("'{0}/bin/lanelint' clang-db -p . -o tidy --cuda-path none && clang-tidy-22 "
                   "-p tidy --load '{0}/lib/lanelint-tidy.so' -checks='-*,lanelint-*' k.cu",
                   prefix))
            .out,
        HasSubstr("[lanelint-simt-bank-conflict]"));
    EXPECT_THAT(readFile(path("tidy/compile_commands.json")),
                HasSubstr(prefix + "/share/lanelint/include"));
    EXPECT_EQ(shell(text("grep -rlF '{0}' '{1}/lib/cmake'", builtPath("lib"), prefix)).out, "");
  }
};

TEST_F(Package, GivesClangAPlugin) {
  expectLinted(build("clang++-22", "lanelint_enable(sum)"), "-fplugin=");
  expectLinted(build("clang++-22", "lanelint_enable(sum PASS_PLUGIN)"), "-Rpass=lanelint");
  expectLinted(build("clang++-22", "lanelint_enable(sum LAUNCHER)"), "lanelint launch");
}

TEST_F(Package, GivesGccTheLauncherAndKeepsItsOwn) {
  expectLinted(build("g++", "set_property(TARGET sum PROPERTY CXX_COMPILER_LAUNCHER env A=1)\n"
                            "lanelint_enable(sum PASS_PLUGIN)\n"
                            "lanelint_enable(sum)"),
               "lanelint launch env A=1 ");
}

TEST_F(Package, GivesNvccTheLauncher) {
  const std::string toolkit = findToolkit("", "");
  if (toolkit.empty() || shell(toolkit + "/bin/nvcc --version").status != 0)
    GTEST_SKIP() << "there is no nvcc";
  const Outcome outcome =
      build("clang++-22", text("set(CMAKE_CUDA_COMPILER {0}/bin/nvcc)\n"
                               "set(CMAKE_CUDA_ARCHITECTURES 80)\n"
                               "set_property(TARGET sum PROPERTY CUDA_ARCHITECTURES 80)\n"
                               "enable_language(CUDA)\n"
                               "target_sources(sum PRIVATE k.cu)\n"
                               "lanelint_enable(sum)",
                               toolkit));
  expectLinted(outcome, "-fplugin=");
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("lanelint launch"), HasSubstr("[simt-bank-conflict]")));
}

TEST_F(Package, ServesCMakesClangTidy) {
  expectLinted(build("g++",
                     "set(CMAKE_CXX_CLANG_TIDY clang-tidy-22 --load=${lanelint_TIDY_PLUGIN}\n"
                     "    -checks=-*,lanelint-*)\n"
                     "add_library(tidied sum.cpp)"),
               "[lanelint-simd-reduction]");
}

TEST_F(Package, RefusesWhatItCannotEnable) {
  for (const auto &[lines, words] :
       {std::pair("lanelint_enable(nothing)", "'nothing' is not a target"),
        std::pair("lanelint_enable(sum PASSES)", "not 'PASSES'"),
        std::pair("add_library(i INTERFACE)\nlanelint_enable(i)", "'i' compiles nothing")}) {
    const Outcome outcome = build("clang++-22", lines);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(llvm::join(llvm::split(outcome.out, "\n  "), " "), HasSubstr(words));
  }
}

TEST_F(Package, AnInstalledTreeCanBeMoved) {
  const Outcome outcome =
      shell(text("cmake --install {0} --prefix first && mv first 'moved tree'", builtPath("")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expectWorksFrom(path("moved tree"));
}

TEST_F(Package, TheDebHoldsAllAndNamesItsDependencies) {
  if (shell("command -v dpkg-shlibdeps && command -v file && dpkg -S $(command -v clang-22)")
          .status != 0)
    GTEST_SKIP() << "a .deb needs dpkg-dev, file and Debian's Clang";
  const Outcome outcome =
      shell(text("cpack --config {0} -B package >&2 && dpkg-deb -x package/*.deb root "
                 "&& dpkg-deb -f package/*.deb Depends && find root",
                 builtPath("CPackConfig.cmake")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (const char *words : {"clang-22", "libllvm22", "libclang-cpp22", "libyaml-cpp",
                            "usr/lib/lanelint-passes.so", "usr/share/doc/lanelint/README.md"})
    EXPECT_THAT(outcome.out, HasSubstr(words));
  EXPECT_THAT(outcome.out, AllOf(Not(HasSubstr("lanelint-tests")), Not(HasSubstr("usr/include"))));
  expectWorksFrom(path("root/usr"));
}

} // namespace
} // namespace lanelint
