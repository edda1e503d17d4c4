#include "tools/lanelint/run/Save.h"

#include "core/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>

namespace lanelint {

namespace fs = llvm::sys::fs;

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
    if (llvm::Error error = writeFile(file, contents))
      return failure("cannot write {0}: {1}", nameSome(file), toString(std::move(error)));
  if (!fixed.stale.empty())
    return failure("not fixed, because of a change during the analysis: {0}",
                   nameSome(llvm::to_vector(fixed.stale)));
  return llvm::Error::success();
}

} // namespace lanelint
