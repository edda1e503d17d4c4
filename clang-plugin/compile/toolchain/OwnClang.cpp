#include "clang-plugin/compile/toolchain/OwnClang.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <clang/Basic/Version.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace lanelint {
namespace {

constexpr const char *kResources = "/lib/clang/" CLANG_VERSION_MAJOR_STRING;

std::string findPrefix() {
  using llvm::sys::path::parent_path;
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&clang::getClangFullVersion), &library);
  const std::string above = parent_path(parent_path(canonicalPath(library.dli_fname))).str();
  // Debian keeps the library with all others, and the rest in a folder for each version.
  const std::string versioned = text("{0}/llvm-{1}", above, CLANG_VERSION_MAJOR);
  return llvm::sys::fs::is_directory(versioned + kResources) ? versioned : above;
}

} // namespace

const std::string &clangPrefix() {
  static const std::string prefix = findPrefix();
  return prefix;
}

std::string clangDriver() { return clangPrefix() + "/bin/clang"; }

std::string clangResourceFolder() { return clangPrefix() + kResources; }

} // namespace lanelint
