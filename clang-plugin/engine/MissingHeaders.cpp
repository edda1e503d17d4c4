#include "clang-plugin/engine/MissingHeaders.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {

constexpr std::array kTorchHeaders{"torch/", "ATen/", "c10/", "THC/", "pybind11/", "Python.h"};

bool isPyTorchs(StringRef header) {
  return llvm::any_of(kTorchHeaders, [&](StringRef start) { return header.starts_with(start); });
}

/// The first `folder`/python3*/`rest` that exists, without its last part; empty if none does.
std::string pythonFolder(const std::string &folder, StringRef rest) {
  std::set<std::string, std::greater<>> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error))
    if (path::filename(entry->path()).starts_with("python3") &&
        fs::exists(entry->path() + "/" + rest))
      found.insert(path::parent_path(entry->path() + "/" + rest.str()).str());
  return found.empty() ? "" : *found.begin();
}

/// The flags that torch.utils.cpp_extension would give; empty without PyTorch and Python's headers.
Arguments installedTorchFlags(const std::string &project) {
  const auto variable = [](StringRef name) {
    return llvm::sys::Process::GetEnv(name).value_or("");
  };
  std::vector<std::string> prefixes{variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"),
                                    project + "/.venv"};
  if (const auto python = llvm::sys::findProgramByName("python3"))
    for (const std::string &program : {*python, canonicalPath(*python)})
      prefixes.push_back(path::parent_path(path::parent_path(program)).str());
  prefixes.insert(prefixes.end(), {variable("HOME") + "/.local", "/usr/local", "/usr"});
  std::string torch;
  std::string python;
  for (const std::string &prefix : prefixes) {
    for (const char *packages : {"site-packages", "dist-packages"})
      if (torch.empty() && !prefix.empty())
        torch = pythonFolder(prefix + "/lib", text("{0}/torch/include/ATen", packages));
    if (python.empty() && !prefix.empty())
      python = pythonFolder(prefix + "/include", "Python.h");
  }
  if (torch.empty() || python.empty())
    return {};
  return {"-isystem",
          torch,
          "-isystem",
          torch + "/torch/csrc/api/include",
          "-isystem",
          python,
          "-DTORCH_EXTENSION_NAME=extension",
          "-DTORCH_API_INCLUDE_EXTENSION_H",
          "-D__CUDA_NO_HALF_OPERATORS__",
          "-D__CUDA_NO_HALF_CONVERSIONS__",
          "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
          "-D__CUDA_NO_HALF2_OPERATORS__"};
}

/// The folder below `root` from which `header` can be included; empty unless there is just one.
std::string folderWith(const std::string &header, const std::string &root) {
  constexpr unsigned kMostEntries = 100000;
  std::string found;
  unsigned entries = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       entry != end && !error; entry.increment(error)) {
    StringRef name = entry->path();
    if (path::filename(name).starts_with("."))
      entry.no_push();
    const bool matches = name.consume_back("/" + header);
    if (++entries > kMostEntries || (matches && !found.empty()))
      return "";
    if (matches)
      found = name;
  }
  return found;
}

} // namespace

Arguments torchStandInFlags() {
  return {"-include", text("{0}/torch/lanelint_torch.h", kEmbeddedFolder)};
}

bool remedyHeader(const std::string &header, Language language, const CompileCommand &command,
                  const Build &build, HeaderRemedies &remedies) {
  const bool isGpu = dialectOf(language) && language != Language::OpenCl;
  if (header.empty() ||
      llvm::any_of(remedies.optional,
                   [&](StringRef start) { return StringRef(header).starts_with(start); }) ||
      (!isGpu && (language != Language::Cxx || !isPyTorchs(header))))
    return false;
  const bool mayLook =
      build.compiler == Compiler::Unnamed && isWithin(command.file, command.directory);
  if (isPyTorchs(header) && language != Language::Ascend) {
    const Arguments installed = remedies.tried.insert("torch/").second
                                    ? installedTorchFlags(command.directory)
                                    : Arguments();
    if (!installed.empty()) {
      llvm::append_range(remedies.flags, installed);
      remedies.notices.push_back(text("PyTorch's headers were taken from {0}", installed[1]));
      return true;
    }
    // A build of PyTorch for the CPU lacks some headers, and the rest would clash with the
    // stand-in.
    remedies = {torchStandInFlags(),
                {kTorchHeaders.begin(), kTorchHeaders.end()},
                {"PyTorch's headers were not found, so lanelint's stand-in was used"}};
    return true;
  }
  if (const std::string folder = mayLook && remedies.tried.insert(header).second
                                     ? folderWith(header, command.directory)
                                     : "";
      !folder.empty()) {
    const bool isVendored = llvm::Regex("/(third_?party|3rd_?party|extern(al)?|vendor|deps)(/|$)",
                                        llvm::Regex::IgnoreCase)
                                .match(StringRef(folder).drop_front(command.directory.size()));
    remedies.flags.insert(remedies.flags.end(), {isVendored ? "-isystem" : "-I", folder});
    remedies.notices.push_back(
        text("{0} was taken from {1}", quote(header), relativeTo(folder, command.directory)));
    return true;
  }
  const bool isGlm = StringRef(header).starts_with("glm/");
  if (isGlm) {
    remedies.flags.insert(remedies.flags.end(),
                          {"-include", text("{0}/glm/lanelint_glm.h", kEmbeddedFolder)});
    remedies.notices.emplace_back("GLM's headers were not found, so lanelint's stand-in was used");
  }
  remedies.optional.push_back(isGlm ? "glm/" : header);
  return true;
}

} // namespace lanelint
