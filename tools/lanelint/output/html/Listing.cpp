#include "tools/lanelint/output/html/Listing.h"

#include "core/Text.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/output/html/Markup.h"

namespace lanelint::html {
namespace {

/// Files are shown whole up to these numbers of lines, for one and for all of them. Beyond that,
/// only the surroundings of the annotated lines are.
constexpr unsigned kLongestWholeFile = 2000;
constexpr unsigned kMostWholeLines = 30000;
constexpr unsigned kContext = 4;
/// With more files than this, they start closed.
constexpr size_t kMostOpenFiles = 3;

struct Annotations {
  /// The one of the highest rank, which marks the line.
  const Finding *finding = nullptr;
  /// Markup.
  std::vector<std::string> tags;
};

struct AnnotatedFile {
  std::map<unsigned, Annotations> lines;
  unsigned findings = 0;
};

/// It leaves out a reason that the finding on its line gives.
std::string verdictOf(const LoopRecord &loop, const Finding *finding) {
  if (loop.vectorized)
    return loop.width == 0 ? "vectorized" : text("vectorized, {0} wide", loop.width);
  const std::string verdict = loop.analyzed ? "not vectorized" : "not analyzed";
  const bool said = loop.reason.empty() || (finding && finding->message == loop.reason.sentence());
  return said ? verdict : verdict + ": " + loop.reason.sentence();
}

std::map<std::string, AnnotatedFile> annotate(const Report &report, bool tables) {
  std::map<std::string, AnnotatedFile> files;
  const auto at = [&](const Location &where) -> Annotations & {
    return files[where.file].lines[where.line];
  };
  for (const auto [index, finding] : llvm::enumerate(report.findings)) {
    const auto tag = [&](const Location &where, llvm::StringRef label) {
      at(where).tags.push_back(text(R"(<a class="{0}" href="#f{1}"><b>{2}</b> {3}</a>)",
                                    levelName(finding.level), index + 1, label,
                                    escaped(finding.message)));
    };
    ++files[finding.where.file].findings;
    if (Annotations &line = at(finding.where); !line.finding)
      line.finding = &finding;
    tag(finding.where, levelName(finding.level));
    for (const Location &where : finding.related)
      tag(where, "same cause as");
  }
  if (!tables)
    return files;
  const auto tag = [&](const Location &where, bool good, llvm::StringRef words) {
    std::string markup =
        text(R"(<span{0}>{1}</span>)", good ? R"( class="good")" : "", escaped(words));
    if (!llvm::is_contained(at(where).tags, markup))
      at(where).tags.push_back(std::move(markup));
  };
  for (const LoopRecord &loop : report.loops)
    tag(loop.where, loop.vectorized, verdictOf(loop, at(loop.where).finding));
  for (const KernelRecord &kernel : report.kernels)
    tag(kernel.where, false,
        kernel.block ? text("{0}: block of {1}", kernel.name, shapeName(*kernel.block))
                     : text("{0} was not analyzed: {1}", kernel.name, kernel.reason.sentence()));
  for (const AccessRecord &access : report.accesses)
    tag(access.where, access.figures && access.figures->ratio() <= 1,
        text("{0} {1}: {2}", opName(access.op), access.expression, costOf(access)));
  return files;
}

void printLine(llvm::raw_ostream &out, const Source &source, unsigned line,
               const AnnotatedFile &file) {
  const auto found = file.lines.find(line);
  if (found == file.lines.end()) {
    out << codeRow(line, codeOf(source.lines[line]));
    return;
  }
  const auto &[finding, tags] = found->second;
  out << codeRow(line, finding ? source.marked(*finding) : codeOf(source.lines[line]),
                 text(R"(id="{0}"{1})", source.idOf(line),
                      finding ? text(R"( class="hit {0}")", levelName(finding->level)) : ""))
      << R"(<p class="tags">)" << llvm::join(tags, "") << "</p>";
}

/// With `reach` lines before and after each annotated one.
void printLines(llvm::raw_ostream &out, const Source &source, const AnnotatedFile &file,
                unsigned reach) {
  out << R"(<div class="code">)";
  unsigned next = 1;
  for (const unsigned annotated : llvm::make_first_range(file.lines)) {
    if (!source.has(annotated))
      continue;
    if (annotated > next + reach) {
      out << kGapRow;
      next = annotated - reach;
    }
    for (; next <= annotated + reach && source.has(next); ++next)
      printLine(out, source, next, file);
  }
  out << (source.has(next) ? kGapRow.str() : "") << "</div>";
}

} // namespace

void printListings(llvm::raw_ostream &out, const Report &report, bool tables, Sources &sources) {
  const std::map<std::string, AnnotatedFile> files = annotate(report, tables);
  if (files.empty())
    out << R"(<p class="empty">No line has anything to show.</p>)";
  unsigned linesLeft = kMostWholeLines;
  for (const auto &[name, file] : files) {
    const Source &source = sources[name];
    const bool whole = source.lines.count() <= std::min(linesLeft, kLongestWholeFile);
    linesLeft -= whole ? source.lines.count() : 0;
    out << text(
        R"(<details class="card listing"{0}><summary><b>{1}</b> <small>{2}{3}</small></summary>)",
        files.size() <= kMostOpenFiles ? " open" : "", escaped(name),
        counted(file.findings, "finding"), whole ? "" : ", in excerpts");
    if (source.problem.empty())
      printLines(out, source, file, whole ? kLongestWholeFile : kContext);
    else
      out << text(R"(<p class="empty">The file {0}, so it is not shown.</p>)", source.problem);
    out << "</details>\n";
  }
}

} // namespace lanelint::html
