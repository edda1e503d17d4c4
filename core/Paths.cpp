#include "core/Paths.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory) {
  llvm::SmallString<256> absolute;
  if (!llvm::sys::path::is_absolute(path))
    absolute = directory;
  llvm::sys::path::append(absolute, path);
  llvm::SmallString<256> real;
  if (!llvm::sys::fs::real_path(absolute, real))
    return real.str().str();
  if (!llvm::sys::fs::make_absolute(absolute))
    llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

std::string linkPath(llvm::StringRef path, llvm::StringRef directory) {
  namespace paths = llvm::sys::path;
  llvm::SmallString<256> link(
      canonicalPath(paths::has_parent_path(path) ? paths::parent_path(path) : ".", directory));
  paths::append(link, paths::filename(path));
  return llvm::sys::fs::is_symlink_file(link) ? link.str().str() : "";
}

bool isWithin(llvm::StringRef path, llvm::StringRef folder) {
  return path.consume_front(folder.rtrim('/')) && (path.empty() || path.starts_with('/'));
}

std::string relativeTo(llvm::StringRef path, llvm::StringRef folder) {
  if (path == folder || !isWithin(path, folder))
    return path.str();
  return path.drop_front(folder.rtrim('/').size() + 1).str();
}

llvm::StringRef withoutBom(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  return text;
}

} // namespace lanelint
