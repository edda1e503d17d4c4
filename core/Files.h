// Reads a file as the compiler will see it, and writes one so that no text can be lost.
#pragma once

#include <llvm/Support/Error.h>

#include <map>

namespace lanelint {

/// Text that is read in place of what is on disk, by absolute path.
using Buffers = std::map<std::string, std::string>;

/// Empty if there is no such file.
std::string contentsOf(llvm::StringRef file, const Buffers &buffers);

/// A signal or a full disk leaves the old file as it was. Its mode, owner, hard links and extended
/// attributes are kept.
llvm::Error writeFile(const std::string &file, llvm::StringRef contents);

} // namespace lanelint
