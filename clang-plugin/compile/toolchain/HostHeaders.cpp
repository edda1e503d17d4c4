#include "clang-plugin/compile/toolchain/HostHeaders.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "clang-plugin/compile/toolchain/OwnClang.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

namespace lanelint {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace {

/// The newest version in /usr/include/c++; empty if there is none.
std::string newestLibrary() {
  std::string newest;
  std::error_code error;
  for (fs::directory_iterator entry("/usr/include/c++", error), end; !error && entry != end;
       entry.increment(error))
    if (const StringRef name = llvm::sys::path::filename(entry->path());
        llvm::isDigit(name.front()) && name.compare_numeric(newest) > 0)
      newest = name;
  return newest;
}

std::string multiarch(const llvm::Triple &triple) {
  return text("{0}-linux-gnu", triple.getArchName());
}

bool namesOwnHeaders(const Build &build) {
  return llvm::any_of(build.clangFlags, [](StringRef flag) {
    return flag.contains("sysroot") || flag.starts_with("--gcc-") || flag.starts_with("-nostd");
  });
}

} // namespace

Arguments gccHeaderFallback(StringRef folder, StringRef headers) {
  if (folder.empty())
    return {};
  return {"-idirafter", text("{0}/gcc", headers),
          text("-D__LANELINT_GCC_omp=\"{0}/omp.h\"", folder),
          text("-D__LANELINT_GCC_quadmath=\"{0}/quadmath.h\"", folder)};
}

std::string systemGccHeaders() {
  std::error_code error;
  for (const std::string &prefix : {clangPrefix(), std::string("/usr")})
    for (fs::recursive_directory_iterator entry(prefix + "/lib/gcc", error), end;
         !error && entry != end; entry.increment(error)) {
      if (StringRef(entry->path()).ends_with("/include/omp.h"))
        return llvm::sys::path::parent_path(entry->path()).str();
      if (StringRef(entry->path()).ends_with("/c++"))
        entry.no_push();
    }
  return "";
}

Arguments systemHeaderFallback(const Build &build) {
  const std::string host = llvm::sys::getDefaultTargetTriple();
  if (!build.target.empty() || namesOwnHeaders(build) ||
      !fs::exists(text("{0}/{1}/sysroot", clangPrefix(), host)))
    return {};
  return {"-idirafter", clangPrefix() + "/include",
          "-idirafter", "/usr/local/include",
          "-idirafter", "/usr/include/" + multiarch(llvm::Triple(host)),
          "-idirafter", "/usr/include"};
}

Arguments crossHeaderFallback(const Build &build) {
  const llvm::Triple target(llvm::Triple::normalize(build.target));
  const llvm::Triple host(llvm::sys::getProcessTriple());
  if (!target.isOSLinux() || !target.isArch64Bit() || target.getArch() == host.getArch() ||
      fs::exists(text("/usr/{0}/include/stdio.h", multiarch(target))) ||
      fs::exists(text("/usr/include/{0}/bits", multiarch(target))) || namesOwnHeaders(build))
    return {};
  const std::string own = "/usr/include/" + multiarch(host);
  Arguments flags{"-idirafter", text("{0}/cross", kEmbeddedFolder), "-idirafter", own};
  if (const std::string version = newestLibrary(); !version.empty())
    flags.insert(flags.end(), {"-stdlib++-isystem", "/usr/include/c++/" + version,
                               "-stdlib++-isystem", text("{0}/c++/{1}", own, version)});
  return flags;
}

} // namespace lanelint
