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
  std::vector<Edit> added;
  for (const Edit &edit : edits) {
    auto place = llvm::lower_bound(merged, edit);
    if (place != merged.end() && *place == edit)
      continue;
    if ((place != merged.end() && edit.overlaps(*place)) ||
        (place != merged.begin() && std::prev(place)->overlaps(edit))) {
      for (const Edit &undone : added)
        merged.erase(llvm::lower_bound(merged, undone));
      return false;
    }
    added.push_back(*merged.insert(place, edit));
  }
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
