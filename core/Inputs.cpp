#include "core/Inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace lanelint {

namespace fs = llvm::sys::fs;

std::uint64_t stampOfContents(llvm::StringRef contents) {
  return std::max(llvm::xxh3_64bits(contents), kPresent + 1);
}

std::uint64_t stampOfFile(llvm::StringRef realPath, llvm::StringRef contents) {
  return std::max(llvm::xxh3_64bits(realPath) + llvm::xxh3_64bits(contents), kPresent + 1);
}

std::uint64_t stampOfFile(llvm::StringRef path) {
  llvm::SmallString<256> realPath;
  auto file = llvm::expectedToOptional(fs::openNativeFileForRead(path, fs::OF_None, &realPath));
  if (!file)
    return kAbsent;
  const auto buffer =
      llvm::MemoryBuffer::getOpenFile(*file, path, -1, /*RequiresNullTerminator=*/false);
  return !fs::closeFile(*file) && buffer ? stampOfFile(realPath, (*buffer)->getBuffer()) : kAbsent;
}

std::uint64_t stampOfFolder(llvm::StringRef path) {
  std::error_code error;
  // A sum, since the names come in no order.
  std::uint64_t sum = kPresent + 1;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    sum += stampOfContents(llvm::sys::path::filename(entry->path()));
  return error ? kAbsent : sum;
}

void noteInput(Inputs &inputs, const std::string &path, std::uint64_t stamp) {
  if (std::uint64_t &known = inputs.try_emplace(path, stamp).first->second; known == kPresent)
    known = stamp;
}

bool areUnchanged(const Inputs &inputs) {
  return llvm::all_of(inputs, [](const auto &input) {
    const auto &[path, stamp] = input;
    if (stamp <= kPresent)
      return fs::exists(path) == (stamp == kPresent);
    return stamp == (path.ends_with('/') ? stampOfFolder(path) : stampOfFile(path));
  });
}

} // namespace lanelint
