// Keeps the parsed headers of the files that are compiled again and again: in an editor, and to
// verify fixes.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/StringRef.h>

#include <list>
#include <memory>

namespace clang {
class CompilerInvocation;
class PrecompiledPreamble;
} // namespace clang

namespace llvm {
class MemoryBuffer;
namespace vfs {
class FileSystem;
} // namespace vfs
} // namespace llvm

namespace lanelint {

class Preambles {
public:
  /// Makes `invocation` and `files` use a preamble for the main file, if there is one. It is built
  /// when the same `key` and includes come a second time, since once would not repay it. `key` must
  /// tell apart all else that bears on the headers, except their files on disk.
  void attach(llvm::StringRef key, std::unique_ptr<llvm::MemoryBuffer> main,
              clang::CompilerInvocation &invocation,
              llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> &files);

private:
  struct Entry {
    std::string key;
    std::shared_ptr<clang::PrecompiledPreamble> preamble;
    /// The headers have errors, which only a whole parse can place.
    bool failed = false;
  };
  /// The latest first.
  std::list<Entry> entries_;
};

} // namespace lanelint
