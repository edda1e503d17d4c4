#include "tools/lanelint/Regressions.h"

#include "core/Baseline.h"

namespace lanelint {

std::set<Location> findRegressions(llvm::ArrayRef<Pool::Asked> asked, const ChangedLines &changed,
                                   Pool &pool) {
  std::map<std::string, std::optional<std::string>> texts;
  std::vector<Request> requests;
  for (const Pool::Asked &source : asked) {
    Request now = source.request;
    // GCC cannot be shown a header's old text, and both sides must be judged alike.
    now.withoutGcc = true;
    now.settings.fixes = false;
    now.settings.notes = true;
    Request before = now;
    for (const std::string &file : source.sources) {
      if (!source.hasFindings || !changed.isEdited(file))
        continue;
      if (!texts.contains(file))
        texts[file] = changed.textBefore(file);
      if (const std::optional<std::string> &text = texts.at(file))
        before.buffers[file] = *text;
    }
    if (!before.buffers.empty())
      requests.insert(requests.end(), {std::move(now), std::move(before)});
  }

  std::vector<Answer> answers = pool.askAll(requests);
  std::set<Location> places;
  for (size_t index = 0; index < answers.size(); index += 2) {
    std::vector<Finding> &now = answers[index].report.findings;
    const Report &before = answers[index + 1].report;
    // The old text may need a header that is gone, or other flags. It then tells nothing.
    if (before.files.front().status == FileStatus::Failed)
      continue;
    Baseline known;
    for (const Finding &finding : before.findings)
      known.add(finding);
    known.takeKnown(now);
    for (const Finding &finding : now)
      places.insert(finding.where);
  }
  return places;
}

} // namespace lanelint
