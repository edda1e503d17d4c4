#include "clang-plugin/rewrites/Sequence.h"

#include "core/Text.h"

namespace lanelint {
namespace {

/// Bytes of the text between the two rewrites, and the edits of either that lie in them.
struct Stretch {
  unsigned begin = 0;
  unsigned end = 0;
  /// How much longer the first edits made it.
  std::int64_t growth = 0;
  bool isForeign = false;
  std::vector<Edit> second;
};

std::optional<std::vector<Edit>> joined(llvm::ArrayRef<Edit> first, llvm::ArrayRef<Edit> second,
                                        const EditedText &between) {
  const std::string &file = first.front().file;
  if (llvm::any_of(llvm::concat<const Edit>(first, second),
                   [&](const Edit &edit) { return edit.file != file; }))
    return std::nullopt;
  std::vector<Stretch> parts;
  std::int64_t shift = 0;
  for (const Edit &edit : between.edits()) {
    if (edit.file != file)
      continue;
    const unsigned begin = edit.offset + shift;
    const auto length = static_cast<unsigned>(edit.text.size());
    parts.push_back({begin, begin + length, std::int64_t{length} - edit.length,
                     !llvm::is_contained(first, edit)});
    shift += parts.back().growth;
  }
  for (const Edit &edit : second)
    parts.push_back({.begin = edit.offset, .end = edit.offset + edit.length, .second = {edit}});
  llvm::stable_sort(parts, [](const Stretch &a, const Stretch &b) { return a.begin < b.begin; });

  const llvm::StringRef contents = between.buffers().at(file);
  std::vector<Edit> edits;
  shift = 0;
  for (auto next = parts.begin(); next != parts.end();) {
    Stretch whole = *next;
    for (++next; next != parts.end() && next->begin <= whole.end; ++next) {
      if (whole.isForeign || next->isForeign)
        return std::nullopt;
      whole.end = std::max(whole.end, next->end);
      whole.growth += next->growth;
      llvm::append_range(whole.second, next->second);
    }
    for (Edit &edit : whole.second)
      edit.offset -= whole.begin;
    if (!whole.isForeign)
      edits.push_back({file, static_cast<unsigned>(whole.begin - shift),
                       static_cast<unsigned>(whole.end - whole.begin - whole.growth),
                       applyEdits(contents.slice(whole.begin, whole.end), file, whole.second)});
    shift += whole.growth;
  }
  return edits;
}

std::vector<std::string> merged(std::vector<std::string> phrases,
                                llvm::ArrayRef<std::string> more) {
  for (const std::string &phrase : more)
    if (!llvm::is_contained(phrases, phrase))
      phrases.push_back(phrase);
  return phrases;
}

} // namespace

std::string Candidate::Step::title() const {
  return action + (changes.empty() ? "" : ", which " + listed(changes)) +
         (promises.empty() ? "" : ", provided that " + listed(promises));
}

std::optional<Candidate> inSequence(const Candidate &first, const Candidate &second,
                                    const EditedText &between,
                                    std::shared_ptr<const Report> found) {
  const SourceSpan made = between.forward(first.region);
  const Location &where = second.finding.first;
  const auto isInBulk = [&](const std::pair<unsigned, unsigned> &lines) {
    return where.line >= made.begin.line + lines.first &&
           where.line <= made.begin.line + lines.second;
  };
  std::vector<Edit> later;
  if (!second.step || !made.contains(where) || !mergeEdits(later, second.fix.edits) ||
      (!first.step->bulk.empty() && llvm::none_of(first.step->bulk, isInBulk)))
    return std::nullopt;
  std::optional<std::vector<Edit>> edits = joined(first.fix.edits, later, between);
  if (!edits)
    return std::nullopt;

  Candidate both = first;
  both.region = {std::min(first.region.begin, between.backward(second.region.begin)),
                 std::max(first.region.end, between.backward(second.region.end))};
  // Other fixes may shift the text, so places in it are kept as lines from the region's start.
  const EditedText last(between.buffers(), later);
  const SourceSpan own = last.forward(second.region);
  const unsigned start = last.forward(between.forward(both.region)).begin.line;
  const unsigned ahead = own.begin.line - start;
  both.confirm = [confirm = second.confirm, found = std::move(found), own,
                  start](const FixTrial &trial) {
    SourceSpan region = own;
    for (Location *edge : {&region.begin, &region.end})
      edge->line += trial.region.begin.line - start;
    return confirm({*found, trial.after, region, trial.origin});
  };
  both.step = {.action = text("{0}, then {1}", first.step->action, second.step->action),
               .changes = merged(first.step->changes, second.step->changes),
               .promises = merged(first.step->promises, second.step->promises),
               .prepares = second.step->prepares,
               .length = first.step->length + 1};
  for (const auto &[from, to] : second.step->bulk)
    both.step->bulk.emplace_back(from + ahead, to + ahead);
  both.fix = {both.step->title(), std::max(first.fix.safety, second.fix.safety), std::move(*edits)};
  return both;
}

} // namespace lanelint
