#include "clang-plugin/compile/toolchain/Toolchain.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Paths.h"
#include "core/Subprocess.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/VersionTuple.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {

constexpr unsigned kSecondsToAnswer = 20;

constexpr StringRef kClangMacros[] = {"__clang__",         "__clang_major__",
                                      "__clang_minor__",   "__clang_patchlevel__",
                                      "__clang_version__", "__llvm__"};
bool isScript(const std::string &file) {
  const auto start = llvm::MemoryBuffer::getFileSlice(file, 2, 0);
  return start && (*start)->getBuffer() == "#!";
}

/// From a value of `__cplusplus` or `__STDC_VERSION__`, such as "201703L".
std::string standardFlag(StringRef date, bool isC) {
  unsigned year = 0;
  if (date.size() < 6 || date.substr(2, 2).getAsInteger(10, year))
    return isC ? "-std=gnu89" : "-std=gnu++98";
  if (year > 90)
    return isC ? "-std=gnu99" : "-std=gnu++98";
  // A draft has a date between those of two standards.
  if (isC)
    return year <= 17 ? text("-std=gnu{0}", year) : "-std=gnu23";
  return text("-std=gnu++{0}", 11 + llvm::alignTo(year - 11, 3));
}

/// Clang's own headers take the place of GCC's for intrinsics and built-in types.
void addSearchFolder(const std::string &folder, Toolchain &made) {
  const std::string userPaths = llvm::sys::Process::GetEnv("CPATH").value_or("");
  if (llvm::any_of(llvm::split(userPaths, ':'),
                   [&](StringRef own) { return !own.empty() && canonicalPath(own) == folder; }))
    return;
  if (StringRef(folder).contains("/c++"))
    made.headers.insert(made.headers.end(), {"-stdlib++-isystem", folder});
  else if (fs::exists(folder + "/stdarg.h") && made.gccHeaders.empty())
    made.gccHeaders = folder;
  else if (!folder.ends_with("/include-fixed"))
    made.headers.insert(made.headers.end(), {"-idirafter", folder});
}

std::optional<Toolchain> askDefaults(const std::string &gcc, const Build &build, bool isC,
                                     StringRef directory) {
  Arguments words{gcc, "-E", "-dM", "-v", "-x", isC ? "c" : "c++", "/dev/null"};
  for (StringRef flag : build.gccFlags)
    if (flag.consume_front("--sysroot=") || flag.consume_front("-isysroot"))
      words.push_back("--sysroot=" + canonicalPath(flag, directory));
    else if (flag.starts_with("-m") || flag.starts_with("-nostdinc") || flag == "-fopenmp")
      words.push_back(flag.str());
  const auto done = llvm::expectedToOptional(runProgram(words, "", kSecondsToAnswer));
  if (!done || done->status != 0)
    return std::nullopt;
  const auto valueOf = [&](StringRef name) {
    return StringRef(done->out).split(text("#define {0} ", name)).second.split('\n').first;
  };
  if (valueOf("__GNUC__").empty() || !valueOf("__clang__").empty())
    return std::nullopt;

  Toolchain made{.defaults = {standardFlag(valueOf(isC ? "__STDC_VERSION__" : "__cplusplus"), isC)},
                 .headers = {"-nostdlibinc"}};
  const llvm::Regex own(
      "^#define (__(GNU[CG]|GCC|SIZEOF_FLOAT[0-9]+|FLT128|VERSION)_[A-Z0-9_]*|_OPENMP) (.+)$");
  for (const StringRef line : llvm::split(done->out, '\n'))
    if (llvm::SmallVector<StringRef> parts; own.match(line, &parts))
      made.identity[parts[1].str()] = parts[3];
  // Some distributions build GCC for a later processor than the first of its family.
  if (const StringRef processor = StringRef(done->err).split("'-march=").second.split('\'').first;
      processor.starts_with("x86-64-v") && build.compiler == Compiler::Gcc)
    made.defaults.push_back("-march=" + processor.str());
  // The lines around the list of folders are in the user's language.
  for (StringRef line : llvm::split(StringRef(done->err).split("#include <...>").second, '\n'))
    if (line.consume_front(" /") && fs::is_directory("/" + line))
      addSearchFolder(canonicalPath("/" + line.str()), made);
  return made;
}

std::vector<std::string> foldersIn(const std::string &folder) {
  std::vector<std::string> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    found.push_back(entry->path());
  llvm::sort(found);
  return found;
}

/// Looks in `lib/gcc/TRIPLE/VERSION` for the newest that the compiler's name allows.
std::optional<Toolchain> readInstallation(const std::string &program, const Build &build,
                                          bool isC) {
  llvm::SmallVector<StringRef> name;
  if (!llvm::Regex(R"(^((.+)-)?(gcc|g\+\+|cc|c\+\+)(-([0-9]+))?)")
           .match(path::filename(program), &name))
    return std::nullopt;
  const std::string prefix = installationOf(program);
  std::string best;
  llvm::VersionTuple newest;
  for (const char *library : {"/lib/gcc", "/lib64/gcc", "/lib/gcc-cross"})
    for (const std::string &triple : foldersIn(prefix + library))
      for (const std::string &folder : foldersIn(triple))
        if (llvm::VersionTuple version;
            !version.tryParse(path::filename(folder)) && version > newest &&
            (name[2].empty() || path::filename(triple) == name[2]) &&
            (name[5].empty() || name[5] == std::to_string(version.getMajor()))) {
          best = folder;
          newest = version;
        }
  if (best.empty())
    return std::nullopt;

  const unsigned major = newest.getMajor();
  const StringRef cDate = major >= 15 ? "202311" : "201710";
  const StringRef olderCxxDate = major >= 11 ? "201703" : "201402";
  const StringRef cxxDate = major >= 16 ? "202002" : olderCxxDate;
  Toolchain made{
      .defaults = {standardFlag(isC ? cDate : cxxDate, isC), "--gcc-install-dir=" + best},
      .gccHeaders = best + "/include",
      .identity = {{"__GNUC__", std::to_string(major)},
                   {"__GNUC_MINOR__", std::to_string(newest.getMinor().value_or(1))},
                   {"__GNUC_PATCHLEVEL__", std::to_string(newest.getSubminor().value_or(0))}}};
  if (!isC)
    made.identity["__GNUG__"] = std::to_string(major);
  const StringRef triple = path::filename(path::parent_path(best));
  if (const std::string root = text("{0}/{1}/sysroot", prefix, triple); fs::is_directory(root))
    made.defaults.push_back("--sysroot=" + root);
  if (build.target.empty())
    made.defaults.push_back(text("--target={0}", triple));
  return made;
}

std::optional<Toolchain> gccToolchain(const Build &build, bool isC, StringRef directory,
                                      llvm::ArrayRef<std::string> allowed) {
  const std::string program = gccOf(build, directory);
  if (program.empty())
    return std::nullopt;
  if (const auto trusted = llvm::expectedToOptional(trustedCompiler(program, directory, allowed)))
    if (auto asked = askDefaults(*trusted, build, isC, directory))
      return asked;
  const auto found = llvm::sys::findProgramByName(program);
  return found ? readInstallation(canonicalPath(*found, directory), build, isC) : std::nullopt;
}

} // namespace

std::string gccOf(const Build &build, StringRef directory) {
  if (build.compiler != Compiler::Nvcc)
    return build.compiler == Compiler::Gcc ? build.program : "";
  if (build.hostCompiler.empty())
    return "gcc";
  if (fs::is_directory(canonicalPath(build.hostCompiler, directory)))
    return build.hostCompiler + "/gcc";
  const auto host =
      llvm::expectedToOptional(interpret({directory.str(), "", {build.hostCompiler}}));
  return host && host->compiler == Compiler::Gcc ? build.hostCompiler : "";
}

llvm::Expected<std::string> trustedCompiler(StringRef program, StringRef directory,
                                            llvm::ArrayRef<std::string> allowed) {
  const bool bare = !program.contains('/');
  const std::string named = bare ? "" : canonicalPath(program, directory);
  for (const std::string &file : allowed)
    if (canonicalPath(file) == named || (bare && path::filename(file) == program))
      return file;
  const std::string searchPath = llvm::sys::Process::GetEnv("PATH").value_or("");
  for (const StringRef folder : llvm::split(searchPath, ':')) {
    const std::string candidate = text("{0}/{1}", folder, path::filename(program));
    // A relative entry would be looked up in the project.
    if (!folder.starts_with('/') || !fs::can_execute(candidate) ||
        (!bare && canonicalPath(candidate) != named))
      continue;
    if (isScript(candidate))
      return failure("'{0}' is a script, and --allow-compiler does not name it", candidate);
    return candidate;
  }
  if (bare || !fs::exists(named))
    return failure("'{0}' is not installed", program);
  return failure("'{0}' is not on the PATH, and --allow-compiler does not name it", program);
}

Toolchain toolchainOf(const Build &build, Language language, StringRef directory,
                      llvm::ArrayRef<std::string> allowed) {
  const bool isCuda = language == Language::Cuda;
  if (dialectOf(language) && !isCuda)
    return {};
  Toolchain made =
      gccToolchain(build, language == Language::C, directory, allowed).value_or(Toolchain());
  const bool byNvcc = isCuda && build.compiler != Compiler::Clang;
  if (!gccOf(build, directory).empty())
    for (const StringRef name : kClangMacros)
      made.identity[name.str()] = std::nullopt;
  if (byNvcc)
    made.identity.insert(
        {{"__NVCC__", "1"}, {"__CUDA__", std::nullopt}, {"__CLANG_RDC__", std::nullopt}});
  return made;
}

} // namespace lanelint
