#include "clang-plugin/compile/flags/FlagFilter.h"

#include "core/Text.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;
namespace options = clang::options;

namespace {

bool startsWithAny(StringRef flag, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return flag.starts_with(prefix); });
}

struct ValuedOption {
  options::ID id;
  StringRef spelling;
};

constexpr ValuedOption kPreprocessorOptions[] = {
    {options::OPT_D, "-D"},
    {options::OPT_U, "-U"},
    {options::OPT_I, "-I"},
    {options::OPT_include, "-include"},
    {options::OPT_imacros, "-imacros"},
    {options::OPT_isystem, "-isystem"},
    {options::OPT_iquote, "-iquote"},
    {options::OPT_idirafter, "-idirafter"},
    {options::OPT_isysroot, "-isysroot"},
    {options::OPT__sysroot_EQ, "--sysroot="},
};

/// GCC and nvcc hand a value on to their parts as a word of its own, where `@file` and `-flag` mean
/// something else. So a macro must start like a name, and such a path gets a `./`.
void addPreprocessorFlag(StringRef option, StringRef value, Build &build) {
  const bool isMacro = option == "-D" || option == "-U";
  if (value.empty() ||
      (isMacro && !llvm::isAlpha(value.front()) && !startsWithAny(value, {"_", "$"})))
    return;
  const std::string plain = (startsWithAny(value, {"@", "-"}) ? "./" : "") + value.str();
  build.gccFlags.push_back(option.str() + plain);
  if (option.size() == 2 || option.ends_with("="))
    build.clangFlags.push_back(build.gccFlags.back());
  else
    build.clangFlags.insert(build.clangFlags.end(), {option.str(), plain});
}

bool isCodeFlag(StringRef flag) {
  if (!flag.starts_with("-f"))
    return (flag.starts_with("-m") && !startsWithAny(flag, {"-mllvm", "-module", "-mmlir"}) &&
            !flag.contains('/')) ||
           startsWithAny(flag, {"-O", "-std=", "-ansi", "-trigraphs"});
  StringRef name = flag.drop_front(2);
  name.consume_front("no-");
  if (name.contains('='))
    return !name.contains('/') &&
           startsWithAny(name,
                         {"veclib=", "fp-", "denormal-fp-math",
                          "vect-cost-model=", "simd-cost-model=", "constexpr-", "template-depth",
                          "bracket-depth", "visibility=", "pack-struct=", "excess-precision=",
                          "complex-arithmetic=", "inline-limit=", "openmp=", "openmp-version=",
                          "strict-flex-arrays=", "aligned-new=", "ms-compatibility-version="});
  return !name.contains('/') && !startsWithAny(name, {"plugin",
                                                      "pass-plugin",
                                                      "sanitize",
                                                      "lto",
                                                      "fat-lto",
                                                      "whole-program",
                                                      "profile",
                                                      "cs-profile",
                                                      "auto-profile",
                                                      "branch-probabilities",
                                                      "memory-profile",
                                                      "coverage",
                                                      "test-coverage",
                                                      "instrument",
                                                      "xray",
                                                      "dump",
                                                      "opt-info",
                                                      "save-",
                                                      "stack-usage",
                                                      "callgraph",
                                                      "compare-debug",
                                                      "time-",
                                                      "proc-stat",
                                                      "mem-report",
                                                      "module",
                                                      "deps",
                                                      "implicit-module",
                                                      "prebuilt",
                                                      "pch",
                                                      "syntax-only",
                                                      "diagnostics",
                                                      "color",
                                                      "crash",
                                                      "debug",
                                                      "file-",
                                                      "macro-prefix",
                                                      "embed",
                                                      "analyzer",
                                                      "driver-only",
                                                      "preprocessed",
                                                      "directives-only",
                                                      "self-test",
                                                      "cuda",
                                                      "gpu",
                                                      "offload",
                                                      "sycl",
                                                      "hip",
                                                      "use-ld",
                                                      "use-linker",
                                                      "thin",
                                                      "unified-lto",
                                                      "virtual-function-elimination",
                                                      "show-column",
                                                      "discard-value-names",
                                                      "record",
                                                      "integrated-cc1"});
}

std::optional<Language> languageNamed(StringRef name) {
  name.consume_back("-header");
  name.consume_back("-module");
  return llvm::StringSwitch<std::optional<Language>>(name)
      .Case("c", Language::C)
      .Case("c++", Language::Cxx)
      .Cases({"cuda", "cu"}, Language::Cuda)
      .Case("hip", Language::Hip)
      .Case("cl", Language::OpenCl)
      .Case("asc", Language::Ascend)
      .Default(std::nullopt);
}

/// Takes the preprocessor's flags out of the wrappers that pass them through the driver.
Arguments unwrap(llvm::ArrayRef<std::string> flags) {
  Arguments plain;
  bool wantsValue = false;
  const auto take = [&](StringRef word) {
    const auto names = [&](const ValuedOption &option) { return word == option.spelling; };
    if (wantsValue || llvm::any_of(kPreprocessorOptions, names) ||
        startsWithAny(word, {"-D", "-U", "-I", "-fopenmp"}))
      plain.push_back(word.str());
    wantsValue = !wantsValue && llvm::any_of(kPreprocessorOptions, names);
  };
  while (!flags.empty()) {
    StringRef flag = flags.consume_front();
    if ((flag == "-Xclang" || flag == "-Xpreprocessor") && !flags.empty())
      take(flags.consume_front());
    else if (flag.consume_front("-Wp,"))
      llvm::for_each(llvm::split(flag, ','), take);
    else
      plain.push_back(flag.str());
  }
  return plain;
}

} // namespace

void filterFlags(llvm::ArrayRef<std::string> flags, Build &build) {
  const Arguments plain = unwrap(flags);
  std::vector<const char *> words;
  for (const std::string &flag : plain)
    words.push_back(flag.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));

  std::string level;
  for (const llvm::opt::Arg *argument : parsed) {
    const llvm::opt::Option &option = argument->getOption();
    llvm::opt::ArgStringList rendered;
    argument->render(parsed, rendered);
    const StringRef flag = rendered.front();
    // An alias is rendered as what it stands for, which GCC may not know.
    const StringRef typed = words[argument->getIndex()];
    const bool unknown =
        option.matches(options::OPT_UNKNOWN) || option.hasFlag(options::Unsupported);
    const auto *valued = llvm::find_if(
        kPreprocessorOptions, [&](const ValuedOption &each) { return option.matches(each.id); });
    build.noteDiagnosticFlag(typed);
    if (option.matches(options::OPT_x)) {
      build.language = languageNamed(argument->getValue());
    } else if (option.matches(options::OPT_offload_arch_EQ)) {
      llvm::append_range(build.gpus, argument->getValues());
    } else if (option.matches(options::OPT_cuda_path_EQ)) {
      build.cudaPath = argument->getValue();
    } else if (option.matches(options::OPT_rocm_path_EQ) ||
               option.matches(options::OPT_hip_path_EQ)) {
      build.rocmPath = argument->getValue();
    } else if (typed.starts_with("--amdgpu-target=") || typed.starts_with("-mcpu=gfx") ||
               typed.starts_with("-march=sm_")) {
      for (const StringRef gpu : llvm::split(typed.split('=').second, ','))
        build.gpus.push_back(gpu.str());
    } else if (!unknown && flag.starts_with("-cl-")) {
      build.namesStandard |= flag.starts_with("-cl-std=");
      llvm::append_range(build.clangFlags, rendered);
    } else if (option.matches(options::OPT_O_Group)) {
      level = typed;
    } else if (valued != std::end(kPreprocessorOptions)) {
      addPreprocessorFlag(valued->spelling, argument->getValue(), build);
    } else if (llvm::is_contained({"-nostdinc", "-nostdinc++", "-undef", "-pthread"}, flag)) {
      build.clangFlags.push_back(flag.str());
      build.gccFlags.push_back(flag.str());
    } else if (option.matches(options::OPT__param)) {
      if (llvm::Regex("^[a-z0-9][-a-z0-9_]*=[-a-z0-9_]+$").match(argument->getValue()))
        build.gccFlags.push_back(text("--param={0}", argument->getValue()));
    } else if (option.matches(options::OPT_fgpu_rdc)) {
      build.relocatable = true;
    } else if (isCodeFlag(typed) && (unknown || isCodeFlag(flag)) && rendered.size() == 1) {
      build.namesStandard |= flag.starts_with("-std=");
      build.gccFlags.push_back(typed.str());
      if (!unknown)
        build.clangFlags.push_back(flag.str());
    } else if (!unknown && (option.matches(options::OPT_std_EQ) ||
                            startsWithAny(flag, {"--target=", "-target", "-stdlib=",
                                                 "--gcc-toolchain=", "--gcc-install-dir=", "-Wno-",
                                                 "-nostdlibinc", "-isystem-after",
                                                 "-fmodule-file=", "-fprebuilt-module-path="}))) {
      build.namesStandard |= option.matches(options::OPT_std_EQ);
      if (option.matches(options::OPT_target))
        build.target = argument->getValue();
      llvm::append_range(build.clangFlags, rendered);
      if (option.matches(options::OPT_std_EQ))
        build.gccFlags.push_back(text("-std={0}", argument->getValue()));
    }
    if (unknown)
      build.unknownFlags.push_back(typed.str());
  }
  build.raisedLevel = llvm::is_contained({"", "-O", "-O0", "-O1", "-Og", "-Os", "-Oz"}, level);
  for (Arguments *kept : {&build.clangFlags, &build.gccFlags})
    kept->insert(kept->begin(), build.raisedLevel ? "-O2" : level);
}

} // namespace lanelint
