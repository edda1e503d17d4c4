#include "core/Settings.h"

#include "core/Catalogue.h"
#include "core/ReportJson.h"
#include "core/Target.h"
#include "core/Text.h"

#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>

namespace lanelint {

namespace json = llvm::json;

namespace {

bool matches(llvm::ArrayRef<std::string> globs, llvm::StringRef path) {
  for (const std::string &glob : globs) {
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
    for (llvm::StringRef part = path; pattern && part.size() > 1;
         part = llvm::sys::path::parent_path(part))
      if (pattern->match(part))
        return true;
  }
  return false;
}

/// The part of the settings that an override has too.
template <typename Rules> json::Object writeRules(const Rules &rules) {
  json::Object levels;
  for (const auto &[rule, level] : rules.levels)
    levels[rule] = levelName(level);
  return json::Object{{"disabled", json::Array(rules.disabled)}, {"levels", std::move(levels)}};
}

template <typename Rules> bool readRules(json::ObjectMapper &object, Rules &rules) {
  std::vector<std::string> disabled;
  std::map<std::string, std::string> levels;
  if (!object || !object.map("disabled", disabled) || !object.map("levels", levels))
    return false;
  rules.disabled = {disabled.begin(), disabled.end()};
  for (const auto &[rule, level] : levels)
    rules.levels[rule] = parseLevel(level).value_or(Level::Warning);
  return true;
}

} // namespace

llvm::Error Settings::select(llvm::ArrayRef<std::string> globs) {
  for (const RuleInfo &rule : allRules())
    disabled.insert(rule.name);
  for (const std::string &glob : globs) {
    auto names = matchRules(glob);
    if (!names)
      return names.takeError();
    for (const std::string &name : *names)
      disabled.erase(name);
    const auto family = llvm::cantFail(matchRules("simt-*"));
    registers |=
        !std::ranges::includes(*names, family) && llvm::any_of(*names, [](const std::string &name) {
          return llvm::cantFail(findRule(name)).usesRegisters;
        });
  }
  return llvm::Error::success();
}

llvm::Error Settings::ignore(llvm::ArrayRef<std::string> globs) {
  for (const std::string &glob : globs) {
    auto names = matchRules(glob);
    if (!names)
      return names.takeError();
    disabled.insert(names->begin(), names->end());
  }
  return llvm::Error::success();
}

bool Settings::anyEnabled(Processor processor) const {
  return llvm::any_of(allRuleIds(),
                      [&](RuleId rule) { return rule.processor() == processor && enabled(rule); });
}

bool Settings::excludes(llvm::StringRef path) const { return matches(exclude, path); }

bool Settings::isSet(RuleId rule, llvm::StringRef name) const {
  const auto chosen = options.find(rule.name());
  return chosen != options.end() && chosen->second.contains(name.str());
}

double Settings::option(RuleId rule, llvm::StringRef name) const {
  if (isSet(rule, name))
    return options.at(rule.name()).at(name.str());
  return llvm::cantFail(infoOf(rule).option(name)).value;
}

void Settings::applyTo(std::vector<Finding> &findings) const {
  std::vector<Finding> shown;
  for (Finding &finding : findings) {
    const std::string rule = finding.rule.name();
    bool wanted = enabled(finding.rule);
    Level level = std::min(finding.level, infoOf(finding.rule).level);
    if (levels.contains(rule))
      level = levels.at(rule);
    for (const PathOverride &other : overrides) {
      if (!matches(other.paths, finding.where.file))
        continue;
      wanted &= !other.disabled.contains(rule);
      if (other.levels.contains(rule))
        level = other.levels.at(rule);
    }
    if (finding.level != Level::Note)
      finding.level = level;
    if (wanted && (finding.level != Level::Note || notes))
      shown.push_back(std::move(finding));
  }
  findings = std::move(shown);
}

llvm::Expected<double> parseMinGain(llvm::StringRef text) {
  double gain = 0;
  if (!llvm::to_float(text, gain) || !std::isfinite(gain) || gain < 1)
    return failure("'min-gain' must be a number, 1 or more, and not '{0}'", text);
  return gain;
}

llvm::Expected<Shape> parseBlock(llvm::StringRef text) {
  Shape shape{1, 1, 1};
  llvm::SmallVector<llvm::StringRef> sides;
  text.split(sides, text.contains('x') ? 'x' : ',');
  for (size_t axis = 0; axis < sides.size(); ++axis)
    if (axis == shape.size() || sides[axis].trim().getAsInteger(10, shape[axis]) ||
        shape[axis] == 0)
      return failure("'{0}' is not a block shape; write X[,Y[,Z]], as in 32,8", text);
  unsigned most = 0;
  for (const Target &target : allTargets())
    most = std::max(most, target.maxBlockThreads);
  if (*llvm::max_element(shape) > most || volume(shape) > most)
    return failure("a block of {0} has more than {1} threads", shapeName(shape), most);
  return shape;
}

json::Value toJSON(const Settings &settings) {
  json::Object options;
  for (const auto &[rule, values] : settings.options) {
    json::Object chosen;
    for (const auto &[name, value] : values)
      chosen[name] = value;
    options[rule] = std::move(chosen);
  }
  json::Array overrides;
  for (const PathOverride &other : settings.overrides) {
    json::Object rules = writeRules(other);
    rules["paths"] = json::Array(llvm::map_range(other.paths, jsonText));
    overrides.push_back(std::move(rules));
  }
  json::Object object = writeRules(settings);
  object["options"] = std::move(options);
  object["overrides"] = std::move(overrides);
  object["notes"] = settings.notes;
  object["fixes"] = settings.fixes;
  object["registers"] = settings.registers;
  object["gpu"] = jsonText(settings.gpu);
  object["block"] = settings.block ? shapeName(*settings.block) : "";
  object["exclude"] = json::Array(llvm::map_range(settings.exclude, jsonText));
  object["timeout"] = settings.timeoutSeconds;
  object["min-gain"] = settings.minGain;
  object["memory"] = settings.megabytes;
  return object;
}

bool fromJSON(const json::Value &value, PathOverride &other, json::Path path) {
  json::ObjectMapper object(value, path);
  return readRules(object, other) && object.map("paths", other.paths);
}

bool fromJSON(const json::Value &value, Settings &settings, json::Path path) {
  std::string block;
  json::ObjectMapper object(value, path);
  if (!readRules(object, settings) || !object.map("options", settings.options) ||
      !object.map("overrides", settings.overrides) || !object.map("notes", settings.notes) ||
      !object.map("fixes", settings.fixes) || !object.map("gpu", settings.gpu) ||
      !object.map("registers", settings.registers) || !object.map("block", block) ||
      !object.map("exclude", settings.exclude) || !object.map("timeout", settings.timeoutSeconds) ||
      !object.map("min-gain", settings.minGain) || !object.map("memory", settings.megabytes))
    return false;
  settings.block = llvm::expectedToOptional(parseBlock(block));
  return true;
}

} // namespace lanelint
