#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

namespace lanelint {

/// A file of the source tree that was compiled into the program.
struct EmbeddedFile {
  llvm::StringLiteral name;
  llvm::StringLiteral text;
};

/// The files below rules/, named relative to it.
llvm::ArrayRef<EmbeddedFile> embeddedRules();

} // namespace lanelint
