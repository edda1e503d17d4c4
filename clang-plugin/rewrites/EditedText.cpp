#include "clang-plugin/rewrites/EditedText.h"

namespace lanelint {

EditedText::EditedText(const Buffers &original, std::vector<Edit> edits)
    : edits_(std::move(edits)), buffers_(original) {
  for (const Edit &edit : edits_)
    if (!lines_.contains(edit.file)) {
      const std::string &before = unedited_[edit.file] = contentsOf(edit.file, original);
      const std::string &after = buffers_[edit.file] = applyEdits(before, edit.file, edits_);
      lines_.try_emplace(edit.file, Lines(before), Lines(after));
    }
  std::map<std::string, std::int64_t> growth;
  for (const Edit &edit : edits_) {
    starts_[edit.file][edit.offset + growth[edit.file]] = &edit;
    growth[edit.file] += static_cast<std::int64_t>(edit.text.size()) - edit.length;
  }
}

Location EditedText::forward(const Location &where, bool isEnd) const {
  const auto lines = lines_.find(where.file);
  if (lines == lines_.end())
    return where;
  const auto &[before, after] = lines->second;
  unsigned offset = before.startOf(where.line) + where.column - 1;
  std::int64_t growth = 0;
  for (const Edit &edit : edits_) {
    if (edit.file != where.file || edit.offset > offset + (isEnd ? 1 : 0))
      continue;
    if (!isEnd && offset < edit.offset + std::max(edit.length, 1U)) {
      offset = edit.offset;
      break;
    }
    offset = std::max(offset + 1, edit.offset + edit.length) - 1;
    growth += static_cast<std::int64_t>(edit.text.size()) - edit.length;
  }
  offset = std::max<std::int64_t>(0, offset + growth);
  return {where.file, after.lineOf(offset), after.columnOf(offset)};
}

SourceSpan EditedText::forward(const SourceSpan &span) const {
  return {forward(span.begin, false), forward(span.end, true)};
}

Location EditedText::backward(const Location &where) const {
  const auto lines = lines_.find(where.file);
  if (lines == lines_.end())
    return where;
  const auto &[before, after] = lines->second;
  unsigned offset = after.startOf(where.line) + where.column - 1;
  const std::map<unsigned, const Edit *> &starts = starts_.at(where.file);
  if (const auto next = starts.upper_bound(offset); next != starts.begin()) {
    const auto [start, edit] = *std::prev(next);
    const unsigned end = start + edit->text.size();
    offset = offset < end ? edit->offset : edit->offset + edit->length + (offset - end);
  }
  return {where.file, before.lineOf(offset), before.columnOf(offset)};
}

} // namespace lanelint
