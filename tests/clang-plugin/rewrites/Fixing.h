// Applies fixes to text in memory.
#pragma once

#include "tests/support/Support.h"

namespace lanelint {

/// "safety: title; recompiled: result" for each fix that the findings of a text have.
std::vector<std::string> fixesOf(llvm::StringRef name, llvm::StringRef contents,
                                 const Arguments &flags = {});

/// The text after each finding's first fix, unless that is manual.
std::string withFixes(llvm::StringRef name, llvm::StringRef contents, const Arguments &flags = {});

/// The code of the first manual fix; empty if there is none.
std::string manualCode(llvm::StringRef name, llvm::StringRef contents, const Arguments &flags = {});

} // namespace lanelint
