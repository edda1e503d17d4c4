#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/recovery/CudaSourceWorkarounds.h"
#include "clang-plugin/compile/toolchain/Gcc.h"
#include "tests/support/Support.h"

namespace lanelint {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Command : public Sandbox {
protected:
  [[nodiscard]] llvm::Expected<Build> tryBuild(llvm::StringRef words, llvm::StringRef file) const {
    CompileCommand command{path(""), path(file)};
    for (const llvm::StringRef word : llvm::split(words, ' '))
      command.arguments.push_back(word.str());
    return interpret(command);
  }
  [[nodiscard]] Build build(llvm::StringRef words, llvm::StringRef file = "a.cpp") const {
    return llvm::cantFail(tryBuild(words, file));
  }
  [[nodiscard]] std::string flags(llvm::StringRef words, llvm::StringRef file = "a.cpp") const {
    return llvm::join(build(words, file).clangFlags, " ");
  }
};

std::string judgedGpu(const Build &command) {
  std::vector<std::string> notices;
  return chooseGpus(command.gpus, "", "sm_75", notices).front().name;
}

TEST_F(Command, FindsTheCompilerBehindLaunchers) {
  EXPECT_EQ(build("/usr/bin/ccache distcc g++-12 -c a.cpp").compiler, Compiler::Gcc);
  EXPECT_EQ(build("env CCACHE_DIR=/x sccache clang++-22 -c a.cpp").program, "clang++-22");
  EXPECT_EQ(build("ccache /opt/cuda/bin/nvcc -c a.cu", "a.cu").cudaPath, "/opt/cuda");
  EXPECT_EQ(flags("aarch64-linux-gnu-g++-12 -O3"), "-O3 --target=aarch64-linux-gnu");
}

TEST_F(Command, TellsTheLanguage) {
  EXPECT_EQ(build("gcc -c a.c", "a.c").language, Language::C);
  EXPECT_EQ(build("g++ -c a.c", "a.c").language, Language::Cxx);
  EXPECT_EQ(build("nvcc -x cu -c a.cpp").language, Language::Cuda);
  EXPECT_EQ(build("nvcc -c a.cpp").language, Language::Cxx);
}

TEST_F(Command, KeepsOnlyWhatShapesTheCode) {
  const Build made = build(
      "g++ -O3 -DA=1 -I inc -march=haswell -ffast-math -Wall -Werror -g -o a.o -c a.cpp -MD -MF "
      "a.d "
      "-flto=auto -fsanitize=address --coverage -fprofile-use=x -fplugin=./evil.so -B/evil "
      "-specs=evil -wrapper evil -fdump-tree-all -fopt-info-vec=out.txt -fmodule-mapper=|evil "
      "-Xclang -load -Xclang evil.so -mllvm -evil -fpass-plugin=evil.so -save-temps -Wp,-MD,x.d");
  EXPECT_EQ(llvm::join(made.clangFlags, " "), "-O3 -DA=1 -Iinc -march=haswell -ffast-math");
  EXPECT_EQ(made.gccFlags, made.clangFlags);
}

TEST_F(Command, GivesGccItsOwnFlags) {
  const Build made = build("g++ -O2 -fvect-cost-model=dynamic -ftree-vectorize");
  EXPECT_THAT(made.gccFlags, ElementsAre("-O2", "-fvect-cost-model=dynamic", "-ftree-vectorize"));
  EXPECT_THAT(made.clangFlags, ElementsAre("-O2", "-fvectorize"));
}

TEST_F(Command, RaisesALowLevel) {
  for (const char *words : {"cc", "cc -O0", "cc -O3 -O1", "cc -Og", "cc -Os"}) {
    EXPECT_EQ(flags(words), "-O2");
    EXPECT_TRUE(build(words).raisedLevel);
  }
  EXPECT_FALSE(build("cc -O0 -O2").raisedLevel);
}

TEST_F(Command, ExpandsResponseFiles) {
  write("outer.rsp", "\xEF\xBB\xBF-DA \"-Iwith space\"\r\n@inner.rsp");
  write("inner.rsp", "-DB");
  write("loop.rsp", "@loop.rsp");
  EXPECT_THAT(build("cc @outer.rsp").clangFlags, ElementsAre("-O2", "-DA", "-Iwith space", "-DB"));
  EXPECT_THAT(errorOf(tryBuild("cc @gone.rsp", "a.c")),
              HasSubstr("cannot read the response file 'gone.rsp'"));
  EXPECT_THAT(errorOf(tryBuild("cc @loop.rsp", "a.c")), HasSubstr("includes itself"));
}

TEST_F(Command, TranslatesNvcc) {
  write("includes.rsp", "-Ifrom/file -isystem=/sys");
  const char *words = "nvcc -forward-unknown-to-host-compiler --options-file includes.rsp "
                      "--include-path=a,b -DX=1,Y "
                      "-Xcompiler=-DZ,-Wall -Xptxas -O1 -Werror all-warnings -ccbin g++ --threads "
                      "4 -maxrregcount=32 "
                      "--generate-code=arch=compute_80,code=[compute_80,sm_80] -arch sm_90a --std "
                      "c++17 -O3 -x cu -c a.cu";
  EXPECT_EQ(flags(words, "a.cu"), "-O3 -Ifrom/file -isystem /sys -Ia -Ib -DX=1 -DY -DZ -std=c++17");
  EXPECT_EQ(judgedGpu(build(words, "a.cu")), "sm_90");
  EXPECT_EQ(judgedGpu(build("nvcc -arch=native", "a.cu")), "sm_75");
  EXPECT_EQ(judgedGpu(build(" -arch=sm_86", "a.cu")), "sm_86");
  EXPECT_THAT(errorOf(tryBuild("nvcc -arch", "a.cu")), HasSubstr("'-arch' lacks its value"));
}

TEST_F(Command, TrustsOnlyCompilersOnThePath) {
  write("g++", "#!/bin/sh\n");
  EXPECT_THAT(llvm::cantFail(trustedCompiler("g++", path(""), {})),
              testing::Not(HasSubstr(path(""))));
  EXPECT_THAT(errorOf(trustedCompiler("./g++", path(""), {})), HasSubstr("is not on the PATH"));
  EXPECT_EQ(llvm::cantFail(trustedCompiler("./g++", path(""), path("g++"))), path("g++"));
  EXPECT_THAT(errorOf(trustedCompiler("g++-0", path(""), {})), HasSubstr("is not installed"));
}

TEST(SourceCures, KeepTheLength) {
  const auto cured = [](std::string source) {
    respellCudaSource(source, {});
    return source;
  };
  EXPECT_EQ(cured("k << <1, 2 >> >(p);"), "k <<< 1, 2 >>> (p);");
  EXPECT_EQ(cured("auto t = threadIdx;"), "dim3 t = threadIdx;");
  EXPECT_EQ(cured("asm(\"mov.u32 %0, %laneid;\" : \"=r\"(x));"),
            "asm(\"mov.u32 %0, _laneid;\" : \"=r\"(x));");
  EXPECT_EQ(cured(R"(asm volatile("{.reg .pred %p; %%x %1}" :: "r"(a) "l"(b)); f("%p");)"),
            R"(asm volatile("{.reg .pred _p; %%x %1}" :: "r"(a),"l"(b)); f("%p");)");
  for (const char *sound :
       {"auto t = threadIdx.x;", "x = y %laneid;", "operator<< <int>(a, b);", "A<B<C<int>> >(x);"})
    EXPECT_EQ(cured(sound), sound);
}

} // namespace
} // namespace lanelint
