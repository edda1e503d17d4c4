#include "tools/lanelint/Fixer.h"

#include "core/Text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <sys/stat.h>
#include <unistd.h>

namespace lanelint {

using Clock = std::chrono::system_clock;
namespace fs = llvm::sys::fs;

namespace {

/// A fix can lay bare the next cause, and overlapping fixes take turns.
constexpr unsigned kMostPasses = 32;

bool changedSince(const std::string &file, Clock::time_point start) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0)
    return true;
  // A time in the future is only a file server's clock.
  const auto changed = llvm::sys::toTimePoint(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  return changed > start && changed <= Clock::now();
}

/// Each fix was verified alone and through one source file, but others may include the same header.
/// So each file must compile as well as it did, and have no more findings.
bool isWorse(const Pool::Tally &before, const Pool::Tally &after) {
  return llvm::any_of(after, [&](const auto &entry) {
    const auto old = before.find(entry.first);
    return old != before.end() &&
           (entry.second.first > old->second.first || entry.second.second > old->second.second);
  });
}

class Fixer {
public:
  Fixer(const Plan &plan, Pool &pool, Filter &filter, Safety allowed)
      : plan_(plan), pool_(pool), filter_(filter), allowed_(allowed) {}

  Fixed run() {
    pool_.useBuffers({});
    fixed_.left = fixed_.found = lint();
    tally_ = pool_.tally();
    for (unsigned pass = 0; pass < kMostPasses && applyOnce(); ++pass) {
    }
    std::erase_if(fixed_.before,
                  [&](const auto &entry) { return !fixed_.after.contains(entry.first); });
    for (const std::string &file : withheld_)
      fixed_.left.notices.push_back(text("some fixes to {0} were withheld, since they did harm "
                                         "together or in a file that includes it",
                                         nameSome(file)));
    return std::move(fixed_);
  }

private:
  Report lint() {
    Report report = carryOut(plan_, pool_);
    filter_.apply(report);
    return report;
  }

  bool isEditable(const std::string &file) {
    if (!fixed_.before.contains(file)) {
      fixed_.before[file] = contentsOf(file, {});
      if (changedSince(file, start_))
        fixed_.stale.insert(file);
    }
    return !fixed_.stale.contains(file) && !withheld_.contains(file);
  }

  /// Returns false if there was nothing to apply.
  bool applyOnce() {
    std::vector<Edit> edits;
    unsigned count = 0;
    for (const Finding &finding : fixed_.left.findings) {
      const size_t known = edits.size();
      if (!finding.fixes.empty() && finding.fixes.front().safety <= allowed_ &&
          llvm::all_of(finding.fixes.front().edits,
                       [&](const Edit &edit) { return isEditable(edit.file); }) &&
          isApart(finding.fixes.front().edits) && mergeEdits(edits, finding.fixes.front().edits) &&
          edits.size() > known)
        ++count;
    }
    extents_.clear();
    if (edits.empty())
      return false;
    Buffers edited = fixed_.after;
    std::set<std::string> files;
    for (const Edit &edit : edits)
      if (files.insert(edit.file).second)
        edited[edit.file] =
            applyEdits(edited.try_emplace(edit.file, fixed_.before[edit.file]).first->second,
                       edit.file, edits);
    pool_.useBuffers(edited);
    Report report = lint();
    if (isWorse(tally_, pool_.tally())) {
      // The headers are the first suspects.
      const bool inHeaders = llvm::any_of(files, isHeader);
      for (const std::string &file : files)
        if (!inHeaders || isHeader(file))
          withheld_.insert(file);
      return true;
    }
    tally_ = pool_.tally();
    fixed_.after = std::move(edited);
    fixed_.left = std::move(report);
    fixed_.applied += count;
    return true;
  }

  /// Each fix is legal for the code as it stands, so two that reach into the same stretch of it
  /// take turns even if their edits do not touch.
  bool isApart(llvm::ArrayRef<Edit> edits) {
    std::vector<Edit> extents;
    for (const Edit &edit : edits)
      if (extents.empty() || extents.back().file != edit.file)
        extents.push_back({edit.file, edit.offset, edit.length});
      else
        extents.back().length = edit.offset + edit.length - extents.back().offset;
    const size_t known = extents_.size();
    return mergeEdits(extents_, extents) && extents_.size() == known + extents.size();
  }

  const Plan &plan_;
  Pool &pool_;
  Filter &filter_;
  Safety allowed_;
  Clock::time_point start_ = Clock::now();
  Fixed fixed_;
  Pool::Tally tally_;
  std::set<std::string> withheld_;
  /// Of the fixes of this pass.
  std::vector<Edit> extents_;
};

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

/// Writes a new file beside the old, and moves it into place. A file with other names, or of
/// another owner, must stay the same file; then the new one only guards the text until that is
/// overwritten.
llvm::Error replace(const std::string &file, llvm::StringRef contents) {
  fs::file_status status;
  if (const std::error_code problem = fs::status(file, status))
    return llvm::errorCodeToError(problem);
  auto fresh = fs::TempFile::create(file + ".lanelint-%%%%%%", fs::owner_read | fs::owner_write);
  if (!fresh)
    return fresh.takeError();
  if (llvm::Error error = writeAll(fresh->FD, contents))
    return joinErrors(std::move(error), fresh->discard());
  if (status.getLinkCount() == 1 &&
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

Fixed fixAll(const Plan &plan, Pool &pool, Filter &filter, Safety allowed) {
  return Fixer(plan, pool, filter, allowed).run();
}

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
