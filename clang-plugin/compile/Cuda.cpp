#include "clang-plugin/compile/Cuda.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace lanelint {

using llvm::StringRef;

namespace {

std::string standIn(StringRef headers) { return text("{0}/standin", headers); }

} // namespace

bool isToolkit(StringRef folder) {
  return !folder.empty() && llvm::sys::fs::exists(folder + "/include/cuda_runtime.h") &&
         llvm::sys::fs::exists(folder + "/bin");
}

std::string installationOf(StringRef compiler, StringRef directory) {
  namespace path = llvm::sys::path;
  return path::parent_path(path::parent_path(canonicalPath(compiler, directory))).str();
}

std::string findInstallation(std::vector<std::string> named, llvm::ArrayRef<StringRef> variables,
                             StringRef compiler, llvm::ArrayRef<const char *> usual,
                             llvm::function_ref<bool(StringRef)> fits) {
  for (const StringRef variable : variables)
    named.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  if (const auto program = llvm::sys::findProgramByName(compiler))
    named.push_back(installationOf(*program));
  llvm::append_range(named, usual);
  const auto found = llvm::find_if(named, fits);
  return found == named.end() ? "" : *found;
}

std::string findToolkit(StringRef chosen, StringRef inCommand) {
  if (chosen == kNoToolkit || (chosen.empty() && inCommand == kNoToolkit))
    return "";
  return findInstallation({chosen.str(), inCommand.str()}, {"CUDA_HOME", "CUDA_PATH"}, "nvcc",
                          {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"}, isToolkit);
}

Arguments cudaFlags(StringRef toolkit, StringRef gpu, Side side, StringRef headers) {
  Arguments flags{side == Side::Device ? "--cuda-device-only" : "--cuda-host-only",
                  text("--offload-arch={0}", gpu),
                  // The math library's bodies would only slow the evaluator down.
                  "-nocudalib", "--no-cuda-version-check", "--no-offload-new-driver",
                  // The newest GPUs are a fatal error under an older PTX version.
                  "--cuda-feature=+ptx90",
                  // Allows launches from device code, and `extern __shared__` objects.
                  "-fgpu-rdc", "-D__xshared_=extern __shared__"};
  if (toolkit.empty()) {
    flags.insert(flags.end(),
                 {text("--cuda-path={0}", headers), "-nocudainc", "-Xclang",
                  "-target-sdk-version=12.8", "-DLANELINT_STANDIN", "-isystem", standIn(headers),
                  "-include", standIn(headers) + "/lanelint_cuda.h"});
  } else {
    flags.insert(flags.end(),
                 {text("--cuda-path={0}", toolkit), "-isystem", text("{0}/include/cccl", toolkit),
                  "-idirafter", text("{0}/fallback", headers)});
  }
  flags.insert(flags.end(), {"-include", text("{0}/lanelint_compat.h", headers)});
  return flags;
}

Arguments cudaHeaderFallback(StringRef toolkit, StringRef headers) {
  return {"-idirafter", toolkit.empty() ? standIn(headers) : text("{0}/include", toolkit)};
}

} // namespace lanelint
