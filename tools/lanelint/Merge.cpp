#include "tools/lanelint/Merge.h"

#include "core/Catalogue.h"
#include "core/Paths.h"
#include "core/ReportJson.h"
#include "core/Text.h"

#include <llvm/Support/MemoryBuffer.h>

namespace lanelint {

namespace json = llvm::json;

void keepShard(Plan &plan, Shard &shard) {
  std::set<std::pair<bool, std::string>> files;
  for (const Request &source : plan.sources)
    files.emplace(false, source.command.file);
  for (const HeaderJob &header : plan.headers)
    files.emplace(true, header.alone.command.file);
  const std::string here = canonicalPath(".");
  std::string names;
  for (const std::string &file : llvm::make_second_range(files))
    names += relativeTo(file, here) + "\n";
  shard.files = text("{0:x-16}", stampOfContents(names));
  std::set<std::string> own;
  for (const auto [index, file] : llvm::enumerate(files))
    if (index % shard.count == shard.index - 1)
      own.insert(file.second);
  for (Request &source : std::exchange(plan.sources, {}))
    (own.contains(source.command.file) ? plan.sources : plan.otherShards)
        .push_back(std::move(source));
  llvm::erase_if(plan.headers,
                 [&](const HeaderJob &h) { return !own.contains(h.alone.command.file); });
}

llvm::Expected<Merged> mergeReports(llvm::ArrayRef<std::string> files) {
  Merged merged;
  // By the number of shards and their files, those that are here.
  std::map<std::pair<std::int64_t, std::string>, std::set<std::int64_t>> shards;
  for (const std::string &file : files) {
    const auto buffer = llvm::MemoryBuffer::getFile(file);
    if (!buffer)
      return failure("cannot read '{0}': {1}", file, buffer.getError().message());
    auto root = parseJson((*buffer)->getBuffer());
    if (!root)
      return failure("'{0}' is not valid JSON: {1}; 'merge' takes what --format=json writes", file,
                     toString(root.takeError()));
    const json::Object *object = root->getAsObject();
    Report report;
    json::Path::Root place;
    if (!object || !object->getArray("files") || !object->getArray("findings") ||
        !fromJSON(*root, report, place))
      return failure("'{0}' is not what --format=json of this lanelint writes", file);
    for (const json::Value &finding : *object->getArray("findings")) {
      const auto rule =
          finding.getAsObject() ? finding.getAsObject()->getString("rule") : std::nullopt;
      if (llvm::none_of(allRules(), [&](const RuleInfo &known) { return rule == known.name; }))
        return failure("'{0}' has an unknown rule '{1}'", file, rule.value_or(""));
    }
    if (const json::Object *shard = object->getObject("shard"))
      shards[{shard->getInteger("count").value_or(0), shard->getString("files").value_or("").str()}]
          .insert(shard->getInteger("index").value_or(0));
    merged.tables &= object->getArray("loops") != nullptr;
    merged.report.append(std::move(report));
  }
  for (const auto &[run, present] : shards)
    for (std::int64_t index = 1; index <= run.first; ++index)
      if (!present.contains(index))
        return failure(
            "the report of shard {0}/{1} is missing, so its files would pass for clean{2}", index,
            run.first, shards.size() > 1 ? "; the reports are of runs over different files" : "");
  std::map<std::string, std::string> paths;
  merged.report.renameFiles([&](llvm::StringRef file) {
    std::string &path = paths[file.str()];
    if (path.empty() && !file.empty())
      path = canonicalPath(file);
    return path;
  });
  merged.report.normalize();
  return merged;
}

} // namespace lanelint
