#include "core/LlvmVersion.h"

#include <llvm/Config/llvm-config.h>

#include <cstdio>
#include <dlfcn.h>

namespace lanelint {

bool suitsHost(llvm::StringRef plugin) {
  // The program's own LLVM comes first in this search. Before version 16 it cannot be asked, but
  // it has a function that later ones lack.
  void *const program = dlopen(nullptr, RTLD_LAZY);
  const auto getVersion = reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(
      dlsym(program, "LLVMGetVersion"));
  const bool isOld = dlsym(program, "LLVMGetGlobalPassRegistry") != nullptr;
  unsigned major = LLVM_VERSION_MAJOR;
  if (getVersion)
    getVersion(&major, nullptr, nullptr);
  if (major == LLVM_VERSION_MAJOR && !isOld)
    return true;
  // LLVM's own streams may be those of the other version.
  std::fprintf(stderr,
               "%s: built for LLVM %d, but loaded into another version; it does nothing. Use the "
               "tools of LLVM %d, or lanelint itself.\n",
               plugin.str().c_str(), LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
  return false;
}

} // namespace lanelint
