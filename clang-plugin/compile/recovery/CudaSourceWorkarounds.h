// Respells what nvcc accepts and Clang does not. Each workaround replaces text in place, so lines
// and columns stay valid.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>

namespace lanelint {

/// By canonical path: the offsets of `__shared__` variables that have a constructor.
using SharedObjects = std::map<std::string, std::set<unsigned>>;

struct Workarounds {
  SharedObjects sharedObjects;
  /// Ascend C's keywords that mean two things get a name for each.
  bool ascend = false;
  /// `warpSize` is 64, as after a port to such a GPU.
  bool wideWarps = false;
  /// Otherwise only the few known headers are patched.
  bool isGpuCode = true;
};

/// Closes the gaps in `<< <` and `>> >`, gives `auto t = threadIdx` a type, and makes inline
/// assembly fit the operand parser. The declarations at `sharedObjects` become `extern`.
void respellCudaSource(std::string &source, const std::set<unsigned> &sharedObjects);

/// A view of `base` in which each file is respelled as it is read. In the `libraries`, only
/// assembly is, and a few known headers.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
fileSystemWithWorkarounds(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> base,
                          std::vector<std::string> libraries, Workarounds workarounds);

} // namespace lanelint
