#include "tools/lanelint/output/Sarif.h"

#include "clang-plugin/compile/Frontend.h"
#include "core/Baseline.h"
#include "core/Catalogue.h"
#include "core/Lines.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

namespace {

constexpr StringRef kRoot = "SRCROOT";

std::string percentEncoded(StringRef path) {
  std::string uri;
  for (const char c : path)
    uri += llvm::isAlnum(c) || StringRef("/-._~").contains(c) ? std::string(1, c)
                                                              : "%" + llvm::toHex(StringRef(&c, 1));
  return uri;
}

Object artifact(StringRef file) {
  if (file.starts_with('/'))
    return Object{{"uri", "file://" + percentEncoded(file)}};
  return Object{{"uri", percentEncoded(file)}, {"uriBaseId", kRoot}};
}

/// In a message, "[a](b)" is a link and "{0}" a placeholder.
Object message(StringRef words) {
  std::string escaped;
  const bool hasLink = words.contains("](");
  for (const char c : words) {
    if (hasLink && StringRef("[]\\").contains(c))
      escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return Object{{"text", jsonText(escaped)}};
}

/// Turns places in bytes into SARIF's, whose columns count UTF-16 units after any byte order mark.
class Source {
public:
  explicit Source(StringRef file) : contents_(contentsOf(file, {})), lines_(contents_) {}

  [[nodiscard]] bool holds(const Edit &edit) const {
    return !contents_.empty() && edit.offset + std::uint64_t{edit.length} <= contents_.size();
  }

  [[nodiscard]] Object region(unsigned begin, unsigned end) const {
    return Object{{"startLine", lines_.lineOf(begin)},
                  {"startColumn", column(begin)},
                  {"endLine", lines_.lineOf(end)},
                  {"endColumn", column(end)}};
  }

  [[nodiscard]] Object region(const Location &where, unsigned length) const {
    const unsigned size = where.line > 0 ? lines_[where.line].rtrim("\r\n").size() : 0;
    // Reports may be merged where the sources are not at hand.
    if (where.column == 0 || where.column > size)
      return Object{{"startLine", std::max(where.line, 1U)},
                    {"startColumn", std::max(where.column, 1U)}};
    const unsigned start = lines_.startOf(where.line);
    return region(start + where.column - 1,
                  start + (length == 0 ? size : std::min(size, where.column - 1 + length)));
  }

private:
  [[nodiscard]] unsigned column(unsigned offset) const {
    const StringRef before =
        withoutBom(StringRef(contents_).slice(lines_.startOf(lines_.lineOf(offset)), offset));
    if (!llvm::json::isUTF8(before))
      return before.size() + 1;
    unsigned units = 1;
    for (const unsigned char byte : before)
      units += static_cast<unsigned>((byte & 0xC0) != 0x80) + static_cast<unsigned>(byte >= 0xF0);
    return units;
  }

  std::string contents_;
  Lines lines_;
};

llvm::json::Value describe(const RuleInfo &rule) {
  return Object{{"id", rule.name},
                {"shortDescription", message(rule.summary)},
                {"fullDescription", message(rule.explanation)},
                {"help", message(text("{0}\n\nBad:\n\n{1}\nGood:\n\n{2}", rule.explanation,
                                      rule.bad, rule.good))},
                {"defaultConfiguration", Object{{"level", levelName(rule.level)}}}};
}

Object invocation(const Report &report) {
  Array notifications;
  bool failed = false;
  for (const FileRecord &file : report.files) {
    failed |= file.status == FileStatus::Failed;
    if (file.status != FileStatus::Analyzed)
      notifications.push_back(Object{
          {"level", file.status == FileStatus::Failed ? "error" : "warning"},
          {"message", message(text("{0}: {1}", statusName(file.status), file.reason))},
          {"locations", Array{Object{{"physicalLocation",
                                      Object{{"artifactLocation", artifact(file.path)}}}}}}});
  }
  for (const std::string &notice : report.notices)
    notifications.push_back(Object{{"level", "note"}, {"message", message(notice)}});
  return Object{{"executionSuccessful", !failed},
                {"toolExecutionNotifications", std::move(notifications)}};
}

class Results {
public:
  explicit Results(StringRef root) : root_(root) {}

  Object describe(const Finding &finding) {
    std::vector<std::string> lines{finding.message};
    llvm::append_range(lines, finding.notes());
    for (const std::string &assumption : finding.assumptions)
      lines.push_back("assumed: " + assumption);
    Array fixes;
    for (const Fix &fix : finding.fixes) {
      const std::string title = text("fix ({0}): {1}", safetyName(fix.safety), fix.summary());
      if (Array changes = changesOf(fix); !changes.empty())
        fixes.push_back(Object{{"description", message(title)},
                               {"artifactChanges", std::move(changes)},
                               {"properties", Object{{"safety", safetyName(fix.safety)}}}});
      else
        lines.push_back(fix.code.empty() ? title : title + "\n" + fix.code);
    }
    Array related;
    for (const auto [index, place] : llvm::enumerate(finding.related))
      related.push_back(Object{{"id", index},
                               {"physicalLocation", physical(place, 0)},
                               {"message", message("the same cause")}});
    Object location{{"physicalLocation", physical(finding.where, finding.length)}};
    if (!finding.function.empty())
      location["logicalLocations"] =
          Array{Object{{"fullyQualifiedName", jsonText(finding.function)}, {"kind", "function"}}};
    const std::string print = fingerprintOf(finding);
    return Object{
        {"ruleId", finding.rule.name()},
        {"ruleIndex",
         std::ranges::find(allRules().begin(), allRules().end(), finding.rule, &RuleInfo::id) -
             allRules().begin()},
        {"level", levelName(finding.level)},
        {"message", message(llvm::join(lines, "\n"))},
        {"locations", Array{std::move(location)}},
        {"relatedLocations", std::move(related)},
        {"partialFingerprints", Object{{"lanelint/v1", text("{0}:{1}", print, ++seen_[print])}}},
        {"fixes", std::move(fixes)}};
  }

private:
  const Source &source(const std::string &file) {
    return sources_.try_emplace(file, canonicalPath(file, root_)).first->second;
  }

  Object physical(const Location &where, unsigned length) {
    return Object{{"artifactLocation", artifact(where.file)},
                  {"region", source(where.file).region(where, length)}};
  }

  Array changesOf(const Fix &fix) {
    std::map<std::string, Array> replacements;
    for (const Edit &edit : fix.edits) {
      if (!source(edit.file).holds(edit))
        return {};
      replacements[edit.file].push_back(Object{
          {"deletedRegion", source(edit.file).region(edit.offset, edit.offset + edit.length)},
          {"insertedContent", Object{{"text", jsonText(edit.text)}}}});
    }
    Array changes;
    for (auto &[file, own] : replacements)
      changes.push_back(
          Object{{"artifactLocation", artifact(file)}, {"replacements", std::move(own)}});
    return changes;
  }

  StringRef root_;
  std::map<std::string, Source> sources_;
  std::map<std::string, unsigned> seen_;
};

} // namespace

llvm::json::Value toSarif(const Report &report, StringRef root) {
  Results writer(root);
  Array results;
  for (const Finding &finding : report.findings)
    results.push_back(writer.describe(finding));
  Object driver{{"name", "lanelint"},
                {"version", LANELINT_VERSION},
                {"rules", Array(llvm::map_range(allRules(), describe))}};
  return Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                            "sarif-schema-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Array{Object{{"tool", Object{{"driver", std::move(driver)}}},
                                      {"originalUriBaseIds",
                                       Object{{kRoot, artifact(root.rtrim('/').str() + "/")}}},
                                      {"columnKind", "utf16CodeUnits"},
                                      {"invocations", Array{invocation(report)}},
                                      {"results", std::move(results)}}}}};
}

} // namespace lanelint
