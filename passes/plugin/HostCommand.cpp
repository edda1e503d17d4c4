#include "passes/plugin/HostCommand.h"

#include "core/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace lanelint {

using namespace llvm;

namespace {

constexpr StringRef kSystemFlags[] = {
    "-isystem-after", "-isystem",          "-idirafter",        "-cxx-isystem",
    "-c-isystem",     "-internal-isystem", "-stdlib++-isystem", "-internal-externc-isystem"};
constexpr StringRef kSysrootFlags[] = {"--sysroot", "-isysroot"};

/// Wherever a compiler, a CUDA toolkit or ROCm is installed.
bool isToolchainFolder(StringRef folder) {
  return folder.ends_with("/include/c++") || folder.ends_with("/lib/clang") ||
         folder.ends_with("/lib/gcc") || folder.ends_with("/share/lanelint/include") ||
         (folder.ends_with("/include") && sys::fs::exists(folder + "/cuda_runtime.h")) ||
         (folder.ends_with("/include/hip") && sys::fs::exists(folder + "/hip_runtime.h"));
}

} // namespace

std::vector<std::string> hostArguments() {
  const auto line = MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  if (!line)
    return {};
  SmallVector<const char *> words;
  for (const StringRef word : split((*line)->getBuffer(), '\0'))
    words.push_back(word.begin());
  BumpPtrAllocator allocator;
  consumeError(
      cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine).expandResponseFiles(words));
  return {words.begin(), words.end()};
}

SystemFolders::SystemFolders(const std::vector<std::string> &arguments) {
  const auto addUsual = [&](StringRef root) {
    for (const char *folder : {"/usr/include", "/usr/local/include", "/usr/lib"})
      add(root.str() + folder, true);
  };
  addUsual("");
  for (const char *variable : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string folders = sys::Process::GetEnv(variable).value_or("");
    for (const StringRef folder : split(folders, ':'))
      add(folder, true);
  }
  for (ArrayRef<std::string> words = arguments; !words.empty();) {
    StringRef word = words.consume_front();
    const auto takes = [&](StringRef flag) { return word.consume_front(flag); };
    const auto value = [&] {
      return word.empty() && !words.empty() ? StringRef(words.consume_front()) : word.ltrim('=');
    };
    if (any_of(kSystemFlags, takes))
      add(value(), true);
    else if (any_of(kSysrootFlags, takes))
      addUsual(value());
    else if (takes("-I") || takes("-iquote"))
      add(value(), false);
  }
}

/// As for the compiler, a folder that is named both ways is a system folder.
void SystemFolders::add(StringRef folder, bool isSystem) {
  if (!folder.empty())
    folders_[canonicalPath(folder)] |= isSystem;
}

bool SystemFolders::hold(StringRef file) const {
  for (StringRef folder = sys::path::parent_path(file); !folder.empty();
       folder = sys::path::parent_path(folder)) {
    if (isToolchainFolder(folder))
      return true;
    if (const auto known = folders_.find(folder.str()); known != folders_.end())
      return known->second;
  }
  return false;
}

} // namespace lanelint
