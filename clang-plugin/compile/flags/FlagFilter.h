// Picks the flags of a Clang or GCC command that are safe to use.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

/// Sorts the flags of a Clang or GCC command into a build. Flags are kept by an allow list: a
/// stranger's database must not be able to load code or write files, and instrumentation would
/// change the vectorizer's verdict.
void filterFlags(llvm::ArrayRef<std::string> flags, Build &build);

} // namespace lanelint
