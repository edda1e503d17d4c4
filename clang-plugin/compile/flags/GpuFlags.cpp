#include "clang-plugin/compile/flags/GpuFlags.h"

#include "core/Text.h"

#include <clang/Basic/OffloadArch.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// That GPU, or else the dialect's usual one, or one of that family with the same lanes.
std::string processorFor(Language language, Dialect dialect, const JudgedGpu &gpu) {
  if (compilesFor(language, gpu.name))
    return clang::StringToOffloadArch(gpu.name) != clang::OffloadArch::UNKNOWN ? gpu.name
                                                                               : gpu.model->name;
  const Target &usual = llvm::cantFail(findTarget(defaultGpuOf(dialect)));
  const auto *const alike = llvm::find_if(allTargets(), [&](const Target &other) {
    return compilesFor(language, other.name) && other.warpSize == gpu.model->warpSize;
  });
  return usual.warpSize == gpu.model->warpSize || alike == allTargets().end() ? usual.name
                                                                              : alike->name;
}

/// The macros that tell of the instructions which only "sm_90a" or "sm_100f" has.
Arguments suffixMacros(StringRef gpu) {
  const StringRef number = gpu.drop_until(llvm::isDigit).take_while(llvm::isDigit);
  Arguments flags;
  if (gpu.ends_with("a") || gpu.ends_with("f"))
    flags.push_back(text("-D__CUDA_ARCH_FAMILY_SPECIFIC__={0}0", number));
  if (gpu.ends_with("a"))
    flags.insert(flags.end(), {text("-D__CUDA_ARCH_SPECIFIC__={0}0", number),
                               text("-D__CUDA_ARCH_FEAT_SM{0}_ALL", number)});
  return flags;
}

/// What the build's compiler defines for CUDA, where Clang with `cudaFlags` differs.
Arguments cudaMacros(const Build &build, StringRef toolkit, StringRef gpu, Side side) {
  Arguments flags = side == Side::Device ? suffixMacros(withSuffix(gpu, build.gpus)) : Arguments();
  if (!build.relocatable)
    flags.emplace_back("-U__CLANG_RDC__");
  if (build.compiler == Compiler::Clang)
    return flags;
  llvm::append_range(flags, nvccVersionFlags(toolkit));
  if (build.relocatable)
    flags.emplace_back("-D__CUDACC_RDC__");
  return flags;
}

Arguments hipFlags(StringRef rocm, const JudgedGpu &gpu, Side side, StringRef headers) {
  Arguments flags{side == Side::Device ? "--cuda-device-only" : "--cuda-host-only",
                  "--offload-arch=" + processorFor(Language::Hip, Dialect::Hip, gpu), "-nogpulib",
                  "-nogpuinc", "--no-offload-new-driver", "-fgpu-rdc",
                  // From this version on, the driver lends the standard library its device side.
                  "--hip-version=6.2.0",
                  // Clang would expand printf into loops that the source lacks.
                  "-fno-builtin-printf", "-D__xshared_=extern __shared__",
                  "-D__HIP_PLATFORM_AMD__=1",
                  text("-D__AMDGCN_WAVEFRONT_SIZE={0}", gpu.model->warpSize),
                  text("-D__AMDGCN_WAVEFRONT_SIZE__={0}", gpu.model->warpSize), "-include",
                  "__clang_hip_runtime_wrapper.h"};
  if (rocm.empty())
    flags.insert(flags.end(), {"-DLANELINT_STANDIN", "-isystem", text("{0}/hip", headers)});
  else if (rocm != "/usr")
    flags.insert(flags.end(), {"-isystem", text("{0}/include", rocm)});
  return flags;
}

} // namespace

bool isRocm(StringRef folder) {
  return !folder.empty() && llvm::sys::fs::exists(folder + "/include/hip/hip_runtime.h");
}

std::string findRocm(StringRef inCommand) {
  if (inCommand == kNoToolkit)
    return "";
  return findInstallation({inCommand.str()}, {"ROCM_PATH", "HIP_PATH"}, "hipcc",
                          {"/opt/rocm", "/usr"}, isRocm);
}

std::string headersFor(Language language, const Build &build, StringRef chosenCudaPath) {
  if (language == Language::Hip)
    return findRocm(build.rocmPath);
  return language == Language::OpenCl || language == Language::Ascend
             ? ""
             : findToolkit(chosenCudaPath, build.cudaPath);
}

bool compilesFor(Language language, StringRef gpu) {
  const auto dialect = dialectOf(language);
  return (dialect == Dialect::Cuda || dialect == Dialect::Hip) &&
         familyOf(gpu) == familyOf(defaultGpuOf(*dialect));
}

std::string withSuffix(StringRef gpu, llvm::ArrayRef<std::string> inCommand) {
  for (const char *suffix : {"a", "f"})
    if (llvm::any_of(inCommand, [&](StringRef named) {
          return gpu.starts_with("sm_") && plainGpuName(named) == gpu && named.ends_with(suffix);
        }))
      return gpu.str() + suffix;
  return gpu.str();
}

Arguments gpuFlags(Language language, const Build &build, StringRef toolkit, const JudgedGpu &gpu,
                   Side side, StringRef headers) {
  if (language == Language::Hip) {
    Arguments flags = hipFlags(toolkit, gpu, side, headers);
    if (!build.relocatable)
      flags.emplace_back("-U__CLANG_RDC__");
    return flags;
  }
  // SPIR has every extension and every kind of memory.
  if (language == Language::OpenCl)
    return {"--target=spir64", "-cl-std=CL3.0"};
  const bool isAscend = language == Language::Ascend;
  Arguments flags = isAscend
                        ? Arguments{"-DLANELINT_ASCEND", "-isystem", text("{0}/ascend", headers)}
                        : Arguments();
  llvm::append_range(
      flags, cudaFlags(toolkit, processorFor(Language::Cuda, Dialect::Cuda, gpu), side, headers));
  if (isAscend) {
    flags.insert(flags.end(), {"-include", text("{0}/ascend/lanelint_ascend.h", headers)});
    return flags;
  }
  llvm::append_range(flags, cudaMacros(build, toolkit, gpu.name, side));
  if (gpu.model->warpSize != llvm::cantFail(findTarget(kDefaultGpu)).warpSize)
    flags.emplace_back(kWideWarps);
  return flags;
}

Arguments flagsFitting(Language language, const Build &build) {
  Arguments flags;
  bool isValue = false;
  for (const StringRef flag : build.clangFlags) {
    const bool isOpenCls = flag.starts_with("-cl-") || flag.starts_with_insensitive("-std=cl");
    bool fits = language == Language::OpenCl || !isOpenCls;
    if (flag.starts_with("-std=") && !isOpenCls)
      fits = language != Language::OpenCl && flag.contains("++") == (language != Language::C);
    else if (language == Language::OpenCl)
      fits = !isValue && flag != "-target" && !flag.starts_with("--target=") &&
             !flag.starts_with("-m");
    isValue = flag == "-target";
    if (fits)
      flags.push_back(flag.str());
  }
  return flags;
}

Arguments runtimeHeaderFallback(const Build &build, StringRef cudaToolkit, StringRef headers) {
  if (llvm::none_of(build.clangFlags,
                    [](StringRef flag) { return flag.contains("__HIP_PLATFORM_AMD__"); }))
    return cudaHeaderFallback(cudaToolkit, headers);
  const std::string rocm = findRocm(build.rocmPath);
  return {"-idirafter", rocm.empty() ? text("{0}/hip", headers) : rocm + "/include"};
}

} // namespace lanelint
