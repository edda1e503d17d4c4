// The code that is linted is the code that the build compiles, and none of it is run.
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using llvm::StringRef;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Toolchains : public Sandbox {
protected:
  [[nodiscard]] Outcome lint(StringRef arguments) const {
    return shell(text("lanelint --no-cache --no-fixes --format=json {0}", arguments));
  }

  /// Whether the user's code sees a condition hold.
  [[nodiscard]] bool sees(StringRef name, StringRef condition, StringRef command) const {
    write(name, text("#include <stdio.h>\n#if {0}\n{1}#endif\n", condition, kSumLoop));
    const Outcome outcome = lint(text("{0} {1}", name, command));
    EXPECT_LE(outcome.status, 1) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("Clang's own macros")));
    return outcome.status == 1;
  }

  void database(llvm::ArrayRef<std::pair<StringRef, StringRef>> commands,
                StringRef folder = ".") const {
    llvm::json::Array entries;
    for (const auto &[file, command] : commands)
      entries.push_back(
          llvm::json::Object{{"directory", path("")}, {"file", file}, {"command", command}});
    write(text("{0}/compile_commands.json", folder),
          text("{0}", llvm::json::Value(std::move(entries))));
  }
};

const auto kSum = ElementsAre("3 warning simd-reduction");

TEST_F(Toolchains, NoArgumentForGccCanBeReadAsAnother) {
  const auto forGcc = [](const Arguments &flags) {
    CompileCommand command{"/", "/a.c", {"gcc"}};
    llvm::append_range(command.arguments, flags);
    return llvm::cantFail(interpret(command)).gccFlags;
  };
  for (const char *option : {"-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include",
                             "-imacros", "-isysroot", "--sysroot=", "-undefined", "--param"}) {
    SCOPED_TRACE(option);
    for (const Arguments &flags : {Arguments{text("{0}@more", option)},
                                   Arguments{option, "-fplugin=x.so"}, Arguments{option, ""}})
      EXPECT_THAT(forGcc(flags),
                  Each(testing::AllOf(StartsWith("-"), Not(StartsWith("-fplugin")),
                                      testing::Ne(option), Not(testing::ContainsRegex("[^/]@")))));
  }
}

TEST_F(Toolchains, ARepositorysPluginIsNotLoaded) {
  write("plugin.c",
        "#include <stdio.h>\nint plugin_is_GPL_compatible;\n"
        "__attribute__((constructor)) static void mark(void) { fopen(\"ran\", \"w\"); }\n");
  write("more.rsp", "X -fplugin=./plugin.so\n");
  write("a.c", kSumLoop);
  ASSERT_EQ(shell("gcc -shared -fPIC plugin.c -o plugin.so; gcc -I@more.rsp -c a.c; rm ran").status,
            0);
  database({{"a.c", "gcc -I@more.rsp -O3 -c a.c"}});
  EXPECT_THAT(briefs(lint("-p .").report()), kSum);
  EXPECT_NE(shell("test -e ran").status, 0);
}

TEST_F(Toolchains, AScriptOnThePathIsNotRun) {
  write("a.c", kSumLoop);
  write("a.cpp", "__global__ void k(float *a) { a[threadIdx.x * 32] = 1; }\n");
  for (const char *name : {"bin/gcc", "bin/nvcc_wrapper"})
    write(name, text("#!/bin/sh\ntouch '{0}'\n", path("ran")));
  const std::string start =
      "chmod +x bin/* && PATH=$PWD/bin:$PATH lanelint --no-cache --cuda-path none ";
  EXPECT_THAT(shell(start + "a.c -- gcc -O3").err, HasSubstr("is a script"));
  EXPECT_THAT(shell(start + "a.cpp -- nvcc_wrapper -O3 -fopenmp").out,
              HasSubstr("simt-uncoalesced-access"));
  EXPECT_NE(shell("test -e ran").status, 0);
}

TEST_F(Toolchains, TheUsersCodeSeesItsCompilersMacros) {
  constexpr StringRef kIsGcc = "__GNUC__ >= 8 && !defined(__clang__)";
  EXPECT_TRUE(sees("a.c", kIsGcc, "-- gcc -O3"));
  EXPECT_FALSE(sees("a.c", kIsGcc, "-- clang -O3"));
  const auto underNvcc = [&](StringRef condition, StringRef flags) {
    write("a.cu",
          text("#if {0}\n__global__ void k(float *a) {{ a[threadIdx.x * 32] = 1; }\n#endif\n",
               condition));
    return lint(text("--cuda-path none a.cu -- nvcc {0}", flags)).status == 1;
  };
  EXPECT_TRUE(
      underNvcc("defined(__NVCC__) && !defined(__CLANG_RDC__) && !defined(__CUDACC_RDC__)", ""));
  EXPECT_TRUE(underNvcc("defined(__CUDACC_RDC__)", "-rdc=true"));
  EXPECT_TRUE(
      underNvcc("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "-gencode arch=compute_90a,code=sm_90a"));
  EXPECT_FALSE(underNvcc("defined(__CUDA_ARCH_FEAT_SM90_ALL)", "-arch=sm_90"));
  EXPECT_TRUE(underNvcc("__CUDA_ARCH_FAMILY_SPECIFIC__ == 1000", "-arch=sm_100f"));
}

TEST_F(Toolchains, ThoseMacrosSurviveASharedPrecompiledHeader) {
  write("common.h", "#pragma once\n#include <vector>\n#ifdef __clang__\n#error Clang\n#endif\n");
  for (const char *name : {"a.cpp", "b.cpp", "c.cpp"})
    write(name,
          text("#include \"common.h\"\n#include <string>\nint x;\n#include <library.h>\n#ifndef "
               "__clang__\n{0}#endif\n",
               kSumLoop));
  write("system/library.h",
        "#if __has_builtin(__builtin_elementwise_max) && !defined(__clang__)\n#error\n#endif\n");
  const Outcome outcome = lint("-j 1 a.cpp b.cpp c.cpp -- g++ -O3 -isystem system");
  EXPECT_EQ(outcome.report().findings.size(), 3U) << outcome.err;
}

TEST_F(Toolchains, CodeForGccAloneFallsBackToClangsBranch) {
  write("a.c", text("{0}#ifndef __clang__\nvoid outer(void) {{ void nested(void) {{} }\n#endif\n",
                    kSumLoop));
  const Outcome outcome = lint("a.c -- gcc -O3");
  EXPECT_THAT(briefs(outcome.report()), kSum);
  EXPECT_THAT(outcome.err, HasSubstr("was read with Clang's own macros"));
}

TEST_F(Toolchains, AnUntrustedGccIsKnownByItsFiles) {
  const std::string triple = StringRef(shell("gcc -dumpmachine").out).trim().str();
  write("kit/bin/gcc", "");
  write(text("kit/lib/gcc/{0}/15.2.0/crtbegin.o", triple), "");
  EXPECT_TRUE(sees("a.c", "__GNUC__ == 15 && __GNUC_MINOR__ == 2 && __STDC_VERSION__ == 202311L",
                   "-- kit/bin/gcc -O3"));
}

TEST_F(Toolchains, TheInstalledToolkitTellsItsVersion) {
  if (findToolkit("", "").empty())
    GTEST_SKIP() << "there is no CUDA toolkit";
  write("a.cu", "#include <cooperative_groups.h>\n#if __CUDACC_VER_MAJOR__ < 11\n#error\n#endif\n"
                "__global__ void k(float *a) { a[cooperative_groups::this_cluster().block_rank() * "
                "N] = 1; }\n");
  EXPECT_EQ(lint("a.cu -- nvcc -arch=sm_90 -DN=1024 -Xcompiler -mfpmath=sse").status, 0);
}

#ifdef __x86_64__
TEST_F(Toolchains, GccsOwnFlagsAndTargetPragmasAreObeyed) {
  write("a.c", kSumLoop);
  EXPECT_THAT(
      briefs(lint("a.c -- gcc -O3 -mtune=intel -mfunction-return=thunk -mrecord-mcount").report()),
      kSum);
  write("wide.h",
        "#pragma GCC push_options\n#pragma GCC target(\"avx2\")\n#include <immintrin.h>\n");
  constexpr StringRef kLoop =
      "(int *a, int n) {\n  for (int i = 0; i < n; i += 8)\n"
      "    _mm256_storeu_si256((__m256i *)(a + i), _mm256_abs_epi32(_mm256_set1_epi32(n)));\n}\n";
  write("a.cpp", text("#include \"wide.h\"\nvoid f{0}#pragma GCC pop_options\n", kLoop));
  EXPECT_THAT(briefs(lint("a.cpp -- g++ -O2").report()), ElementsAre("3 error simd-missing-tail"));
  write("a.cpp", text("#include \"wide.h\"\n#pragma GCC pop_options\nvoid f{0}", kLoop));
  EXPECT_EQ(lint("a.cpp -- g++ -O2").status, 2);
}
#endif

TEST_F(Toolchains, ModulesAreCompiledFromTheirSources) {
  write("part.cppm", "export module maths:part;\nexport int one() { return 1; }\n");
  write("maths.cppm",
        text("module;\n#include <cstddef>\nexport module maths;\nexport import :part;\nexport {0}",
             kSumLoop));
  write("main.cpp", "import maths;\nfloat f(float *a) { return sum(a, one()); }\n");
  for (const StringRef compiler : {"clang++", "g++ -fmodules-ts"}) {
    const std::string command = text("{0} -O3 -std=c++20 @unbuilt.o.modmap -c", compiler);
    database({{"main.cpp", command}, {"maths.cppm", command}, {"part.cppm", command}});
    const Outcome outcome = lint("-p .");
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_THAT(briefs(outcome.report()), ElementsAre("7 warning simd-reduction"));
  }
}

TEST_F(Toolchains, IncludesAreFoundBesideALink) {
  write("real/a.c", "#include \"config.h\"\n" + kSumLoop.str());
  write("real/config.h", "#error the wrong one\n");
  write("links/config.h", "");
  ASSERT_EQ(shell("ln -s ../real/a.c links/a.c").status, 0);
  database({{"links/a.c", "gcc -O3 -c links/a.c"}}, "build");
  for (const char *arguments : {"-p build", "links/a.c -- -O3", "links -- -O3"})
    EXPECT_THAT(briefs(lint(arguments).report()), ElementsAre("4 warning simd-reduction"))
        << arguments;
  EXPECT_THAT(shell("lanelint --no-cache --unsafe-fixes -p build").err,
              HasSubstr("in 1 file: real/a.c"));
}

TEST_F(Toolchains, EachDistinctCommandOfAFileIsAnalyzed) {
  write("a.c", text("#ifdef FAST\n{0}#endif\n", kSumLoop));
  database({{"a.c", "clang -O3 -c a.c -o 1.o"},
            {"a.c", "clang -O3 -DFAST -c a.c -o 2.o"},
            {"a.c", "clang -O2 -DFAST -c a.c"}});
  for (const char *arguments : {"-p .", "a.c", "."})
    EXPECT_THAT(briefs(lint(arguments).report()), ElementsAre("4 warning simd-reduction"))
        << arguments;
}

TEST_F(Toolchains, AHeaderIsJudgedAsEachIncluderCompilesIt) {
  write("k.h", text("#ifdef TWO\ninline {0}#endif\n", kSumLoop));
  write("a.cpp", "#include \"k.h\"\n");
  write("b.cpp", "int x;\n");
  database({{"a.cpp", "clang -O3 -c a.cpp"}, {"b.cpp", "clang -O3 -DTWO -include k.h -c b.cpp"}});
  EXPECT_THAT(briefs(lint("k.h").report()), ElementsAre("4 warning simd-reduction"));
}

TEST_F(Toolchains, AUnityMemberIsAnalyzedWithEachOfItsCommands) {
  write("a.cpp", "int x;\n");
  write("b.cpp", text("#ifdef TWO\n{0}#endif\n", kSumLoop));
  write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n"
                          "add_library(p a.cpp b.cpp)\nadd_library(q a.cpp b.cpp)\n"
                          "target_compile_definitions(q PRIVATE TWO)\n");
  ASSERT_EQ(shell("cmake -B out -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Release "
                  "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_UNITY_BUILD=ON")
                .status,
            0);
  for (const char *arguments : {"-p out .", "-p out b.cpp"})
    EXPECT_THAT(briefs(lint(arguments).report()), ElementsAre("4 warning simd-reduction"));
}

TEST_F(Toolchains, FlagsThatAreHandedToThePreprocessorCount) {
  write("m.h", "#define FAST\n");
  for (const char *command : {"clang -Xclang -DFAST", "clang -Xpreprocessor -fopenmp",
                              "gcc -Wp,-include,m.h", "gcc -Wp,-D,FAST"})
    EXPECT_TRUE(sees("a.c", "defined FAST || defined _OPENMP", text("-- {0} -O3", command)))
        << command;
}

TEST_F(Toolchains, APragmaMayLetGccReorderASum) {
  write("a.c", "#pragma GCC optimize(\"Ofast\")\n" + kSumLoop.str());
  EXPECT_THAT(briefs(lint("a.c -- gcc -O3").report()), IsEmpty());
}

TEST_F(Toolchains, CodeForAnOlderGpuOfTheBuildIsJudged) {
  write("a.cu", "__global__ void k(float *a) {\n#if __CUDA_ARCH__ < 800\n"
                "  if (threadIdx.x < 7) __syncthreads();\n#endif\n  a[threadIdx.x] = 1;\n}\n");
  const auto found = [&](StringRef older) {
    return briefs(lint(text("--cuda-path none a.cu -- nvcc -gencode arch=compute_{0},code=sm_{0} "
                            "-gencode arch=compute_90,code=sm_90",
                            older))
                      .report());
  };
  EXPECT_THAT(found("75"), ElementsAre(testing::EndsWith("simt-divergent-barrier")));
  EXPECT_THAT(found("80"), IsEmpty());
}

TEST_F(Toolchains, NvccsAtomicBuiltinsCompile) {
  write("a.cu", "__global__ void k(int *x) {\n  __nv_atomic_fetch_add(x + threadIdx.x, 1, "
                "__NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);\n}\n");
  EXPECT_EQ(lint("--cuda-path none a.cu").status, 0);
  EXPECT_EQ(lint("a.cu").status, 0);
}

TEST_F(Toolchains, ASourceMayHaveAnyExtensionThatItsCommandExplains) {
  for (const char *name : {"a.CC", "b.Cpp", "c.cppm", "d.gen"})
    write(name, kSumLoop);
  EXPECT_EQ(lint(". -- -O3").report().findings.size(), 3U);
  write("e.f90", "end\n");
  database({{"d.gen", "clang -x c++ -O3 -c d.gen"}, {"e.f90", "gfortran -c e.f90"}});
  for (const char *arguments : {"-p .", "d.gen", "."})
    EXPECT_THAT(briefs(lint(arguments).report()), kSum) << arguments;
}

TEST_F(Toolchains, CMakesGeneratedFilesHideNeitherHeadersNorSettings) {
  write("project/sum.h", "#pragma once\ninline " + kSumLoop.str());
  write("project/a.cpp", "int x;\n");
  write("project/quiet/b.cpp", "namespace b { " + kSumLoop.str() + "}\n");
  write("project/quiet/.lanelint.yaml", "ignore: [simd-reduction]\n");
  write("project/vendor/c.cpp", "namespace c { " + kSumLoop.str() + "}\n");
  write("project/.lanelint.yaml", "exclude: [vendor]\n");
  write("project/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(p CXX)\n"
        "add_library(p quiet/b.cpp a.cpp vendor/c.cpp)\ntarget_precompile_headers(p PRIVATE sum.h "
        "<vector>)\n");
  ASSERT_EQ(shell("cmake -S project -B out -DCMAKE_CXX_COMPILER=clang++-22"
                  " -DCMAKE_BUILD_TYPE=Release "
                  "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_UNITY_BUILD=ON")
                .status,
            0);
  const Report report = lint("-p out").report();
  EXPECT_THAT(briefs(report), ElementsAre("4 warning simd-reduction"));
}

TEST_F(Toolchains, Utf16GetsAMessage) {
  write("plain", kSumLoop);
  write("b.c", "#include \"a.c\"\n");
  ASSERT_EQ(shell("iconv -t UTF-16 plain > a.c").status, 0);
  for (const char *name : {"a.c", "b.c"}) {
    const Outcome outcome = lint(name);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("UTF-16"));
    EXPECT_THAT(outcome.report().findings, IsEmpty());
  }
}

} // namespace
} // namespace lanelint
