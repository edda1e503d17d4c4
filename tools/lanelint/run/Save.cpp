#include "tools/lanelint/run/Save.h"

#include "core/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>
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

/// Writes a new file beside the old, and moves it into place. A file with other names, another
/// owner or extended attributes must stay the same file; then the new one only guards the text
/// until that is overwritten.
llvm::Error replace(const std::string &file, llvm::StringRef contents) {
  fs::file_status status;
  if (const std::error_code problem = fs::status(file, status))
    return llvm::errorCodeToError(problem);
  auto fresh = fs::TempFile::create(file + ".lanelint-%%%%%%", fs::owner_read | fs::owner_write);
  if (!fresh)
    return fresh.takeError();
  if (llvm::Error error = writeAll(fresh->FD, contents))
    return joinErrors(std::move(error), fresh->discard());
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
    return failure("{0}; the fixed text is in '{1}'", toString(std::move(error)), spare);
  return llvm::errorCodeToError(fs::remove(spare));
}

} // namespace

llvm::Error save(const Fixed &fixed) {
  for (const auto &[file, contents] : fixed.before) {
    const auto permissions = fs::getPermissions(file);
    if (contentsOf(file, {}) != contents)
      return failure("nothing was fixed, because {0} changed after it was read", nameSome(file));
    if (!permissions || (*permissions & fs::all_write) == 0 || !fs::can_write(file) ||
        !fs::can_write(llvm::sys::path::parent_path(file)))
      return failure("nothing was fixed, because {0} or its folder is read-only", nameSome(file));
  }
  // Ctrl-C takes effect once every file is whole.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const llvm::scope_exit unblock([&] { pthread_sigmask(SIG_SETMASK, &before, nullptr); });
  for (const auto &[file, contents] : fixed.after)
    if (llvm::Error error = replace(file, contents))
      return failure("cannot write {0}: {1}", nameSome(file), toString(std::move(error)));
  if (!fixed.stale.empty())
    return failure("not fixed, because of a change during the analysis: {0}",
                   nameSome(llvm::to_vector(fixed.stale)));
  return llvm::Error::success();
}

} // namespace lanelint
