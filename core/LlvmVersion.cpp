#include "core/LlvmVersion.h"

#include <llvm/Config/llvm-config.h>

#include <cstdio>
#include <dlfcn.h>

namespace lanelint {

unsigned hostLlvmVersion() {
  // The program's own LLVM comes first in this search, and the plugin's may follow it.
  void *const program = dlopen(nullptr, RTLD_LAZY);
  const auto libraryOf = [&](const char *function) {
    Dl_info found{};
    return dladdr(dlsym(program, function), &found) != 0 ? found.dli_fbase : nullptr;
  };
  if (libraryOf("LLVMGetVersion") != libraryOf("LLVMContextCreate"))
    return 0;
  unsigned major = LLVM_VERSION_MAJOR;
  if (void *const getVersion = dlsym(program, "LLVMGetVersion"))
    reinterpret_cast<void (*)(unsigned *, unsigned *, unsigned *)>(getVersion)(&major, nullptr,
                                                                               nullptr);
  return major;
}

bool suitsHost(llvm::StringRef plugin) {
  const unsigned host = hostLlvmVersion();
  if (host == LLVM_VERSION_MAJOR)
    return true;
  // LLVM's own streams may be those of the other version.
  std::fprintf(stderr,
               "%s: built for LLVM %d, but loaded into LLVM %s; it does nothing. Use the tools of "
               "LLVM %d, or lanelint itself.\n",
               plugin.str().c_str(), LLVM_VERSION_MAJOR,
               host == 0 ? "15 or older" : std::to_string(host).c_str(), LLVM_VERSION_MAJOR);
  return false;
}

} // namespace lanelint
