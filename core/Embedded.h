// Files of the source tree that are compiled into the program, such as the rules and the targets.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace lanelint {

struct EmbeddedFile {
  llvm::StringLiteral name;
  llvm::StringLiteral text;
};

/// Where an installation keeps a copy of the embedded headers for other tools, below its prefix.
inline constexpr llvm::StringLiteral kInstalledHeaders = "/share/lanelint/include";

/// The files below rules/, named relative to it.
llvm::ArrayRef<EmbeddedFile> embeddedRules();

} // namespace lanelint
