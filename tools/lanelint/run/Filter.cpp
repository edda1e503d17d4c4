#include "tools/lanelint/run/Filter.h"

#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint/run/Regressions.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace lanelint {

llvm::Expected<Filter> Filter::from(const Options &options) {
  Filter filter;
  if (!options.baseline.empty())
    if (llvm::Error error =
            Baseline::load(canonicalPath(options.baseline)).moveInto(filter.baseline_))
      return error;
  filter.revision_ = options.changedSince;
  if (options.changedSince.empty())
    return filter;
  const bool named = !options.paths.empty() && options.command != Options::Command::Merge;
  const std::string first = canonicalPath(named ? options.paths.front() : ".");
  const llvm::StringRef folder =
      llvm::sys::fs::is_directory(first) ? first : llvm::sys::path::parent_path(first);
  if (llvm::Error error = ChangedLines::since(filter.revision_, folder).moveInto(filter.changed_))
    return error;
  return filter;
}

void Filter::apply(Report &report, const Pool *pool) {
  const auto tell = [&](size_t count, llvm::StringRef where) {
    if (count > 0)
      report.notices.push_back(
          text("not shown: {0} {1}", counted(static_cast<double>(count), "finding"), where));
  };
  if (baseline_)
    tell(baseline_->takeKnown(report.findings), "in the baseline");
  if (!changed_)
    return;
  if (!changed_->hasCommonAncestor())
    report.notices.push_back(
        text("the history holds no common ancestor of HEAD and {0}, as in a shallow clone, so what "
             "changed on {0} counts too; 'git fetch --unshallow' mends that",
             revision_));
  const std::string where = text("on lines that are unchanged since {0}", revision_);
  if (unchanged_) {
    tell(unchanged_->takeKnown(report.findings), where);
    return;
  }
  std::set<Location> regressions;
  if (pool &&
      !llvm::all_of(report.findings, [&](const Finding &f) { return changed_->touch(f); })) {
    Pool workers = pool->fresh();
    regressions = findRegressions(pool->history(), *changed_, workers, report.notices);
  }
  unchanged_.emplace();
  llvm::erase_if(report.findings, [&](const Finding &finding) {
    const bool old = !changed_->touch(finding) && !regressions.contains(finding.where);
    if (old)
      unchanged_->add(finding);
    return old;
  });
  tell(unchanged_->size(), where);
}

} // namespace lanelint
