#include "core/Catalogue.h"

#include "core/Embedded.h"
#include "core/Text.h"

#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <yaml-cpp/yaml.h>

#include <mutex>

namespace lanelint {
namespace {

RuleInfo readRule(const EmbeddedFile &file) {
  const YAML::Node node = YAML::Load(file.text.str());
  RuleInfo rule{.name = llvm::sys::path::stem(file.name).str(),
                .level = parseLevel(node["level"].as<std::string>()).value_or(Level::Warning),
                .summary = node["summary"].as<std::string>(),
                .explanation = node["explanation"].as<std::string>(),
                .limits = node["limits"].as<std::vector<std::string>>(),
                .language = node["language"].as<std::string>(),
                .bad = node["bad"].as<std::string>(),
                .good = node["good"].as<std::string>(),
                .gain = node["gain"].as<std::string>(""),
                .usesRegisters = node["uses-registers"].as<bool>(false)};
  for (const auto &option : node["options"])
    rule.options.push_back({option.first.as<std::string>(), option.second["default"].as<double>(),
                            option.second["minimum"].as<double>(),
                            option.second["meaning"].as<std::string>()});
  return rule;
}

llvm::StringRef bareName(llvm::StringRef name) {
  name.consume_front("lanelint-");
  return name;
}

llvm::Error unknownRule(llvm::StringRef name) {
  std::vector<std::string> names;
  for (const RuleInfo &rule : allRules())
    names.push_back(rule.name);
  return unknownName("rule", name, names);
}

} // namespace

llvm::Expected<const RuleOption &> RuleInfo::option(llvm::StringRef wanted) const {
  std::vector<std::string> names{"level"};
  for (const RuleOption &candidate : options) {
    if (candidate.name == wanted)
      return candidate;
    names.push_back(candidate.name);
  }
  return unknownName("key", wanted, names);
}

std::vector<RuleId> allRuleIds() {
  std::vector<RuleId> ids;
  for (const EmbeddedFile &file : embeddedRules())
    if (!file.name.contains('/'))
      ids.emplace_back(llvm::sys::path::stem(file.name));
  return ids;
}

const RuleInfo &infoOf(RuleId rule) {
  static std::mutex mutex;
  static std::map<std::string, RuleInfo> read;
  const std::scoped_lock lock(mutex);
  const auto [entry, added] = read.try_emplace(rule.name());
  if (added)
    entry->second = readRule(*llvm::find_if(embeddedRules(), [&](const EmbeddedFile &file) {
      return file.name == rule.name() + ".yaml";
    }));
  return entry->second;
}

llvm::ArrayRef<RuleInfo> allRules() {
  static const auto rules = llvm::to_vector_of<RuleInfo, 0>(llvm::map_range(allRuleIds(), infoOf));
  return rules;
}

llvm::Expected<const RuleInfo &> findRule(llvm::StringRef name) {
  for (const RuleId rule : allRuleIds())
    if (rule.name() == bareName(name))
      return infoOf(rule);
  return unknownRule(name);
}

llvm::Expected<std::vector<std::string>> matchRules(llvm::StringRef glob) {
  auto pattern = llvm::GlobPattern::create(bareName(glob));
  if (!pattern)
    return failure("'{0}' is not a valid pattern: {1}", glob, toString(pattern.takeError()));
  std::vector<std::string> names;
  for (const RuleInfo &rule : allRules())
    if (pattern->match(rule.name))
      names.push_back(rule.name);
  if (names.empty())
    return unknownRule(glob);
  return names;
}

} // namespace lanelint
