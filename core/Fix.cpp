#include "core/Fix.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

llvm::StringRef safetyName(Safety safety) {
  return std::array{"safe", "unsafe", "manual"}[llvm::to_underlying(safety)];
}

std::string Fix::summary() const {
  return result.empty() ? title : text("{0}; recompiled: {1}", title, result);
}

void keepAgreed(std::vector<Fix> &fixes, llvm::ArrayRef<Fix> others) {
  std::vector<Fix> kept;
  for (const Fix &fix : fixes) {
    const auto *same =
        llvm::find_if(others, [&](const Fix &other) { return other.edits == fix.edits; });
    if (fix.edits.empty() || same != others.end())
      kept.push_back(!fix.edits.empty() && same->safety > fix.safety ? *same : fix);
  }
  llvm::stable_sort(kept, [](const Fix &a, const Fix &b) { return a.safety < b.safety; });
  fixes = std::move(kept);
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
