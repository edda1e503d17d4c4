#include "core/Fix.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

llvm::StringRef safetyName(Safety safety) {
  if (safety == Safety::Safe)
    return "safe";
  return safety == Safety::Unsafe ? "unsafe" : "manual";
}

std::string Fix::summary() const {
  return result.empty() ? title : text("{0}; recompiled: {1}", title, result);
}

bool mergeEdits(std::vector<Edit> &merged, llvm::ArrayRef<Edit> edits) {
  std::vector<Edit> all = merged;
  llvm::append_range(all, edits);
  llvm::sort(all);
  all.erase(llvm::unique(all), all.end());
  if (std::ranges::adjacent_find(all, &Edit::overlaps) != all.end())
    return false;
  merged = std::move(all);
  return true;
}

std::string applyEdits(llvm::StringRef contents, llvm::StringRef file, llvm::ArrayRef<Edit> edits) {
  std::string result;
  size_t copied = 0;
  for (const Edit &edit : edits)
    if (edit.file == file) {
      result += contents.slice(copied, edit.offset);
      result += edit.text;
      copied = edit.offset + edit.length;
    }
  result += contents.substr(copied);
  return result;
}

} // namespace lanelint
