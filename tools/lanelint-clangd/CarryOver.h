// Keeps the editor's last findings in view, on their new lines, until the next analysis ends.
#pragma once

#include "core/Finding.h"

namespace lanelint {

/// The findings on those lines of a file that lie before or after all that changed in it, at their
/// new lines. They lose their fixes and related places, which only a new analysis can vouch for.
std::vector<Finding> carryOver(std::vector<Finding> findings, llvm::StringRef file,
                               llvm::StringRef before, llvm::StringRef after);

} // namespace lanelint
