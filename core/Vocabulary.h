// Advice and rewrites are composed in CUDA's words. This puts them into those of another dialect.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanelint {

enum class Dialect : std::uint8_t { Cuda, Hip, OpenCl, Ascend };

std::string translated(llvm::StringRef words, Dialect dialect);

/// Whether code has a word of CUDA's for which the dialect has none.
bool isUntranslatable(llvm::StringRef code, Dialect dialect);

} // namespace lanelint
