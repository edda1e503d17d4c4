#include "tools/lanelint/output/html/Findings.h"

#include "core/Text.h"
#include "tools/lanelint/output/TextOutput.h"
#include "tools/lanelint/output/html/Diffs.h"
#include "tools/lanelint/output/html/Markup.h"
#include "tools/lanelint/output/html/Pictures.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint::html {

using llvm::ArrayRef;
using llvm::raw_ostream;
using llvm::StringRef;

namespace {

constexpr size_t kOpenFindings = 3;

/// A filter by the attribute `data-NAME` of the findings.
class Choice {
public:
  explicit Choice(StringRef name) : name_(name) {}

  void add(const std::string &value, const std::string &label) {
    Option &option = options_[label];
    option.value = value;
    ++option.count;
  }
  void print(raw_ostream &out) const {
    out << text(
        R"(<select name="{0}" aria-label="Filter by {0}"><option value="">All {0}s</option>)",
        name_);
    for (const auto &[label, option] : options_)
      out << text(R"(<option value="{0}">{1} ({2})</option>)", escaped(option.value),
                  escaped(label), option.count);
    out << "</select>";
  }

private:
  struct Option {
    std::string value;
    unsigned count = 0;
  };
  StringRef name_;
  std::map<std::string, Option> options_;
};

/// They stay hidden unless the script runs.
void printControls(raw_ostream &out, ArrayRef<Finding> findings, bool byPlace, Sources &sources) {
  Choice levels("level");
  Choice rules("rule");
  Choice files("file");
  for (const Finding &finding : findings) {
    levels.add(levelName(finding.level).str(), levelName(finding.level).str());
    rules.add(finding.rule.name(), finding.rule.name());
    files.add(std::to_string(sources[finding.where.file].number), finding.where.file);
  }
  out << R"(<form id="filters" role="search" autocomplete="off" hidden>)"
         R"(<input name="text" type="search" aria-label="Filter by text" placeholder="Filter">)";
  for (const Choice *choice : {&levels, &rules, &files})
    choice->print(out);
  out << text(
             R"(<select name="order" aria-label="Order"><option value="rank">Worst first</option>)"
             R"(<option value="place"{0}>By place</option><option value="rule">By rule</option></select>)",
             byPlace ? " selected" : "")
      << R"(<p><output id="count"></output><span class="keys"><kbd>/</kbd> filter <kbd>j</kbd> next )"
         R"(<kbd>k</kbd> previous <kbd>Enter</kbd> open</span></p></form>)";
}

void printHeading(raw_ostream &out, const Finding &finding, size_t rank) {
  out << text(R"(<summary data-rank="{0}"><b class="level">{1}</b> <strong>{2}</strong> )"
              R"(<small>{3}:{4}:{5} · {6}{7}{8}</small>)",
              rank, levelName(finding.level), escaped(finding.message), escaped(finding.where.file),
              finding.where.line, finding.where.column, escaped(finding.function),
              finding.function.empty() ? "" : " · ", escaped(finding.rule.name()));
  if (!finding.fixes.empty())
    out << text(R"( <i class="{0}">{0} fix</i>)", safetyName(finding.fixes.front().safety));
  out << "</summary>";
}

void printExcerpt(raw_ostream &out, const Finding &finding, const Source &source) {
  const unsigned line = finding.where.line;
  if (!source.has(line)) {
    if (!finding.source.empty())
      out << R"(<div class="code">)" << codeRow(line, codeOf(finding.source)) << "</div>";
    if (!source.problem.empty())
      out << text(R"(<p class="aside">The file {0}.</p>)", source.problem);
    return;
  }
  const auto plain = [&](unsigned near) {
    return source.has(near) ? codeRow(near, codeOf(source.lines[near])) : "";
  };
  out << R"(<div class="code">)" << plain(line - 1)
      << codeRow(line, source.marked(finding), R"(class="hit")") << plain(line + 1) << "</div>";
}

void printNotes(raw_ostream &out, const Finding &finding, Sources &sources) {
  out << R"(<ul class="notes">)";
  for (const std::string &note : finding.notes())
    out << "<li>" << escaped(note) << "</li>";
  std::vector<std::string> related;
  related.reserve(finding.related.size());
  for (const Location &where : finding.related)
    related.push_back(sources.link(where, where.brief()));
  if (!related.empty())
    out << "<li>the same cause at " << listed(related) << "</li>";
  if (!finding.assumptions.empty())
    out << "<li><b>assumed:</b> " << escaped(llvm::join(finding.assumptions, "; ")) << "</li>";
  if (const std::string profile = profileOf(finding); !profile.empty())
    out << "<li><b>profile:</b> " << escaped(profile) << "</li>";
  out << "</ul>";
}

/// A pair of bars for each resource: how long it is busy now, and once the finding is cured.
void printDemands(raw_ostream &out, ArrayRef<Demand> demands) {
  double longest = 0;
  for (const Demand &demand : demands)
    longest = std::max({longest, demand.before, demand.after});
  if (longest <= 0)
    return;
  out << R"(<table class="demand"><tr><th>Busy for<th>Now<th>Once cured)";
  for (const Demand &demand : demands) {
    out << "<tr><td>" << resourceName(demand.resource);
    for (const double time : {demand.before, demand.after})
      out << text(R"(<td><meter value="{0:f3}"></meter> {1} µs)", time / longest, rounded(time));
  }
  out << "</table>";
}

void printFigures(raw_ostream &out, StringRef figures) {
  if (!figures.empty())
    out << R"(<div class="figures">)" << figures << "</div>";
}

void printBody(raw_ostream &out, const Finding &finding, Sources &sources, Pictures &pictures) {
  const auto figure = [&](const std::optional<Picture> &picture, StringRef title) {
    return picture ? pictures.figure(*picture, title) : "";
  };
  const Source &source = sources[finding.where.file];
  printExcerpt(out, finding, source);
  printNotes(out, finding, sources);
  printDemands(out, finding.demands);
  if (llvm::none_of(finding.fixes, [](const Fix &fix) { return fix.picture.has_value(); }))
    printFigures(out, figure(finding.picture, "Now"));
  for (const Fix &fix : finding.fixes) {
    out << text(R"(<h3><i class="{0}">{0} fix</i> {1} <small>{2}</small></h3>)",
                safetyName(fix.safety), escaped(fix.title),
                fix.result.empty() ? "not recompiled" : "recompiled: " + escaped(fix.result));
    if (fix.picture) {
      const std::string before = figure(finding.picture, "Before");
      printFigures(out, before + figure(fix.picture, "After"));
    }
    out << changesOf(fix, finding.where.file, sources);
  }
  out << R"(<p class="links">)";
  if (source.has(finding.where.line))
    out << sources.link(finding.where, "Show in the source");
  out << text(R"(<a href="#{0}">About this rule</a></p>)", escaped(finding.rule.name()));
}

} // namespace

void printFindingList(raw_ostream &out, ArrayRef<Finding> findings, bool byPlace,
                      Sources &sources) {
  auto inPlaceOrder = llvm::to_vector(llvm::seq(findings.size()));
  llvm::stable_sort(inPlaceOrder,
                    [&](size_t a, size_t b) { return findings[a].where < findings[b].where; });
  std::vector<size_t> places(findings.size());
  for (const auto [place, index] : llvm::enumerate(inPlaceOrder))
    places[index] = place;

  printControls(out, findings, byPlace, sources);
  Pictures pictures;
  out << R"(<div id="list">)";
  for (size_t position = 0; position < findings.size(); ++position) {
    const size_t index = byPlace ? inPlaceOrder[position] : position;
    const Finding &finding = findings[index];
    out << text(R"(<details id="f{0}" class="card finding {1}" data-level="{1}" data-rule="{2}" )"
                R"(data-file="{3}" data-place="{4}"{5}>)",
                index + 1, levelName(finding.level), escaped(finding.rule.name()),
                sources[finding.where.file].number, places[index],
                position < kOpenFindings ? " open" : "");
    printHeading(out, finding, index + 1);
    out << R"(<div class="body">)";
    printBody(out, finding, sources, pictures);
    out << "</div></details>\n";
  }
  out << "</div>" << pictures.definitions();
}

} // namespace lanelint::html
