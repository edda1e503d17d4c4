#include "clang-plugin/client/Installation.h"

#include "core/Embedded.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace lanelint {
namespace {

std::string findPrefix() {
  Dl_info found{};
  const bool isPlugin = dladdr(reinterpret_cast<void *>(&findPrefix), &found) != 0 &&
                        llvm::StringRef(found.dli_fname).ends_with(".so");
  const std::string self =
      canonicalPath(isPlugin ? found.dli_fname : llvm::sys::fs::getMainExecutable("", nullptr));
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(self)).str();
}

/// Worked out on loading: a plugin may have been named by a relative path, and clang-tidy changes
/// its working directory.
const std::string kPrefix = findPrefix();

} // namespace

std::string workerProgram() { return text("{0}/bin/lanelint", kPrefix); }

std::string installedHeaders() { return kPrefix + kInstalledHeaders.str(); }

} // namespace lanelint
