// The help, the man page and the shells' completions, each made from the table of options.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanelint {

std::string usage();

/// In roff.
std::string manPage();

/// `shell` is "bash", "zsh" or "fish".
std::string completions(llvm::StringRef shell);

} // namespace lanelint
