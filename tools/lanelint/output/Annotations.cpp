#include "tools/lanelint/output/Annotations.h"

#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// The runner decodes just these, and a line end would start a command of the text's choosing.
std::string escaped(StringRef words, StringRef special = "%\r\n") {
  std::string safe;
  for (const char c : jsonText(words).getAsString().value_or("").str())
    if (special.contains(c))
      safe += "%" + llvm::toHex(StringRef(&c, 1));
    else
      safe += llvm::isASCII(c) && !llvm::isPrint(c) ? ' ' : c;
  return safe;
}

std::string property(StringRef words) { return escaped(words, "%\r\n:,"); }

} // namespace

std::string withoutCommands(StringRef words) {
  std::string safe;
  // The runner trims Unicode's blanks too.
  bool atStart = true;
  for (size_t index = 0; index < words.size(); ++index) {
    const StringRef rest = words.substr(index);
    if (atStart && rest.starts_with("::"))
      safe += "| ";
    safe += rest.front();
    if (rest.starts_with("##[") || rest.starts_with("##vso["))
      safe += ' ';
    atStart = rest.front() == '\n' || rest.front() == '\r' ||
              (atStart && (rest.front() == ' ' || !llvm::isPrint(rest.front())));
  }
  return safe;
}

void printAnnotations(llvm::raw_ostream &out, const Report &report) {
  for (const FileRecord &file : report.files)
    if (file.status != FileStatus::Analyzed)
      out << text("::{0} file={1},title=lanelint::{2}: {3}\n",
                  file.status == FileStatus::Failed ? "error" : "warning", property(file.path),
                  statusName(file.status), escaped(file.reason));
  for (const Finding &finding : report.findings) {
    std::vector<std::string> lines{finding.message};
    llvm::append_range(lines, finding.notes());
    if (!finding.related.empty())
      lines.push_back("the same cause at " +
                      listed(llvm::map_to_vector(finding.related, std::mem_fn(&Location::brief))));
    for (const std::string &assumption : finding.assumptions)
      lines.push_back("assumed: " + assumption);
    for (const Fix &fix : finding.fixes)
      lines.push_back(text("fix ({0}): {1}", safetyName(fix.safety), fix.summary()));
    const Location &where = finding.where;
    out << text("::{0} file={1},line={2},col={3},endColumn={4},title={5}::{6}\n",
                finding.level == Level::Note ? "notice" : levelName(finding.level),
                property(where.file), where.line, where.column, where.column + finding.length,
                property(finding.rule.name()), escaped(llvm::join(lines, "\n")));
  }
}

} // namespace lanelint
