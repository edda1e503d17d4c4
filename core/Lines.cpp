#include "core/Lines.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

Lines::Lines(llvm::StringRef contents) : contents_(contents) {
  for (llvm::StringRef rest = contents; !rest.empty(); takeLine(rest))
    starts_.push_back(contents.size() - rest.size());
}

unsigned Lines::startOf(unsigned line) const {
  return line >= 1 && line <= starts_.size() ? starts_[line - 1] : contents_.size();
}

unsigned Lines::lineOf(unsigned offset) const {
  return std::max<unsigned>(1, llvm::upper_bound(starts_, offset) - starts_.begin());
}

} // namespace lanelint
