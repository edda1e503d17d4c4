#include "clang-plugin/compile/toolchain/MirroredTree.h"

#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

namespace fs = llvm::sys::fs;

MirroredTree::~MirroredTree() {
  if (!root_.empty())
    std::ignore = fs::remove_directories(root_);
}

llvm::Error MirroredTree::fill(const std::set<std::string> &files, const Buffers &buffers) {
  llvm::SmallString<128> root;
  std::error_code error = fs::createUniqueDirectory("lanelint-sources", root);
  root_ = error ? "" : canonicalPath(root);
  for (auto file = files.begin(); file != files.end() && !error; ++file) {
    error = fs::create_directories(llvm::sys::path::parent_path(inside(*file)),
                                   /*IgnoreExisting=*/true, fs::owner_all);
    if (error)
      break;
    llvm::raw_fd_ostream out(inside(*file), error);
    out << contentsOf(*file, buffers);
    out.close();
    error = error ? error : out.error();
    out.clear_error();
  }
  return error ? failure("cannot copy the sources to a temporary folder: {0}", error.message())
               : llvm::Error::success();
}

std::string MirroredTree::withOriginalPaths(llvm::StringRef output) const {
  return root_.empty() ? output.str() : llvm::join(llvm::split(output, root_), "");
}

} // namespace lanelint
