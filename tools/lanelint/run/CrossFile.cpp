#include "tools/lanelint/run/CrossFile.h"

#include "core/Files.h"
#include "core/NotAnalyzed.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace lanelint {
namespace {

std::vector<Request> relatedShards(const Plan &plan, llvm::ArrayRef<Answer> own) {
  std::set<std::string> names;
  for (const Answer &answer : own)
    for (const KernelLink &link : answer.links)
      names.insert(link.name);
  std::vector<Request> related;
  for (const Request &request : plan.otherShards) {
    const std::string contents = contentsOf(request.command.file, {});
    if (llvm::any_of(names, [&](const std::string &name) {
          return llvm::StringRef(contents).contains(name);
        }))
      related.push_back(request);
  }
  return related;
}

/// A folder may hold many programs, so of several files with the kernel only the nearest count.
llvm::SmallVector<size_t> nearestOf(llvm::ArrayRef<size_t> definers, llvm::StringRef launcher,
                                    llvm::ArrayRef<Answer> answers) {
  const auto sharedDepth = [&](size_t index) {
    const llvm::StringRef file = answers[index].report.files.front().path;
    return std::count(file.begin(), std::ranges::mismatch(file, launcher).in1, '/');
  };
  std::ptrdiff_t deepest = 0;
  for (const size_t index : definers)
    deepest = std::max(deepest, sharedDepth(index));
  return llvm::filter_to_vector(definers,
                                [&](size_t index) { return sharedDepth(index) == deepest; });
}

void markJudged(const std::set<Location> &launches, Report &report) {
  std::erase_if(report.findings, [&](const Finding &finding) {
    return isNotAnalyzed(finding) && launches.contains(finding.where);
  });
  for (SiteRecord &record : report.launches)
    if (launches.contains(record.where))
      record = {record.where, record.function, /*analyzed=*/true};
  settleStatus(report);
}

} // namespace

std::vector<Answer> analyzeSources(const Plan &plan, Pool &pool) {
  std::vector<Answer> answers = pool.askAll(plan.sources);
  llvm::append_range(answers, pool.askAll(relatedShards(plan, answers)));
  std::map<std::string, std::vector<size_t>> definers;
  for (const auto [index, answer] : llvm::enumerate(answers))
    for (const KernelLink &link : answer.links)
      if (link.launch.empty())
        definers[link.symbol].push_back(index);

  std::map<size_t, std::vector<KernelLink>> given;
  std::set<Location> judged;
  std::set<Location> unmatched;
  for (const Answer &answer : answers)
    for (const KernelLink &link : answer.links) {
      if (link.launch.empty())
        continue;
      (definers[link.symbol].empty() ? unmatched : judged).insert(link.where);
      for (const size_t index : nearestOf(definers[link.symbol], link.where.file, answers))
        if (index < plan.sources.size())
          given[index].push_back(link);
    }
  std::erase_if(judged, [&](const Location &where) { return unmatched.contains(where); });

  std::vector<Request> again;
  for (auto &[index, links] : given) {
    llvm::sort(links, [](const KernelLink &a, const KernelLink &b) {
      return std::tie(a.where, a.launch) < std::tie(b.where, b.launch);
    });
    again.emplace_back(plan.sources[index]).launchesElsewhere = std::move(links);
  }
  for (auto &&[index, answer] : llvm::zip(llvm::make_first_range(given), pool.askAll(again)))
    answers[index] = std::move(answer);
  answers.resize(plan.sources.size());
  for (Answer &answer : answers)
    if (!judged.empty() && answer.report.files.front().status == FileStatus::Partial)
      markJudged(judged, answer.report);
  return answers;
}

} // namespace lanelint
