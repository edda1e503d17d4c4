// What Clang and clang-tidy load in place of the plugin itself. That one needs Clang's library,
// whose globals would be built over those of a Clang of another version before any check could run.
#include "core/LlvmVersion.h"

#include <cstdio>
#include <dlfcn.h>
#include <filesystem>

namespace lanelint {
namespace {

bool loadPlugin() {
  Dl_info self{};
  if (!suitsHost(LANELINT_LOADER) || dladdr(reinterpret_cast<void *>(&loadPlugin), &self) == 0)
    return false;
  std::error_code ignored;
  const std::filesystem::path plugin =
      std::filesystem::canonical(self.dli_fname, ignored).replace_filename(LANELINT_PLUGIN);
  if (dlopen(plugin.c_str(), RTLD_LAZY | RTLD_GLOBAL))
    return true;
  std::fprintf(stderr, "%s: nothing is analyzed: %s\n", LANELINT_LOADER, dlerror());
  return false;
}

[[maybe_unused]] const bool kLoaded = loadPlugin();

} // namespace
} // namespace lanelint
