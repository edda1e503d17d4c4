#include "clang-plugin/compile/toolchain/Cuda.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace lanelint {

using llvm::StringRef;

namespace {

std::string standIn(StringRef headers) { return text("{0}/standin", headers); }

/// The number that follows `before` in a file; 0 if there is none.
unsigned numberAfter(StringRef before, const std::string &file) {
  const auto buffer =
      llvm::MemoryBuffer::getFile(file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  unsigned number = 0;
  if (buffer)
    llvm::to_integer((*buffer)->getBuffer().split(before).second.ltrim().take_while(llvm::isDigit),
                     number, 10);
  return number;
}

} // namespace

bool isToolkit(StringRef folder) {
  return !folder.empty() && llvm::sys::fs::exists(folder + "/include/cuda_runtime.h") &&
         llvm::sys::fs::exists(folder + "/bin");
}

std::string toolkitIn(StringRef folder) {
  const bool isArm = llvm::Triple(llvm::sys::getProcessTriple()).isAArch64();
  const std::string inner = text("{0}/targets/{1}-linux", folder, isArm ? "sbsa" : "x86_64");
  if (isToolkit(folder))
    return folder.str();
  return !folder.empty() && isToolkit(inner) ? inner : "";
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
  return toolkitIn(findInstallation({chosen.str(), inCommand.str()}, {"CUDA_HOME", "CUDA_PATH"},
                                    "nvcc", {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"},
                                    [](StringRef folder) { return !toolkitIn(folder).empty(); }));
}

std::string toolkitProgram(StringRef toolkit, StringRef name) {
  return text("{0}/bin/{1}", installationOf(text("{0}/bin/nvcc", toolkit)), name);
}

unsigned cudaVersionOf(StringRef toolkit) {
  return numberAfter("#define CUDA_VERSION", text("{0}/include/cuda.h", toolkit));
}

Arguments nvccVersionFlags(StringRef toolkit) {
  const unsigned version = cudaVersionOf(toolkit);
  if (toolkit.empty() || version == 0)
    return {};
  const unsigned major = version / 1000;
  const unsigned minor = version % 1000 / 10;
  const unsigned build =
      numberAfter(text(", V{0}.{1}.", major, minor), toolkitProgram(toolkit, "nvcc"));
  return {text("-D__CUDACC_VER_MAJOR__={0}", major), text("-D__CUDACC_VER_MINOR__={0}", minor),
          text("-D__CUDACC_VER_BUILD__={0}", build), text("-D__CUDA_API_VER_MAJOR__={0}", major),
          text("-D__CUDA_API_VER_MINOR__={0}", minor),
          // Clang includes cuda.h in every file, for its version and one type, and nvcc does not.
          // Its plain parameter names would clash with -DN=1024, so it is held back by its guard.
          "-D__cuda_cuda_h__", "-Dcuuint32_t=unsigned", text("-DCUDA_VERSION={0}", version),
          "-DLANELINT_HOLDS_CUDA_H"};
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
                  "-idirafter", text("{0}/fallback", headers),
                  // Otherwise cooperative groups have clusters only under nvcc.
                  "-D_CG_CLUSTER_INTRINSICS_AVAILABLE"});
  }
  flags.insert(flags.end(), {"-include", text("{0}/lanelint_compat.h", headers)});
  return flags;
}

Arguments cudaHeaderFallback(StringRef toolkit, StringRef headers) {
  return {"-idirafter", toolkit.empty() ? standIn(headers) : text("{0}/include", toolkit)};
}

} // namespace lanelint
