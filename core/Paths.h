// Canonical and relative file names.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanelint {

/// The one name of a file: absolute, and with links resolved where it exists. A relative path
/// starts from `directory`, or from the working directory if that is empty.
std::string canonicalPath(llvm::StringRef path, llvm::StringRef directory = {});

/// The absolute path of a symbolic link itself; empty if `path` is none.
std::string linkPath(llvm::StringRef path, llvm::StringRef directory = {});

/// Whether `path` is `folder` or lies below it. Both must be canonical.
bool isWithin(llvm::StringRef path, llvm::StringRef folder);

/// `path` relative to `folder` if it lies below it, else unchanged.
std::string relativeTo(llvm::StringRef path, llvm::StringRef folder);

/// `text` without a leading UTF-8 byte order mark.
llvm::StringRef withoutBom(llvm::StringRef text);

} // namespace lanelint
