#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanelint {

/// Hands the input to the reader that its first line names: "nvcc", "settings" or "baseline".
/// Returns what went wrong, short of a crash; empty if nothing did.
std::string tryReader(llvm::StringRef input);

} // namespace lanelint
