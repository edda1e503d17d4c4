#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanelint {

/// A unified diff that `patch -p0` applies.
std::string unifiedDiff(llvm::StringRef path, llvm::StringRef before, llvm::StringRef after);

} // namespace lanelint
