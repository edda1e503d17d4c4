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
  std::int64_t offset = after.startOf(where.line) + where.column - 1;
  for (const Edit &edit : edits_) {
    if (edit.file != where.file || std::cmp_less(offset, edit.offset))
      continue;
    const auto added = static_cast<std::int64_t>(edit.text.size());
    if (offset < edit.offset + added) {
      offset = edit.offset;
      break;
    }
    offset -= added - edit.length;
  }
  return {where.file, before.lineOf(offset), before.columnOf(offset)};
}

} // namespace lanelint
