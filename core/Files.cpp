#include "core/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/xattr.h>
#include <unistd.h>

namespace lanelint {

namespace fs = llvm::sys::fs;

namespace {

llvm::Error writeAll(int descriptor, llvm::StringRef contents) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/false);
  (out << contents).flush();
  std::error_code problem = out.error();
  out.clear_error();
  if (!problem &&
      (ftruncate(descriptor, static_cast<off_t>(contents.size())) != 0 || fsync(descriptor) != 0))
    problem = llvm::errnoAsErrorCode();
  return llvm::errorCodeToError(problem);
}

} // namespace

std::string contentsOf(llvm::StringRef file, const Buffers &buffers) {
  if (const auto unsaved = buffers.find(file.str()); unsaved != buffers.end())
    return unsaved->second;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

/// Writes a new file beside the old, and moves it into place. A file with other names, another
/// owner or extended attributes must stay the same file; then the new one only guards the text
/// until that is overwritten.
llvm::Error writeFile(const std::string &file, llvm::StringRef contents) {
  fs::file_status status;
  const bool isNew = static_cast<bool>(fs::status(file, status));
  auto fresh =
      fs::TempFile::create(file + ".lanelint-%%%%%%",
                           isNew ? fs::all_read | fs::all_write : fs::owner_read | fs::owner_write);
  if (!fresh)
    return fresh.takeError();
  if (llvm::Error error = writeAll(fresh->FD, contents))
    return joinErrors(std::move(error), fresh->discard());
  if (isNew)
    return fresh->keep(file);
  if (status.getLinkCount() == 1 && listxattr(file.c_str(), nullptr, 0) <= 0 &&
      flistxattr(fresh->FD, nullptr, 0) <= 0 &&
      !fs::changeFileOwnership(fresh->FD, status.getUser(), status.getGroup()) &&
      !fs::setPermissions(fresh->FD, status.permissions()))
    return fresh->keep(file);
  int descriptor = -1;
  if (const std::error_code problem = fs::openFileForWrite(file, descriptor, fs::CD_OpenExisting))
    return joinErrors(llvm::errorCodeToError(problem), fresh->discard());
  const std::string spare = fresh->TmpName;
  llvm::Error error = fresh->keep();
  error = joinErrors(std::move(error), writeAll(descriptor, contents));
  close(descriptor);
  if (error)
    return llvm::createStringError(std::errc::io_error, "%s; the new text is in '%s'",
                                   toString(std::move(error)).c_str(), spare.c_str());
  return llvm::errorCodeToError(fs::remove(spare));
}

} // namespace lanelint
