#include "tools/lanelint/output/html/Sources.h"

#include "clang-plugin/compile/flags/Command.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"
#include "tools/lanelint/output/html/Markup.h"

#include <llvm/Support/FileSystem.h>

namespace lanelint::html {

using llvm::StringRef;

namespace {

/// A finding quotes the start of its line, and JSON has replaced what was not UTF-8 in it.
bool stillHolds(const Lines &lines, const Finding &finding) {
  return finding.source.empty() ||
         jsonText(quoteOfLine(lines[finding.where.line])) == jsonText(finding.source);
}

/// Returns the problem, if there is one.
StringRef load(Source &source, const std::string &file, llvm::ArrayRef<const Finding *> findings) {
  constexpr std::uint64_t kLargestFile = 64 << 20;
  // The page gets passed on, so a merged report must not draw just any file into it.
  if (!sourceLanguage(file) && !isHeader(file) &&
      llvm::all_of(findings, [](const Finding *finding) { return finding->source.empty(); }))
    return "is not named like a source file";
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(file, status) || !llvm::sys::fs::is_regular_file(status))
    return "was not found";
  if (status.getSize() > kLargestFile)
    return "is too large";
  auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer)
    return "cannot be read";
  const StringRef contents = withoutBom((*buffer)->getBuffer());
  Lines lines(contents);
  if (!llvm::all_of(findings, [&](const Finding *finding) { return stillHolds(lines, *finding); }))
    return "has changed since it was analyzed";
  source.skipped = (*buffer)->getBufferSize() - contents.size();
  source.lines = std::move(lines);
  source.buffer = std::move(*buffer);
  return "";
}

} // namespace

std::string Source::marked(const Finding &finding) const {
  const size_t first = 1 + (finding.where.line == 1 ? skipped : 0);
  const size_t start = std::max<size_t>(finding.where.column, first) - first;
  return codeOf(lines[finding.where.line], start, start + finding.length);
}

std::string Source::idOf(unsigned line) const { return text("s{0}-{1}", number, line); }

Sources::Sources(const Report &report) {
  for (const Finding &finding : report.findings)
    findings_[finding.where.file].push_back(&finding);
}

const Source &Sources::operator[](const std::string &file) {
  const auto [entry, isNew] = sources_.try_emplace(file);
  Source &source = entry->second;
  if (isNew) {
    source.number = sources_.size();
    source.problem = load(source, file, findings_[file]);
  }
  return source;
}

std::string Sources::link(const Location &where, StringRef label) {
  const Source &source = (*this)[where.file];
  return source.has(where.line)
             ? text(R"(<a href="#{0}">{1}</a>)", source.idOf(where.line), escaped(label))
             : escaped(label);
}

} // namespace lanelint::html
