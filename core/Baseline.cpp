#include "core/Baseline.h"

#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <map>

namespace lanelint {

using llvm::StringRef;
namespace json = llvm::json;

namespace {

constexpr std::int64_t kFormatVersion = 1;
/// A finding is new again once its severity has grown by this factor.
constexpr double kMuchWorse = 1.9;

/// A line without its blanks, comments and closing braces, and without what is not ASCII.
std::string normalizedLine(StringRef line) {
  std::string kept;
  while (!line.empty() && !line.starts_with("//")) {
    if (line.consume_front("/*")) {
      line = line.split("*/").second;
      continue;
    }
    if (llvm::isPrint(line.front()) && line.front() != ' ')
      kept += line.front();
    line = line.drop_front();
  }
  return StringRef(kept).rtrim("{}").str();
}

/// Which instantiation of a template speaks for the others may change.
StringRef withoutArguments(StringRef function) { return function.split('<').first; }

bool holdsLine(StringRef file, StringRef source) {
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  const std::string wanted = normalizedLine(source);
  for (StringRef rest = buffer ? (*buffer)->getBuffer() : ""; !rest.empty();)
    if (StringRef(normalizedLine(takeLine(rest))).contains(wanted))
      return true;
  return false;
}

} // namespace

std::string fingerprintOf(const Finding &finding) {
  return text("{0:x-16}", llvm::xxh3_64bits(text("{0}\n{1}\n{2}\n{3}", finding.rule,
                                                 llvm::sys::path::filename(finding.where.file),
                                                 withoutArguments(finding.function),
                                                 normalizedLine(finding.source))));
}

llvm::Expected<Baseline> Baseline::parse(StringRef contents, StringRef path) {
  auto root = parseJson(contents);
  if (!root)
    return failure("the baseline {0} is not valid JSON: {1}{2}", path, toString(root.takeError()),
                   contents.contains("\n<<<<<<<") ? "; it holds a merge conflict" : "");
  const json::Object *object = root->getAsObject();
  const auto version = object ? object->getInteger("version") : std::nullopt;
  if (version && *version != kFormatVersion)
    return failure("{0}: this lanelint reads version {1} of baselines, not {2}", path,
                   kFormatVersion, *version);
  const json::Array *items = version ? object->getArray("findings") : nullptr;
  if (!items)
    return failure("{0} is not a baseline; --write-baseline makes one", path);
  Baseline baseline;
  std::map<std::string, std::string> paths;
  for (const auto [index, item] : llvm::enumerate(*items)) {
    Entry entry;
    json::Path::Root place;
    json::ObjectMapper fields(item, place);
    if (!fields || !fields.map("file", entry.file) || !fields.map("function", entry.function) ||
        !fields.map("rule", entry.rule) || !fields.map("source", entry.source))
      return failure(R"({0}: entry {1} needs the texts "file", "function", "rule" and "source")",
                     path, index + 1);
    if (!fields.mapOptional("severity", entry.severity) ||
        !fields.mapOptional("note", entry.wasNote))
      return failure(
          R"({0}: entry {1} needs a number for "severity", and true or false for "note")", path,
          index + 1);
    std::string &canonical = paths[entry.file];
    if (canonical.empty())
      canonical = canonicalPath(entry.file, llvm::sys::path::parent_path(path));
    entry.file = canonical;
    baseline.entries_.push_back(std::move(entry));
  }
  return baseline;
}

llvm::Expected<Baseline> Baseline::load(StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return failure("cannot read the baseline {0}: {1}", path, buffer.getError().message());
  return parse((*buffer)->getBuffer(), path);
}

std::string Baseline::print(StringRef path) const {
  // One line for each, in an order that edits leave alone, so that changes to it merge well.
  std::vector<std::string> lines;
  for (const Entry &entry : entries_) {
    const std::filesystem::path file =
        std::filesystem::path(entry.file)
            .lexically_relative(llvm::sys::path::parent_path(path).str());
    lines.push_back(text(R"(    {{"file": {0}, "function": {1}, "rule": {2}, "source": {3}{4}{5}})",
                         jsonText(file.string()), jsonText(entry.function), jsonText(entry.rule),
                         jsonText(entry.source),
                         entry.severity > 0 ? text(R"(, "severity": {0:f3})", entry.severity) : "",
                         entry.wasNote ? R"(, "note": true)" : ""));
  }
  llvm::sort(lines);
  return text("{{\n  \"version\": {0},\n  \"findings\": [\n{1}{2}  ]\n}\n", kFormatVersion,
              llvm::join(lines, ",\n"), lines.empty() ? "" : "\n");
}

void Baseline::add(const Finding &finding) {
  entries_.push_back({finding.where.file, withoutArguments(finding.function).str(),
                      finding.rule.name(), finding.source, finding.severity,
                      finding.level == Level::Note});
}

std::vector<std::optional<size_t>> Baseline::match(llvm::ArrayRef<Finding> findings) const {
  std::vector<std::optional<size_t>> matches(findings.size());
  std::vector<bool> taken(entries_.size());
  // First as it was, then in a function that was renamed, then in a file that was.
  for (const auto [byFile, byFunction] : {std::pair(true, true), {true, false}, {false, true}}) {
    const auto keyOf = [&](StringRef file, StringRef function, StringRef rule, StringRef source) {
      return Entry{byFile ? file.str() : "", byFunction ? withoutArguments(function).str() : "",
                   rule.str(), normalizedLine(source)};
    };
    std::multimap<Entry, size_t> open;
    for (const auto [index, entry] : llvm::enumerate(entries_))
      if (!taken[index] && (byFile || !llvm::sys::fs::exists(entry.file)))
        open.emplace(keyOf(entry.file, entry.function, entry.rule, entry.source), index);
    for (const auto [index, finding] : llvm::enumerate(findings)) {
      const auto found = open.find(
          keyOf(finding.where.file, finding.function, finding.rule.name(), finding.source));
      if (matches[index] || found == open.end())
        continue;
      matches[index] = found->second;
      taken[found->second] = true;
      open.erase(found);
    }
  }
  return matches;
}

size_t Baseline::takeKnown(std::vector<Finding> &findings) const {
  const auto matches = match(findings);
  std::vector<Finding> fresh;
  for (const auto [match, finding] : llvm::zip(matches, findings)) {
    const Entry *known = match ? &entries_[*match] : nullptr;
    if (known && known->severity > 0 && finding.severity >= kMuchWorse * known->severity)
      finding.evidence.push_back(text("it was known, but has become {0} times as bad",
                                      rounded(finding.severity / known->severity)));
    else if (known && known->wasNote && finding.level != Level::Note)
      finding.evidence.emplace_back("it was known, but only as a note");
    else if (known)
      continue;
    fresh.push_back(std::move(finding));
  }
  findings = std::move(fresh);
  return matches.size() - findings.size();
}

void Baseline::update(const Report &report) {
  std::set<std::string> analyzed;
  for (const FileRecord &file : report.files)
    if (file.status == FileStatus::Analyzed)
      analyzed.insert(file.path);
  // A file that failed may be the one that brings out a header's finding.
  if (llvm::none_of(report.files,
                    [](const FileRecord &f) { return f.status == FileStatus::Failed; }))
    analyzed.insert(report.headers.begin(), report.headers.end());
  const auto matches = match(report.findings);
  const std::set<std::optional<size_t>> found(matches.begin(), matches.end());
  std::vector<Entry> kept;
  for (const auto [index, entry] : llvm::enumerate(entries_))
    if (!found.contains(index) &&
        (!analyzed.contains(entry.file) || llvm::is_contained(report.rulesLeftOut, entry.rule)) &&
        holdsLine(entry.file, entry.source))
      kept.push_back(entry);
  entries_ = std::move(kept);
  for (const Finding &finding : report.findings)
    add(finding);
}

} // namespace lanelint
