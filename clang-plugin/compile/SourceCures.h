// Respells what nvcc accepts and Clang does not. Every cure keeps the length of the text, so lines
// and columns stay true.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>
#include <set>

namespace lanelint {

/// By canonical path: the offsets of `__shared__` variables that have a constructor.
using SharedObjects = std::map<std::string, std::set<unsigned>>;

struct Cures {
  SharedObjects sharedObjects;
  /// Ascend C's keywords that mean two things get a name for each.
  bool ascend = false;
  /// `warpSize` is 64, as after a port to such a GPU.
  bool wideWarps = false;
};

/// Closes the gaps in `<< <` and `>> >`, gives `auto t = threadIdx` a type, and hides PTX registers
/// such as `%laneid` from the operand parser. The declarations at `sharedObjects` become `extern`.
void cureCudaSource(std::string &source, const std::set<unsigned> &sharedObjects);

/// A view of `base` in which each file outside `untouched` is cured as it is read.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
curingFileSystem(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> base,
                 std::vector<std::string> untouched, Cures cures);

} // namespace lanelint
