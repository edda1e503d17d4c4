#include "tools/lanelint/output/html/Page.h"

#include "core/Catalogue.h"
#include "core/Paths.h"
#include "core/Text.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/output/html/Findings.h"
#include "tools/lanelint/output/html/Listing.h"
#include "tools/lanelint/output/html/Markup.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

namespace lanelint::html {

using llvm::raw_ostream;
using llvm::StringRef;

namespace {

StringRef embedded(StringRef name) {
  return llvm::find_if(embeddedPageFiles(),
                       [&](const EmbeddedFile &file) { return file.name == name; })
      ->text;
}

std::string hashOf(StringRef contents) {
  return llvm::encodeBase64(llvm::SHA256::hash(llvm::arrayRefFromStringRef(contents)));
}

/// The policy admits the page's own style and script, and nothing else.
void printHead(raw_ostream &out, const Report &report) {
  out << "<!DOCTYPE html>\n"
      << R"(<html lang="en"><head><meta charset="utf-8">)"
      << text(
             R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; )"
             R"(style-src 'sha256-{0}'; script-src 'sha256-{1}'; base-uri 'none'; form-action 'none'">)",
             hashOf(embedded("page.css")), hashOf(embedded("page.js")))
      << R"(<meta name="viewport" content="width=device-width, initial-scale=1">)"
      << R"(<meta name="generator" content="lanelint )" LANELINT_VERSION R"(">)"
      << "<title>lanelint: " << outcomeOf(report) << "</title>\n<style>" << embedded("page.css")
      << "</style></head>\n";
}

void printNavigation(raw_ostream &out, llvm::ArrayRef<Table> tables, bool hasFindings) {
  out << R"(<header><b>lanelint</b><nav aria-label="Sections"><a href="#findings">Findings</a>)";
  for (const Table &table : tables)
    out << text(R"(<a href="#{0}">{1}</a>)", StringRef(table.title).lower(), table.title);
  out << R"(<a href="#source">Source</a>)" << (hasFindings ? R"(<a href="#rules">Rules</a>)" : "")
      << R"(</nav><button id="theme" type="button" hidden></button></header>)" << "\n";
}

bool isIncomplete(const FileRecord &file) { return file.status != FileStatus::Analyzed; }

/// The files that were not fully analyzed, and the notices.
void printCaveats(raw_ostream &out, const Report &report) {
  const std::string here = canonicalPath(".");
  if (llvm::any_of(report.files, isIncomplete)) {
    out << R"(<section id="incomplete" class="card error"><h2>Not fully analyzed</h2>)"
           R"(<p>These files may have findings that are missing here.</p><ul tabindex="0">)";
    for (const FileStatus status : {FileStatus::Failed, FileStatus::Partial})
      for (const FileRecord &file : report.files) {
        if (file.status != status)
          continue;
        out << text(R"(<li class="{0}"><b class="level">{1}</b> <b>{2}</b><pre>)",
                    status == FileStatus::Failed ? "error" : "warning", statusName(status),
                    escaped(file.path));
        for (const StringRef line : llvm::split(file.reason, '\n'))
          out << escaped(relativeTo(line, here)) << "\n";
        out << "</pre></li>";
      }
    out << "</ul></section>\n";
  }
  if (report.notices.empty())
    return;
  out << R"(<ul id="notices" class="card note" aria-label="Notices">)";
  for (const std::string &notice : report.notices)
    out << "<li>" << escaped(notice) << "</li>";
  out << "</ul>\n";
}

void printTable(raw_ostream &out, const Table &table, Sources &sources) {
  // A browser is slow to lay out a long table, so that waits until it is wanted.
  constexpr size_t kMostOpenRows = 300;
  out << text(
      R"(<section id="{0}"><h2>{1}</h2><details class="card"{2}><summary>{3}</summary>)"
      R"(<div class="scroll" tabindex="0" role="group" aria-label="{1}"><table><thead><tr>)",
      StringRef(table.title).lower(), table.title,
      table.rows.size() <= kMostOpenRows ? " open" : "",
      counted(static_cast<double>(table.rows.size()), "row"));
  for (const std::string &heading : table.headings)
    out << R"(<th scope="col">)" << heading << "</th>";
  out << "</tr></thead><tbody>";
  for (const Table::Row &row : table.rows) {
    out << "<tr><td>" << sources.link(row.where, text("{0}:{1}", row.where.file, row.where.line))
        << "</td>";
    for (const std::string &cell : row.cells)
      out << "<td>" << escaped(cell) << "</td>";
    out << "</tr>\n";
    if (!row.remark.empty())
      out << text(R"(<tr class="remark"><td></td><td colspan="{0}">{1}</td></tr>)",
                  row.cells.size(), escaped(row.remark));
  }
  out << "</tbody></table></div>";
  for (const auto [index, note] : llvm::enumerate(table.footnotes))
    out << text(R"(<p class="aside">[{0}] {1}</p>)", index + 1, escaped(note));
  out << "</details></section>\n";
}

/// Those that have a finding.
void printRules(raw_ostream &out, const Report &report) {
  out << R"(<section id="rules"><h2>Rules</h2>)";
  for (const RuleInfo &rule : allRules()) {
    if (llvm::none_of(report.findings, [&](const Finding &f) { return f.rule == rule.id(); }))
      continue;
    out << text(
        R"(<details id="{0}" class="card rule"><summary><b>{0}</b> <small>{1}</small></summary>)",
        rule.name, escaped(rule.summary));
    for (const StringRef paragraph : llvm::split(rule.explanation, "\n\n"))
      out << "<p>" << llvm::join(llvm::map_range(llvm::split(paragraph, '\n'), escaped), "\n")
          << "</p>";
    out << text("<p><code>lanelint explain {0}</code> gives examples and limits.</p></details>\n",
                rule.name);
  }
  out << "</section>\n";
}

} // namespace

void printPage(raw_ostream &out, const Report &report, PageOptions options) {
  const std::vector<Table> tables = options.tables ? tablesOf(report) : std::vector<Table>();
  Sources sources(report);
  printHead(out, report);
  out << "<body>";
  printNavigation(out, tables, !report.findings.empty());
  out << "<main><h1>" << outcomeOf(report) << "</h1>\n";
  printCaveats(out, report);
  out << R"(<section id="findings"><h2>Findings</h2>)";
  if (!report.findings.empty())
    printFindingList(out, report.findings, options.byPlace, sources);
  else if (report.files.empty() || llvm::any_of(report.files, isIncomplete))
    out << R"(<p class="empty">There are none to show, but the analysis is incomplete.</p>)";
  else
    out << R"(<p class="empty">There are none to show.</p>)";
  out << "</section>\n";
  for (const Table &table : tables)
    printTable(out, table, sources);
  out << R"(<section id="source"><h2>Source</h2>)";
  printListings(out, report, options.tables, sources);
  out << "</section>\n";
  if (!report.findings.empty())
    printRules(out, report);
  out << "</main><script>" << embedded("page.js") << "</script></body></html>\n";
}

} // namespace lanelint::html
