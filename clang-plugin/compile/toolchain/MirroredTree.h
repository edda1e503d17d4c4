// A temporary copy of the user's source tree with unsaved text in it, for a compiler that can only
// read files.
#pragma once

#include "clang-plugin/compile/Frontend.h"

namespace lanelint {

class MirroredTree {
public:
  MirroredTree() = default;
  ~MirroredTree();
  MirroredTree(const MirroredTree &) = delete;
  MirroredTree &operator=(const MirroredTree &) = delete;

  /// Copies the files, each to its whole path below a new folder.
  llvm::Error fill(const std::set<std::string> &files, const Buffers &buffers);

  /// The place of a canonical path in the copy.
  [[nodiscard]] std::string inside(llvm::StringRef path) const { return root_ + path.str(); }
  /// A compiler's output, with the originals in the place of the copies.
  [[nodiscard]] std::string withOriginalPaths(llvm::StringRef output) const;

private:
  std::string root_;
};

} // namespace lanelint
