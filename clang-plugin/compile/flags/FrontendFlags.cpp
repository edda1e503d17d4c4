#include "clang-plugin/compile/flags/FrontendFlags.h"

#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/toolchain/Cuda.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using llvm::StringRef;
namespace options = clang::options;

namespace {

bool startsWithAny(StringRef flag, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return flag.starts_with(prefix); });
}

bool isDropped(const llvm::opt::Option &option, StringRef flag) {
  return option.matches(options::OPT_INPUT) || option.matches(options::OPT_Action_Group) ||
         option.matches(options::OPT_M_Group) || option.matches(options::OPT_o) ||
         option.matches(options::OPT_O_Group) ||
         startsWithAny(flag, {"-load",
                              "-plugin",
                              "-add-plugin",
                              "-fpass-plugin",
                              "-mllvm",
                              "-W",
                              "-R",
                              "-verify",
                              "-include-pch",
                              "-preamble-bytes",
                              "-setup-static-analyzer",
                              "-skip-function-bodies",
                              "-dependency-",
                              "-header-include",
                              "-module-dependency",
                              "-show-includes",
                              "--show-includes",
                              "-serialize-diag",
                              "-diagnostic-log",
                              "-stats-file",
                              "-print-stats",
                              "-opt-record",
                              "-split-dwarf",
                              "-coverage",
                              "-stack-usage",
                              "-save-temps",
                              "-ftime-",
                              "-fsanitize",
                              "-fno-sanitize",
                              "-flto",
                              "-funified-lto",
                              "-fwhole-program",
                              "-fvirtual-function-elim",
                              "-fthin",
                              "-fprofile",
                              "-fcoverage",
                              "-fmemory-profile",
                              "-finstrument",
                              "-fxray",
                              "-fembed",
                              "-fdebug-prefix-map",
                              "-debug-info-kind",
                              "-disable-llvm"});
}

/// Whether the driver, or lanelint's own copy of a database, added a path.
bool isImplied(StringRef path) {
  return path.contains("/lib/gcc/") || path.contains("/lib/clang/") ||
         path.contains("/include/c++/") || path.contains(kInstalledHeaders) || path == "/include" ||
         path == "/usr/include" || path == "/usr/local/include" ||
         (path.starts_with("/usr/include/") && path.contains("-linux-")) ||
         path.starts_with("__clang_");
}

void takeGpuFlag(const llvm::opt::Arg &argument, llvm::ArrayRef<const char *> rendered,
                 Build &build) {
  const StringRef flag = rendered.front();
  const StringRef value = argument.getNumValues() > 0 ? argument.getValue() : "";
  if (flag == "-target-cpu") {
    if (!isClangsDefault(value))
      build.gpus.push_back(value.str());
  } else if (value == "LANELINT_STANDIN") {
    build.cudaPath = build.rocmPath = kNoToolkit;
  } else if (value == kBuiltByNvcc) {
    build.compiler = Compiler::Nvcc;
  } else if (flag == "-fgpu-rdc" || value == "__CLANG_RDC__") {
    // A translated command always has the flag, and takes the macro away if the original had none.
    build.relocatable =
        flag == "-fgpu-rdc" && !llvm::is_contained(build.clangFlags, "-U__CLANG_RDC__");
    if (flag != "-fgpu-rdc")
      build.clangFlags.emplace_back("-U__CLANG_RDC__");
  } else if (value == "LANELINT_ASCEND") {
    build.language = Language::Ascend;
  } else if (value.starts_with(kOwnGpus)) {
    // The processor of a translated command may be only one to compile for.
    build.gpus.clear();
    for (const StringRef gpu : llvm::split(value.drop_front(kOwnGpus.size()), ','))
      build.gpus.push_back(gpu.str());
  } else if (build.language == Language::Hip &&
             (flag.ends_with("-isystem") || flag == "-idirafter") &&
             isRocm(llvm::sys::path::parent_path(value))) {
    if (build.rocmPath.empty())
      build.rocmPath = llvm::sys::path::parent_path(value);
  } else if (flag.ends_with("-isystem") && isToolkit(llvm::sys::path::parent_path(value))) {
    build.cudaPath = llvm::sys::path::parent_path(value);
  } else if (startsWithAny(flag,
                           {"-D", "-U", "-I", "-iquote", "-std=", "-cl-std=", "-ffast-math"}) ||
             (llvm::is_contained({"-isystem", "-idirafter", "-include"}, flag) &&
              !isImplied(value))) {
    llvm::append_range(build.clangFlags, rendered);
  }
}

} // namespace

Build interpretFrontendFlags(llvm::ArrayRef<std::string> flags) {
  std::vector<const char *> words;
  for (const std::string &flag : flags)
    words.push_back(flag.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, llvm::opt::Visibility(options::CC1Option));

  Build build{.compiler = Compiler::Clang, .language = Language::Cxx, .namesStandard = true};
  const StringRef kind = parsed.getLastArgValue(options::OPT_x);
  if (kind.starts_with("cuda"))
    build.language = Language::Cuda;
  else if (kind.starts_with("hip"))
    build.language = Language::Hip;
  else if (kind == "cl" || kind == "cl-header")
    build.language = Language::OpenCl;
  else if (kind == "c" || kind == "c-header")
    build.language = Language::C;
  build.forFrontend = build.language == Language::C || build.language == Language::Cxx;
  const llvm::opt::Arg *level = parsed.getLastArg(options::OPT_O_Group);
  build.raisedLevel =
      !level || !llvm::is_contained({"-O2", "-O3", "-Ofast"}, level->getAsString(parsed));
  build.clangFlags = {build.raisedLevel ? "-O2" : level->getAsString(parsed)};
  if (build.raisedLevel && build.forFrontend)
    build.clangFlags.insert(build.clangFlags.end(), {"-vectorize-loops", "-vectorize-slp"});

  for (const llvm::opt::Arg *argument : parsed) {
    llvm::opt::ArgStringList rendered;
    argument->render(parsed, rendered);
    build.noteDiagnosticFlag(rendered.front());
    if (isDropped(argument->getOption(), rendered.front()))
      continue;
    if (build.forFrontend)
      llvm::append_range(build.clangFlags, rendered);
    else
      takeGpuFlag(*argument, rendered, build);
  }
  return build;
}

} // namespace lanelint
