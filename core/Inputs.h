// What a compilation saw of the file system, so that its result can be reused while that holds.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <map>
#include <string>

namespace lanelint {

/// By absolute path: a stamp below, or the hash of a file's contents. A path that ends in a slash
/// has the hash of the names in that folder.
using Inputs = std::map<std::string, std::uint64_t>;

/// A header that was looked for in vain counts too, since creating it would change the result.
inline constexpr std::uint64_t kAbsent = 0;
inline constexpr std::uint64_t kPresent = 1;

std::uint64_t stampOfContents(llvm::StringRef contents);
/// The real path counts, since findings name it and a link can be pointed elsewhere.
std::uint64_t stampOfFile(llvm::StringRef realPath, llvm::StringRef contents);
std::uint64_t stampOfFile(llvm::StringRef path);
std::uint64_t stampOfFolder(llvm::StringRef path);

/// A hash says more than that the file is there, and the first hash is that of what was compiled.
void noteInput(Inputs &inputs, const std::string &path, std::uint64_t stamp);

/// Whether the disk still is as it was seen.
bool areUnchanged(const Inputs &inputs);

} // namespace lanelint
