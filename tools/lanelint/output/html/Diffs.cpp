#include "tools/lanelint/output/html/Diffs.h"

#include "core/Text.h"
#include "tools/lanelint/output/Diff.h"
#include "tools/lanelint/output/html/Markup.h"

namespace lanelint::html {

using llvm::ArrayRef;
using llvm::StringRef;

namespace {

/// Comparing more would take too much memory.
constexpr size_t kMostChangedLines = 2000;

std::vector<StringRef> linesOf(StringRef contents) {
  std::vector<StringRef> lines;
  while (!contents.empty())
    lines.push_back(takeLine(contents));
  return lines;
}

std::string codeBlock(StringRef code) {
  std::string rows;
  for (const StringRef line : linesOf(code))
    rows += codeRow(0, codeOf(line));
  return rows.empty() ? "" : text(R"(<div class="code">{0}</div>)", rows);
}

/// The line, with what sets it apart from its other version marked.
std::string contrasted(StringRef line, StringRef other) {
  const size_t start = std::ranges::mismatch(line, other).in1 - line.begin();
  size_t same = 0;
  while (start + same < std::min(line.size(), other.size()) &&
         line[line.size() - 1 - same] == other[other.size() - 1 - same])
    ++same;
  return codeOf(line, start, line.size() - same);
}

/// `skipped` lines of the file precede the texts that were compared.
std::string rowsOf(const Hunk &hunk, size_t skipped) {
  std::string markup;
  size_t oldNumber = skipped + hunk.oldSkipped;
  size_t newNumber = skipped + hunk.newSkipped;
  for (ArrayRef<DiffRow> rest = hunk.rows; !rest.empty();) {
    const auto take = [&](char mark) {
      const auto run = rest.take_while([&](const DiffRow &row) { return row.mark == mark; });
      rest = rest.drop_front(run.size());
      return run;
    };
    for (const DiffRow &row : take(' ')) {
      ++oldNumber;
      markup += codeRow(++newNumber, codeOf(row.line));
    }
    const ArrayRef<DiffRow> removed = take('-');
    const ArrayRef<DiffRow> added = take('+');
    const auto show = [&](ArrayRef<DiffRow> rows, ArrayRef<DiffRow> others, StringRef element,
                          size_t &number) {
      for (const auto [index, row] : llvm::enumerate(rows))
        markup += text(R"(<{0} data-n="{1}">{2}</{0}>)", element, ++number,
                       rows.size() == others.size() ? contrasted(row.line, others[index].line)
                                                    : codeOf(row.line));
    };
    show(removed, added, "del", oldNumber);
    show(added, removed, "ins", newNumber);
  }
  return markup;
}

/// Why the edits of one file cannot be shown as a diff; empty if they can.
std::string obstacle(const Source &source, ArrayRef<Edit> edits) {
  if (!source.problem.empty())
    return "the file " + source.problem;
  std::uint64_t reached = source.skipped;
  size_t changed = 0;
  for (const Edit &edit : edits) {
    const std::uint64_t end = std::uint64_t{edit.offset} + edit.length;
    if (edit.offset < reached || end > source.buffer->getBufferSize())
      return "the edits do not fit the file";
    reached = end;
    changed += 1 + linesOf(edit.text).size() +
               linesOf(source.buffer->getBuffer().slice(edit.offset, end)).size();
  }
  return changed > kMostChangedLines ? "the change is too long" : "";
}

/// Compares only the lines near the edits, since a long file may have thousands of fixes.
std::string diffOf(const Source &source, std::vector<Edit> edits) {
  const Lines &lines = source.lines;
  const size_t firstEdited = lines.lineOf(edits.front().offset - source.skipped);
  const size_t lastEdited =
      lines.lineOf(edits.back().offset + edits.back().length - source.skipped);
  const size_t first = std::max(firstEdited, kDiffContext + 1) - kDiffContext;
  const unsigned start = source.skipped + lines.startOf(first);
  const StringRef before = source.buffer->getBuffer().slice(
      start, source.skipped + lines.startOf(lastEdited + kDiffContext + 1));
  for (Edit &edit : edits)
    edit.offset -= start;
  const std::string after = applyEdits(before, edits.front().file, edits);
  std::string rows;
  for (const Hunk &hunk : hunksOf(linesOf(before), linesOf(after)))
    rows += (rows.empty() ? "" : kGapRow.str()) + rowsOf(hunk, first - 1);
  return text(R"(<div class="code diff">{0}</div>)", rows);
}

} // namespace

std::string changesOf(const Fix &fix, const std::string &home, Sources &sources) {
  ArrayRef<Edit> edits = fix.edits.empty() ? fix.triedEdits : fix.edits;
  if (edits.empty())
    return codeBlock(fix.code);
  std::string markup;
  if (fix.edits.empty())
    markup = R"(<p class="aside">Not applied by --fix: this is the change that was tried.</p>)";
  while (!edits.empty()) {
    const std::string &file = edits.front().file;
    const auto own = edits.take_while([&](const Edit &edit) { return edit.file == file; });
    edits = edits.drop_front(own.size());
    if (file != home)
      markup += text(R"(<p class="aside">In {0}:</p>)", escaped(file));
    const std::string reason = obstacle(sources[file], own);
    if (reason.empty()) {
      markup += diffOf(sources[file], own);
      continue;
    }
    markup += text(R"(<p class="aside">Only the new text is shown, because {0}.</p>)", reason);
    for (const Edit &edit : own)
      markup += codeBlock(edit.text);
  }
  return markup;
}

} // namespace lanelint::html
