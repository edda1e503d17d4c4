#include "tools/lanelint/run/Regressions.h"

#include "core/Baseline.h"
#include "core/Text.h"
#include "tools/lanelint/inputs/Plan.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {
namespace {

/// What a new source is compared with: its headers, with nothing that instantiates their templates.
std::string directivesOf(llvm::StringRef source) {
  std::string kept;
  bool continues = false;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    const bool isDirective = continues || line.ltrim().starts_with('#');
    kept += isDirective && !line.contains("pragma") ? line.str() + "\n" : "\n";
    continues = isDirective && line.rtrim().ends_with('\\');
  }
  return kept;
}

class OldTexts {
public:
  explicit OldTexts(const ChangedLines &changed) : changed_(changed) {}

  /// Empty if the source reads nothing that has changed.
  Buffers of(const Pool::Asked &source) {
    Buffers old;
    for (const std::string &file : source.sources)
      if (changed_.isEdited(file))
        add(file, old);
    const std::string &main = source.request.command.file;
    if (changed_.isEdited(main) && !old.contains(main))
      old[main] = directivesOf(contentsOf(main, {}));
    if (!old.empty())
      for (const std::string &file : changed_.removed())
        add(file, old);
    return old;
  }

private:
  void add(const std::string &file, Buffers &old) {
    if (!texts_.contains(file))
      texts_[file] = changed_.textBefore(file);
    if (const std::optional<std::string> &text = texts_.at(file))
      old[file] = *text;
  }

  const ChangedLines &changed_;
  std::map<std::string, std::optional<std::string>> texts_;
};

} // namespace

std::set<Location> findRegressions(llvm::ArrayRef<Pool::Asked> asked, const ChangedLines &changed,
                                   Pool &pool, std::vector<std::string> &notices) {
  OldTexts texts(changed);
  std::vector<Request> requests;
  for (const Pool::Asked &source : asked) {
    Buffers old = source.hasFindings ? texts.of(source) : Buffers();
    if (old.empty())
      continue;
    Request now = source.request;
    // GCC cannot be shown a header's old text, and both sides must be judged alike.
    now.withoutGcc = true;
    now.settings.fixes = false;
    now.settings.notes = true;
    requests.insert(requests.end(), 2, now);
    requests.back().buffers = std::move(old);
  }

  std::vector<Answer> answers = pool.askAll(requests);
  std::set<Location> places;
  std::vector<std::string> uncompared;
  for (size_t index = 0; index < answers.size(); index += 2) {
    std::vector<Finding> &now = answers[index].report.findings;
    const Report &before = answers[index + 1].report;
    if (before.files.front().status == FileStatus::Failed) {
      uncompared.push_back(before.files.front().path);
      continue;
    }
    Baseline known;
    for (const Finding &finding : before.findings)
      known.add(finding);
    known.takeKnown(now);
    for (const Finding &finding : now)
      places.insert(finding.where);
  }
  if (!uncompared.empty())
    notices.push_back(text("the old text does not compile with today's flags, so only findings on "
                           "changed lines are shown for {0}",
                           nameSome(uncompared)));
  return places;
}

} // namespace lanelint
