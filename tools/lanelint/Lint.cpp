#include "tools/lanelint/Lint.h"

#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint/Merge.h"
#include "tools/lanelint/output/Diff.h"
#include "tools/lanelint/output/Output.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/run/LoopTimes.h"
#include "tools/lanelint/run/Save.h"

#include <llvm/Support/Path.h>

namespace lanelint {
namespace {

/// The baseline that is to be brought up to date; an empty one if there is no such file yet.
llvm::Expected<Baseline> baselineToUpdate(const Options &options) {
  const std::string file = canonicalPath(options.baselineToWrite);
  std::uint64_t size = 0;
  if (options.baselineToWrite.empty())
    return Baseline();
  if (!llvm::sys::fs::is_directory(llvm::sys::path::parent_path(file)))
    return failure("cannot write '{0}': its folder does not exist", options.baselineToWrite);
  return !llvm::sys::fs::exists(file) || (!llvm::sys::fs::file_size(file, size) && size == 0)
             ? Baseline()
             : Baseline::load(file);
}

llvm::Error accept(Report &report, Baseline &baseline, const Options &options) {
  baseline.update(report);
  const std::string file = canonicalPath(options.baselineToWrite);
  if (llvm::Error error = writeFile(file, baseline.print(file)))
    return failure("cannot write '{0}': {1}", options.baselineToWrite, toString(std::move(error)));
  report.notices.push_back(text("{0} now holds {1}", options.baselineToWrite,
                                counted(static_cast<double>(baseline.size()), "finding")));
  return llvm::Error::success();
}

std::vector<std::string> summaryOf(const Fixed &fixed, const Options &options) {
  std::vector<std::string> names;
  for (const std::string &file : llvm::make_first_range(fixed.after))
    names.push_back(nameSome(file));
  std::vector<std::string> lines{
      text("{0} {1} {2} in {3}{4}{5}", options.diff ? "would apply" : "applied", fixed.applied,
           fixed.applied == 1 ? "fix" : "fixes", counted(static_cast<double>(names.size()), "file"),
           names.empty() ? "" : ": ", listed(names))};
  for (const auto &[file, reason] : fixed.withheld)
    lines.push_back(text("fixes to {0} were withheld, because {1}", nameSome(file), reason));
  return lines;
}

/// Analyzes the files, and fixes them if asked to.
llvm::Expected<Fixed> analyzeAll(Options &options, const std::string &program, Filter &filter) {
  auto plan = makePlan(options);
  if (!plan)
    return plan.takeError();
  if (options.shard)
    keepShard(*plan, *options.shard);
  if (llvm::any_of(llvm::make_second_range(plan->databases), [&](const Database &database) {
        return llvm::sys::fs::equivalent(database.path, options.output);
      }))
    return outputIsInput(options);
  Pool pool(program, options);
  if (!options.fix && !options.diff) {
    Fixed untouched{.left = carryOut(*plan, pool)};
    filter.apply(untouched.left, &pool);
    if (pool.hasReadOutput())
      return outputIsInput(options);
    return untouched;
  }
  Fixed fixed = fixAll(*plan, ProjectRoots(options, *plan), pool, filter,
                       options.unsafeFixes ? Safety::Unsafe : Safety::Safe);
  if (pool.hasReadOutput())
    return outputIsInput(options);
  if (llvm::Error error = options.diff ? llvm::Error::success() : save(fixed))
    return error;
  llvm::append_range((options.diff ? fixed.found : fixed.left).notices, summaryOf(fixed, options));
  return fixed;
}

} // namespace

llvm::Expected<ExitStatus> lint(Options options, const std::string &program) {
  auto filter = Filter::from(options);
  auto accepted = baselineToUpdate(options);
  if (!filter || !accepted)
    return joinErrors(filter.takeError(), accepted.takeError());
  Fixed fixed;
  bool tables = options.command == Options::Command::Report;
  if (options.command == Options::Command::Merge) {
    auto merged = mergeReports(options.paths);
    if (!merged)
      return merged.takeError();
    fixed.left = std::move(merged->report);
    tables = merged->tables;
    filter->apply(fixed.left);
  } else if (llvm::Error error = analyzeAll(options, program, *filter).moveInto(fixed)) {
    return error;
  }

  Report &report = options.diff ? fixed.found : fixed.left;
  const bool accepting = !options.baselineToWrite.empty();
  if (llvm::Error error = accepting ? accept(report, *accepted, options) : llvm::Error::success())
    return error;
  if (options.kernelTimes)
    options.kernelTimes->addShares(report.findings);
  if (options.hotspots)
    addLoopTimes(report, *options.hotspots);
  else if (!options.profile.empty() && !report.findings.empty() &&
           llvm::none_of(report.findings, [](const Finding &f) { return f.heat || f.runShare; }))
    report.notices.emplace_back(
        options.kernelTimes ? "the profile has the kernel of no finding"
                            : "the profile knows the code of no finding; it must come from a "
                              "Clang build of these sources, and has no counts for kernels");
  rank(report, options);
  const std::string here = canonicalPath(".");
  const std::string root = options.diff ? here : rootOfPaths(options);
  report.renameFiles([&](llvm::StringRef file) { return relativeTo(file, root); });
  if (llvm::Error error = writeOutput(options, [&](llvm::raw_ostream &out) {
        if (options.diff)
          for (const auto &[file, contents] : fixed.after)
            out << unifiedDiff(relativeTo(file, here), fixed.before.at(file), contents);
        else if (!accepting || options.format != Options::Format::Text)
          printReport(out, report, options, tables);
      }))
    return error;
  chooseColor(llvm::errs(), options, llvm::errs().has_colors());
  printWithoutCommands(llvm::errs(), [&](llvm::raw_ostream &out) { printSummary(out, report); });
  if (llvm::any_of(report.files,
                   [](const FileRecord &file) { return file.status == FileStatus::Failed; }))
    return Trouble;
  const bool found =
      llvm::any_of(report.findings, [](const Finding &f) { return f.level != Level::Note; });
  return found && !accepting ? Found : Clean;
}

} // namespace lanelint
