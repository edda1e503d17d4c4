#include "tools/lanelint/output/TextOutput.h"

#include "core/Lines.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Unicode.h>

namespace lanelint {

using llvm::raw_ostream;
using llvm::StringRef;

namespace {

constexpr unsigned kTabStop = 8;
/// Of a longer line, only this much before and after the place is shown.
constexpr size_t kExcerptReach = 120;

void paint(raw_ostream &out, raw_ostream::Colors color, StringRef words) {
  out.changeColor(color, /*Bold=*/true) << words;
  out.resetColor();
}

raw_ostream::Colors colorOf(Level level) {
  if (level == Level::Note)
    return raw_ostream::CYAN;
  return level == Level::Warning ? raw_ostream::MAGENTA : raw_ostream::RED;
}

size_t widthOf(StringRef source) {
  const std::string shown = printable(source);
  const int width = llvm::sys::unicode::columnWidthUTF8(shown);
  return width >= 0 ? width : shown.size();
}

class Excerpts {
public:
  void print(raw_ostream &out, const Finding &finding) {
    const std::vector<std::string> &lines = linesOf(finding.where.file);
    if (finding.where.line == 0 || finding.where.line > lines.size())
      return;
    StringRef line = lines[finding.where.line - 1];
    if (finding.where.line == 1)
      line = withoutBom(line);
    const size_t dropped = lines[finding.where.line - 1].size() - line.size();
    size_t start = std::min<size_t>(
        std::max<size_t>(finding.where.column, dropped + 1) - dropped - 1, line.size());
    if (start > kExcerptReach)
      line = line.drop_front(std::exchange(start, kExcerptReach) - kExcerptReach);
    line = line.take_front(start + kExcerptReach);
    const size_t indent = widthOf(line.take_front(start));
    const size_t end = widthOf(line.take_front(start + finding.length));
    const std::string number = text("{0,5}", finding.where.line);
    out << number << " | " << printable(line) << "\n";
    out.indent(number.size()) << " | ";
    paint(out.indent(indent), raw_ostream::GREEN,
          "^" + std::string(std::max(end, indent + 1) - indent - 1, '~'));
    out << "\n";
  }

private:
  const std::vector<std::string> &linesOf(const std::string &file) {
    if (file != file_) {
      file_ = file;
      lines_.clear();
      const auto buffer = llvm::MemoryBuffer::getFile(file);
      for (StringRef rest = buffer ? (*buffer)->getBuffer() : ""; !rest.empty();)
        lines_.push_back(takeLine(rest).str());
    }
    return lines_;
  }

  std::string file_;
  std::vector<std::string> lines_;
};

void printNote(raw_ostream &out, StringRef label, StringRef words) {
  paint(out.indent(2), raw_ostream::CYAN, label);
  out << " " << printable(words) << "\n";
}

/// Shows the lines that the edits make, with the numbers that they will have.
void printFix(raw_ostream &out, const Fix &fix, const Location &finding) {
  paint(out.indent(2), raw_ostream::GREEN, text("fix ({0}):", safetyName(fix.safety)));
  out << " " << printable(fix.summary()) << "\n";
  for (StringRef rest = fix.code; !rest.empty();)
    out << "      | " << printable(takeLine(rest)) << "\n";
  for (llvm::ArrayRef<Edit> edits = fix.edits; !edits.empty();) {
    const std::string file = edits.front().file;
    const auto own = edits.take_while([&](const Edit &edit) { return edit.file == file; });
    edits = edits.drop_front(own.size());
    const auto buffer = llvm::MemoryBuffer::getFile(file);
    const std::string edited = applyEdits(buffer ? (*buffer)->getBuffer() : "", file, own);
    const Lines lines(edited);
    std::set<unsigned> changed;
    std::int64_t growth = 0;
    for (const Edit &edit : own) {
      const StringRef added = StringRef(edit.text).ltrim("\r\n");
      const std::int64_t start =
          edit.offset + growth + static_cast<std::int64_t>(edit.text.size() - added.size());
      const unsigned last = lines.lineOf(start + std::max<size_t>(1, added.rtrim().size()) - 1);
      for (unsigned line = lines.lineOf(start); line <= last; ++line)
        changed.insert(line);
      growth += static_cast<std::int64_t>(edit.text.size()) - edit.length;
    }
    if (file != finding.file)
      out << "    in " << printable(file) << ":\n";
    for (const unsigned line : changed)
      out << text("{0,5} | ", line) << printable(withoutBom(lines[line]).rtrim("\r\n")) << "\n";
  }
}

/// The commonest first.
void printRuleCounts(raw_ostream &out, const Report &report) {
  struct Count {
    unsigned findings = 0;
    unsigned fixable = 0;
  };
  std::map<std::string, Count> byRule;
  for (const Finding &finding : report.findings) {
    ++byRule[finding.rule.name()].findings;
    if (!finding.fixes.empty() && finding.fixes.front().safety != Safety::Manual)
      ++byRule[finding.rule.name()].fixable;
  }
  std::vector<std::pair<std::string, Count>> rows(byRule.begin(), byRule.end());
  llvm::stable_sort(
      rows, [](const auto &a, const auto &b) { return a.second.findings > b.second.findings; });
  for (const auto &[rule, count] : rows)
    out << text("{0,7}  {1}{2}\n", count.findings, rule,
                count.fixable == 0 ? "" : text(" ({0} with a fix)", count.fixable));
}

} // namespace

std::string printable(StringRef source) {
  std::string shown;
  for (const char c : jsonText(source).getAsString().value_or("").str()) {
    if (c == '\t')
      shown.append(kTabStop - shown.size() % kTabStop, ' ');
    else
      shown += llvm::isASCII(c) && !llvm::isPrint(c) ? '?' : c;
  }
  return shown;
}

std::string profileOf(const Finding &finding) {
  if (finding.runShare)
    return text("curing it would save about {0}% of the profile's time",
                rounded(100 * *finding.runShare));
  return finding.heat ? "it ran about " + counted(static_cast<double>(*finding.heat), "time") : "";
}

void printFindings(raw_ostream &out, const Report &report) {
  Excerpts excerpts;
  for (const Finding &finding : report.findings) {
    const Location &where = finding.where;
    paint(out, raw_ostream::SAVEDCOLOR,
          text("{0}:{1}:{2}: ", printable(where.file), where.line, where.column));
    paint(out, colorOf(finding.level), text("{0}: ", levelName(finding.level)));
    paint(out, raw_ostream::SAVEDCOLOR, printable(finding.message));
    out << " [" << finding.rule.name() << "]\n";
    excerpts.print(out, finding);
    for (const std::string &note : finding.notes())
      printNote(out, "note:", note);
    if (!finding.related.empty())
      printNote(out, "note:",
                "the same cause at " +
                    listed(llvm::map_to_vector(finding.related, std::mem_fn(&Location::brief))));
    if (!finding.assumptions.empty())
      printNote(out, "assumed:", llvm::join(finding.assumptions, "; "));
    if (const std::string profile = profileOf(finding); !profile.empty())
      printNote(out, "profile:", profile);
    for (const Fix &fix : finding.fixes)
      printFix(out, fix, where);
    out << "\n";
  }
}

std::string outcomeOf(const Report &report) {
  std::map<FileStatus, double> files;
  for (const FileRecord &file : report.files)
    ++files[file.status];
  std::vector<std::string> counts;
  for (const Level level : {Level::Error, Level::Warning, Level::Note})
    if (const auto count =
            llvm::count_if(report.findings, [&](const Finding &f) { return f.level == level; }))
      counts.push_back(counted(static_cast<double>(count), levelName(level)));
  const double analyzed = files[FileStatus::Analyzed] + files[FileStatus::Partial];
  std::string outcome = analyzed == 0
                            ? "no file was analyzed"
                            : text("{0} in {1}", counts.empty() ? "no findings" : listed(counts),
                                   counted(analyzed, "file"));
  if (files[FileStatus::Partial] > 0)
    outcome += text(", {0} of them analyzed in part", rounded(files[FileStatus::Partial]));
  if (files[FileStatus::Failed] > 0)
    outcome += text("; {0} failed", counted(files[FileStatus::Failed], "file"));
  return outcome;
}

void printSummary(raw_ostream &out, const Report &report) {
  const std::string here = canonicalPath(".");
  for (const FileRecord &file : report.files) {
    if (file.status == FileStatus::Analyzed)
      continue;
    out << printable(file.path) << ": ";
    paint(out, file.status == FileStatus::Failed ? raw_ostream::RED : raw_ostream::MAGENTA,
          text("{0}: ", statusName(file.status)));
    llvm::ListSeparator separator("\n  ");
    for (const StringRef line : llvm::split(file.reason, '\n'))
      out << separator << printable(relativeTo(line, here));
    out << "\n";
  }
  for (const std::string &notice : report.notices)
    out << "lanelint: " << printable(notice) << "\n";

  if (report.findings.size() > 1)
    printRuleCounts(out, report);
  out << "lanelint: " << outcomeOf(report) << "\n";
}

} // namespace lanelint
