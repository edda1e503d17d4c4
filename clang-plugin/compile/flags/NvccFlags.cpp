#include "clang-plugin/compile/flags/NvccFlags.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

constexpr unsigned kDeepestOptionsFile = 16;

enum class Meaning : std::uint8_t {
  /// Clang takes each item of the value after `clang`.
  List,
  Joined,
  Gpu,
  HostFlags,
  OptionsFile,
  /// nvcc itself is given it again, to count registers.
  Kept,
  AssemblerFlags,
  HostCompiler,
  DefaultStream,
  /// It has a value that does not matter here.
  Skip,
  /// It has no value; Clang takes `clang`, if that is not empty.
  Switch,
};

struct NvccOption {
  StringRef shortName;
  StringRef longName;
  Meaning meaning;
  StringRef clang = "";
};

constexpr NvccOption kOptions[] = {
    {"-I", "--include-path", Meaning::List, "-I"},
    {"-D", "--define-macro", Meaning::List, "-D"},
    {"-U", "--undefine-macro", Meaning::List, "-U"},
    {"-isystem", "--system-include", Meaning::List, "-isystem"},
    {"-include", "--pre-include", Meaning::List, "-include"},
    {"-std", "--std", Meaning::Joined, "-std="},
    {"-O", "--optimize", Meaning::Joined, "-O"},
    {"-x", "--x", Meaning::Joined, "-x"},
    {"-arch", "--gpu-architecture", Meaning::Gpu},
    {"-code", "--gpu-code", Meaning::Skip},
    {"-gencode", "--generate-code", Meaning::Gpu},
    {"-Xcompiler", "--compiler-options", Meaning::HostFlags},
    {"-optf", "--options-file", Meaning::OptionsFile},
    {"-use_fast_math", "--use_fast_math", Meaning::Switch, "-freciprocal-math"},
    {"-extended-lambda", "--extended-lambda", Meaning::Switch, "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-extended-lambda", "--expt-extended-lambda", Meaning::Switch,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", Meaning::Switch,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", Meaning::Switch},
    {"-forward-unknown-to-host-linker", "--forward-unknown-to-host-linker", Meaning::Switch},
    {"-forward-unknown-opts", "--forward-unknown-opts", Meaning::Switch},
    {"-lineinfo", "--generate-line-info", Meaning::Switch},
    {"-G", "--device-debug", Meaning::Switch, "-D__CUDACC_DEBUG__"},
    {"-dc", "--device-c", Meaning::Switch},
    {"-dw", "--device-w", Meaning::Switch},
    {"-fatbin", "--fatbin", Meaning::Switch},
    {"-restrict", "--restrict", Meaning::Switch},
    {"-m64", "--m64", Meaning::Switch},
    {"-o", "--output-file", Meaning::Skip},
    {"-odir", "--output-directory", Meaning::Skip},
    {"-MF", "--dependency-output", Meaning::Skip},
    {"-MT", "--dependency-target-name", Meaning::Skip},
    {"-ccbin", "--compiler-bindir", Meaning::HostCompiler},
    {"-Werror", "--Werror", Meaning::Skip},
    {"-Xptxas", "--ptxas-options", Meaning::AssemblerFlags},
    {"-Xlinker", "--linker-options", Meaning::Skip},
    {"-Xnvlink", "--nvlink-options", Meaning::Skip},
    {"-Xarchive", "--archive-options", Meaning::Skip},
    {"-Xcudafe", "--cudafe-options", Meaning::Skip},
    {"-Xfatbin", "--fatbin-options", Meaning::Skip},
    {"-Xcicc", "--cicc-options", Meaning::Skip},
    {"-maxrregcount", "--maxrregcount", Meaning::Kept},
    {"-t", "--threads", Meaning::Skip},
    {"-rdc", "--relocatable-device-code", Meaning::Kept},
    {"-cudart", "--cudart", Meaning::Skip},
    {"-default-stream", "--default-stream", Meaning::DefaultStream},
    {"-diag-suppress", "--diag-suppress", Meaning::Skip},
    {"-diag-error", "--diag-error", Meaning::Skip},
    {"-diag-warn", "--diag-warn", Meaning::Skip},
    {"-keep-dir", "--keep-dir", Meaning::Skip},
    {"-compress-mode", "--compress-mode", Meaning::Skip},
    {"-split-compile", "--split-compile", Meaning::Skip},
    {"-ftz", "--ftz", Meaning::Kept},
    {"-fmad", "--fmad", Meaning::Kept},
    {"-prec-div", "--prec-div", Meaning::Kept},
    {"-prec-sqrt", "--prec-sqrt", Meaning::Kept},
    {"-Ofc", "--Ofast-compile", Meaning::Skip},
    {"-m", "--machine", Meaning::Skip},
};

const NvccOption *findOption(StringRef flag) {
  const StringRef name = flag.split('=').first;
  const auto *found = llvm::find_if(kOptions, [&](const NvccOption &option) {
    return name == option.shortName || name == option.longName;
  });
  return found == std::end(kOptions) ? nullptr : found;
}

/// Splits at the given characters, except inside quotes or after a backslash.
Arguments splitList(StringRef value, StringRef separators) {
  Arguments items(1);
  bool inQuotes = false;
  for (size_t index = 0; index < value.size(); ++index) {
    const char c = value[index];
    inQuotes ^= c == '"';
    if (c == '\\' && value.substr(index + 1).starts_with(','))
      items.back() += value[++index];
    else if (!inQuotes && separators.contains(c))
      items.emplace_back();
    else
      items.back() += c;
  }
  llvm::erase(items, "");
  return items;
}

llvm::Error translateInto(Arguments &out, Build &build, llvm::ArrayRef<std::string> flags,
                          StringRef directory, unsigned depth) {
  Arguments &kept = build.nvccFlags;
  for (size_t index = 0; index < flags.size(); ++index) {
    const StringRef flag = flags[index];
    const NvccOption *option = findOption(flag);
    StringRef value = flag.split('=').second;
    if (!option && (flag.starts_with("-I") || flag.starts_with("-D") || flag.starts_with("-U"))) {
      option = findOption(flag.take_front(2));
      value = flag.drop_front(2);
    } else if (!option) {
      out.push_back(flag.str());
      continue;
    } else if (option->meaning != Meaning::Switch && !flag.contains('=')) {
      // The host compiler's own -Werror and -O take no value.
      const bool bare = (flag == "-Werror" || flag == "-O") &&
                        (index + 1 == flags.size() || flags[index + 1].starts_with('-'));
      if (bare)
        continue;
      if (++index == flags.size())
        return failure("nvcc's option '{0}' lacks its value", flag);
      value = flags[index];
    }

    switch (option->meaning) {
    case Meaning::List:
      for (const std::string &item : splitList(value, ","))
        out.insert(out.end(), {option->clang.str(), item});
      break;
    case Meaning::Joined:
      out.push_back((option->clang + value).str());
      break;
    case Meaning::Gpu:
      value = value.contains("arch=") ? value.split("arch=").second : value;
      out.push_back(("--offload-arch=" + value.split(',').first.trim('"')).str());
      break;
    case Meaning::HostFlags:
      llvm::append_range(out, splitList(value.trim('"'), ", "));
      break;
    case Meaning::OptionsFile:
      for (const std::string &file : splitList(value, ",")) {
        if (depth == kDeepestOptionsFile)
          return failure("the options file '{0}' includes itself", file);
        build.responseFiles.push_back(canonicalPath(file, directory));
        auto inner = readResponseFile(file, directory);
        if (!inner)
          return inner.takeError();
        if (auto error = translateInto(out, build, *inner, directory, depth + 1))
          return error;
      }
      break;
    case Meaning::Switch:
      if (!option->clang.empty())
        out.push_back(option->clang.str());
      if (llvm::is_contained({"-use_fast_math", "-restrict", "-G"}, option->shortName))
        kept.push_back(option->shortName.str());
      if (option->shortName == "-dc")
        kept.emplace_back("-rdc=true");
      break;
    case Meaning::Kept:
      kept.push_back(text("{0}={1}", option->shortName, value));
      break;
    case Meaning::AssemblerFlags:
      if (const StringRef count =
              value.split("-maxrregcount").second.ltrim("=, ").take_while(llvm::isDigit);
          !count.empty())
        kept.push_back(text("-maxrregcount={0}", count));
      break;
    case Meaning::HostCompiler:
      build.hostCompiler = value;
      break;
    case Meaning::DefaultStream:
      if (value == "per-thread")
        out.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
      break;
    case Meaning::Skip:
      break;
    }
  }
  return llvm::Error::success();
}

} // namespace

bool hasNvccFlags(llvm::ArrayRef<std::string> flags) {
  return llvm::any_of(flags, [](StringRef flag) {
    const bool shared =
        llvm::is_contained({"-I", "-D", "-U", "-isystem", "-include", "-std", "--std", "-O", "-x",
                            "-o", "-MF", "-MT", "-m64", "-Werror", "-Xlinker"},
                           flag.split('=').first);
    return findOption(flag) && (!shared || flag.starts_with("-isystem="));
  });
}

llvm::Expected<Arguments> translateNvccFlags(llvm::ArrayRef<std::string> flags, StringRef directory,
                                             Build &build) {
  Arguments translated;
  if (auto error = translateInto(translated, build, flags, directory, 0))
    return error;
  build.relocatable = llvm::is_contained(build.nvccFlags, "-rdc=true");
  return translated;
}

} // namespace lanelint
