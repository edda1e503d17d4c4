#include "tools/lanelint/run/Fixer.h"

#include "core/Text.h"
#include "tools/lanelint/inputs/Includers.h"

#include <llvm/Support/Chrono.h>

#include <sys/stat.h>

namespace lanelint {

using Clock = std::chrono::system_clock;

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
    const Pool::Count &now = entry.second;
    return old != before.end() && old->second.source.status != FileStatus::Failed &&
           (now.source.status > old->second.source.status || now.findings > old->second.findings ||
            now.largeKernels > old->second.largeKernels);
  });
}

class Fixer {
public:
  Fixer(const Plan &plan, const ProjectRoots &roots, Pool &pool, Filter &filter, Safety allowed)
      : plan_(plan), roots_(roots), pool_(pool), filter_(filter), allowed_(allowed) {}

  Fixed run() {
    pool_.useBuffers({});
    fixed_.left = fixed_.found = lint();
    tally_ = pool_.tally();
    for (unsigned pass = 0; pass < kMostPasses && applyOnce(); ++pass) {
    }
    std::erase_if(fixed_.before,
                  [&](const auto &entry) { return !fixed_.after.contains(entry.first); });
    fixed_.withheld.merge(disputed_);
    for (Report *report : {&fixed_.found, &fixed_.left})
      for (FileRecord &file : report->files)
        for (const FileRecord &source : interrupted_)
          file = source.path == file.path ? source : file;
    return std::move(fixed_);
  }

private:
  Report lint() {
    Report report = carryOut(plan_, pool_);
    filter_.apply(report, &pool_);
    askOtherBuilds(report);
    return report;
  }

  [[nodiscard]] bool isAllowed(const Finding &finding) const {
    return !finding.fixes.empty() && finding.fixes.front().safety <= allowed_;
  }

  /// Keeps the fixes on which the database's other commands that read the file agree. Those are
  /// linted from then on, to see that no fix harms them.
  void askOtherBuilds(Report &report) {
    for (const Finding &finding : report.findings)
      if (isAllowed(finding) && touched_.insert(finding.where.file).second)
        for (const Request &other : plan_.otherBuilds)
          if (other.command.file == finding.where.file ||
              includers_.reaches(other.command, finding.where.file))
            witnesses_.insert(&other);
    std::vector<Request> requests;
    llvm::append_range(requests, llvm::make_pointee_range(witnesses_));
    for (const Answer &answer : pool_.askAll(requests))
      for (Finding &finding : report.findings) {
        const auto same = llvm::find_if(answer.report.findings, [&](const Finding &other) {
          return other.key() == finding.key();
        });
        const bool isFound = same != answer.report.findings.end();
        if (!isAllowed(finding) ||
            (!isFound && finding.where.file != answer.report.files.front().path))
          continue;
        keepAgreed(finding.fixes, isFound ? same->fixes : std::vector<Fix>());
        if (!isAllowed(finding))
          disputed_[finding.where.file] =
              answer.interrupted
                  ? interruption(answer.report.files.front())
                  : "another command in the compile database that reads it does not agree";
      }
  }

  static std::string interruption(const FileRecord &source) {
    return text("the worker that checked them on {0} did not finish: {1}", nameSome(source.path),
                source.reason);
  }

  bool isEditable(const std::string &file) {
    if (!fixed_.before.contains(file)) {
      fixed_.before[file] = contentsOf(file, {});
      if (changedSince(file, start_))
        fixed_.stale.insert(file);
      if (std::string objection = roots_.objectionTo(file); !objection.empty())
        fixed_.withheld[file] = std::move(objection);
    }
    return !fixed_.stale.contains(file) && !fixed_.withheld.contains(file);
  }

  /// Returns false if there was nothing to apply.
  bool applyOnce() {
    std::vector<Edit> edits;
    unsigned count = 0;
    for (const Finding &finding : fixed_.left.findings) {
      const size_t known = edits.size();
      if (isAllowed(finding) &&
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
    if (noteInterruptions(files))
      return true;
    if (isWorse(tally_, pool_.tally())) {
      // The headers are the first suspects.
      const bool inHeaders = llvm::any_of(files, isHeader);
      for (const std::string &file : files)
        if (!inHeaders || isHeader(file))
          fixed_.withheld[file] = "they did harm together or in a file that includes it";
      return true;
    }
    tally_ = pool_.tally();
    fixed_.after = std::move(edited);
    fixed_.left = std::move(report);
    fixed_.applied += count;
    return true;
  }

  /// A worker that died or ran out of time says nothing of the fixes, so they are not blamed. The
  /// source counts as failed.
  bool noteInterruptions(const std::set<std::string> &edited) {
    const size_t known = fixed_.withheld.size();
    for (const auto &[key, count] : pool_.tally()) {
      const auto old = tally_.find(key);
      if (!count.interrupted || (old != tally_.end() && old->second.interrupted))
        continue;
      for (const std::string &file : edited)
        if (file == count.source.path || isHeader(file))
          fixed_.withheld[file] = interruption(count.source);
      interrupted_.push_back(count.source);
    }
    return fixed_.withheld.size() > known;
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
  const ProjectRoots &roots_;
  Pool &pool_;
  Filter &filter_;
  Safety allowed_;
  Clock::time_point start_ = Clock::now();
  Fixed fixed_;
  Pool::Tally tally_;
  /// As Fixed::withheld, for files whose other fixes may go on.
  std::map<std::string, std::string> disputed_;
  std::vector<FileRecord> interrupted_;
  /// The files that have had a fix, and the other commands that read them.
  std::set<std::string> touched_;
  std::set<const Request *> witnesses_;
  Includers includers_;
  /// Of the fixes of this pass.
  std::vector<Edit> extents_;
};

} // namespace

Fixed fixAll(const Plan &plan, const ProjectRoots &roots, Pool &pool, Filter &filter,
             Safety allowed) {
  return Fixer(plan, roots, pool, filter, allowed).run();
}

} // namespace lanelint
