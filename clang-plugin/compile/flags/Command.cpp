#include "clang-plugin/compile/flags/Command.h"

#include "clang-plugin/compile/flags/FlagFilter.h"
#include "clang-plugin/compile/flags/NvccFlags.h"
#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/TargetParser/Triple.h>

namespace lanelint {

using llvm::StringRef;
namespace path = llvm::sys::path;

namespace {

constexpr unsigned kDeepestResponseFile = 16;

llvm::Error expandInto(Arguments &expanded, llvm::ArrayRef<std::string> words, StringRef directory,
                       Build &build, unsigned depth) {
  for (const StringRef word : words) {
    if (!word.starts_with('@')) {
      expanded.push_back(word.str());
      continue;
    }
    if (depth == kDeepestResponseFile)
      return failure("the response file '{0}' includes itself", word.drop_front());
    build.responseFiles.push_back(canonicalPath(word.drop_front(), directory));
    // CMake writes a file's list of modules only as it builds.
    if (word.ends_with(".modmap") && !llvm::sys::fs::exists(build.responseFiles.back()))
      continue;
    auto inner = readResponseFile(word.drop_front(), directory);
    if (!inner)
      return inner.takeError();
    if (auto error = expandInto(expanded, *inner, directory, build, depth + 1))
      return error;
  }
  return llvm::Error::success();
}

/// What comes before the compiler: a cache, a distributor, or `env` and its variables.
bool isLauncher(StringRef word, StringRef next) {
  return llvm::is_contained({"ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "env",
                             "time", "nice"},
                            path::filename(word))
             ? !next.starts_with('-')
             : llvm::Regex("^[A-Za-z_][A-Za-z0-9_]*=").match(word);
}

Compiler identifyName(StringRef program) {
  const StringRef name = path::filename(program);
  if (name.contains("nvcc"))
    return Compiler::Nvcc;
  if (name.contains("clang"))
    return Compiler::Clang;
  return name.contains("gcc") || name.contains("g++") ? Compiler::Gcc : Compiler::Unnamed;
}

/// `cc` and `c++` are links to the real thing.
Compiler identify(StringRef program, StringRef directory) {
  if (program.empty() || identifyName(program) != Compiler::Unnamed)
    return identifyName(program);
  const auto found = llvm::sys::findProgramByName(program);
  const Compiler real = identifyName(canonicalPath(found ? *found : program, directory));
  const bool generic = llvm::is_contained({"cc", "c++"}, path::filename(program));
  if (real != Compiler::Unnamed)
    return real;
  return generic ? Compiler::Gcc : Compiler::Clang;
}

/// The "aarch64-linux-gnu" of "aarch64-linux-gnu-g++-12".
std::string targetInName(StringRef program) {
  llvm::SmallVector<StringRef> parts;
  if (!llvm::Regex(R"(^(.+)-(gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(-[0-9.]+)?$)")
           .match(path::filename(program), &parts))
    return "";
  return llvm::Triple(parts[1]).getArch() != llvm::Triple::UnknownArch ? parts[1].str() : "";
}

} // namespace

void Build::noteDiagnosticFlag(StringRef flag) {
  isInstrumented |=
      llvm::Regex("^-(fsanitize=|fprofile-(arcs|generate|instr)|-?coverage)").match(flag);
  hasFatalWarnings |= flag == "-Werror";
  if (flag.consume_front("-Werror="))
    warningFlags.push_back("-W" + flag.str());
  else if (llvm::is_contained({"-pedantic", "--pedantic", "-pedantic-errors"}, flag))
    warningFlags.emplace_back("-pedantic");
  else if (flag == "-W")
    warningFlags.emplace_back("-Wextra");
  else if (flag == "-w" || (llvm::Regex("^-W[a-z][-+=a-zA-Z0-9]+$").match(flag) &&
                            !llvm::Regex("^-W(no-)?(error|fatal-errors)").match(flag)))
    warningFlags.push_back(flag.str());
}

std::optional<Language> sourceLanguage(StringRef file) {
  const StringRef extension = path::extension(file);
  if (extension == ".C")
    return Language::Cxx;
  return llvm::StringSwitch<std::optional<Language>>(extension.lower())
      .Case(".c", Language::C)
      .Cases({".cpp", ".cc", ".cxx", ".c++", ".cp"}, Language::Cxx)
      .Cases({".cppm", ".ccm", ".cxxm", ".c++m", ".ixx", ".mpp"}, Language::Cxx)
      .Case(".cu", Language::Cuda)
      .Case(".hip", Language::Hip)
      .Case(".cl", Language::OpenCl)
      .Case(".asc", Language::Ascend)
      .Default(std::nullopt);
}

std::optional<Dialect> dialectOf(Language language) {
  using enum Dialect;
  constexpr std::array<std::optional<Dialect>, 6> kDialects{{{}, {}, Cuda, Hip, OpenCl, Ascend}};
  return kDialects[static_cast<size_t>(language)];
}

const char *languageName(Language language) {
  constexpr std::array<const char *, 6> kNames{"c", "c++", "cuda", "hip", "cl", "cuda"};
  return kNames[static_cast<size_t>(language)];
}

bool isHeader(StringRef file) {
  return llvm::is_contained(
      {".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp", ".tcc", ".txx"},
      path::extension(file).lower());
}

llvm::Expected<Arguments> readResponseFile(StringRef file, StringRef directory) {
  const auto buffer = llvm::MemoryBuffer::getFile(canonicalPath(file, directory));
  if (!buffer)
    return failure("cannot read the response file '{0}': {1}", file, buffer.getError().message());
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(withoutBom((*buffer)->getBuffer()), saver, words);
  return Arguments(words.begin(), words.end());
}

llvm::Expected<Build> interpret(const CompileCommand &command) {
  llvm::ArrayRef<std::string> words = command.arguments;
  while (words.size() > 1 && isLauncher(words[0], words[1]))
    words = words.drop_front();
  Build build{.program = words.empty() ? "" : words.front()};
  build.compiler = identify(build.program, command.directory);

  if (llvm::is_contained({"cl", "clang-cl"}, path::stem(build.program)) ||
      path::filename(build.program).starts_with("clang-cl-"))
    return failure("'{0}' takes MSVC's flags, which lanelint does not read", build.program);
  Arguments flags;
  if (auto error =
          expandInto(flags, words.drop_front(words.empty() ? 0 : 1), command.directory, build, 0))
    return error;
  if (build.compiler == Compiler::Nvcc ||
      (build.compiler == Compiler::Unnamed && hasNvccFlags(flags)))
    if (auto error = translateNvccFlags(flags, command.directory, build).moveInto(flags))
      return error;
  // GCC takes no such flag, so it is not the compiler of that build.
  if (build.compiler == Compiler::Gcc &&
      llvm::any_of(flags, [](StringRef flag) { return flag.starts_with("--target="); }))
    build.compiler = Compiler::Clang;
  if (const std::string target = targetInName(build.program); !target.empty())
    flags.insert(flags.begin(), "--target=" + target);
  filterFlags(flags, build);

  const bool isHipcc = path::filename(build.program).starts_with("hipcc");
  if (!build.language) {
    build.language =
        sourceLanguage(command.writtenFor.empty() ? command.namedFile() : command.writtenFor);
    if (build.language == Language::C && path::filename(build.program).contains("++"))
      build.language = Language::Cxx;
    if (isHipcc && build.language != Language::C && build.language != Language::OpenCl)
      build.language = Language::Hip;
    // Kokkos's wrapper has nvcc compile every C++ file as CUDA.
    if (build.language == Language::Cxx && path::filename(build.program) == "nvcc_wrapper" &&
        !llvm::is_contained(flags, "--host-only"))
      build.language = Language::Cuda;
  }
  if (path::extension(command.file).lower() == ".cuh" && build.language != Language::Hip)
    build.language = Language::Cuda;
  if (isHipcc && build.rocmPath.empty() && path::has_parent_path(build.program))
    build.rocmPath = installationOf(build.program, command.directory);
  if (build.compiler == Compiler::Nvcc && build.cudaPath.empty() &&
      path::has_parent_path(build.program))
    build.cudaPath = installationOf(build.program, command.directory);
  return build;
}

} // namespace lanelint
