#include "core/Settings.h"

#include "core/Catalogue.h"
#include "core/ReportJson.h"
#include "core/Target.h"
#include "core/Text.h"

#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>

namespace lanelint {

namespace json = llvm::json;

llvm::Error Settings::select(llvm::ArrayRef<std::string> globs) {
  for (const RuleInfo &rule : allRules())
    disabled.insert(rule.name);
  for (const std::string &glob : globs) {
    auto names = matchRules(glob);
    if (!names)
      return names.takeError();
    for (const std::string &name : *names)
      disabled.erase(name);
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

bool Settings::anyEnabled(llvm::StringRef prefix) const {
  return llvm::any_of(allRules(), [&](const RuleInfo &rule) {
    return rule.name.starts_with(prefix) && enabled(rule.name);
  });
}

bool Settings::excludes(llvm::StringRef path) const {
  for (const std::string &glob : exclude) {
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob));
    for (llvm::StringRef part = path; pattern && part.size() > 1;
         part = llvm::sys::path::parent_path(part))
      if (pattern->match(part))
        return true;
  }
  return false;
}

double Settings::option(llvm::StringRef rule, llvm::StringRef name) const {
  if (const auto chosen = options.find(rule.str()); chosen != options.end())
    if (const auto value = chosen->second.find(name.str()); value != chosen->second.end())
      return value->second;
  return llvm::cantFail(llvm::cantFail(findRule(rule)).option(name)).value;
}

void Settings::applyTo(std::vector<Finding> &findings) const {
  for (Finding &finding : findings) {
    if (finding.level == Level::Note)
      continue;
    const auto chosen = levels.find(finding.rule);
    finding.level = chosen != levels.end()
                        ? chosen->second
                        : std::min(finding.level, llvm::cantFail(findRule(finding.rule)).level);
  }
  llvm::erase_if(findings, [&](const Finding &finding) {
    return !enabled(finding.rule) || (finding.level == Level::Note && !notes);
  });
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
  json::Object levels;
  for (const auto &[rule, level] : settings.levels)
    levels[rule] = levelName(level);
  json::Object options;
  for (const auto &[rule, values] : settings.options) {
    json::Object chosen;
    for (const auto &[name, value] : values)
      chosen[name] = value;
    options[rule] = std::move(chosen);
  }
  return json::Object{{"disabled", json::Array(settings.disabled)},
                      {"levels", std::move(levels)},
                      {"options", std::move(options)},
                      {"notes", settings.notes},
                      {"fixes", settings.fixes},
                      {"gpu", settings.gpu},
                      {"block", settings.block ? shapeName(*settings.block) : ""},
                      {"exclude", json::Array(llvm::map_range(settings.exclude, jsonText))},
                      {"timeout", settings.timeoutSeconds}};
}

bool fromJSON(const json::Value &value, Settings &settings, json::Path path) {
  std::vector<std::string> disabled;
  std::map<std::string, std::string> levels;
  std::string block;
  json::ObjectMapper object(value, path);
  if (!object || !object.map("disabled", disabled) || !object.map("levels", levels) ||
      !object.map("options", settings.options) || !object.map("notes", settings.notes) ||
      !object.map("fixes", settings.fixes) || !object.map("gpu", settings.gpu) ||
      !object.map("block", block) || !object.map("exclude", settings.exclude) ||
      !object.map("timeout", settings.timeoutSeconds))
    return false;
  settings.disabled = {disabled.begin(), disabled.end()};
  for (const auto &[rule, level] : levels)
    settings.levels[rule] = parseLevel(level).value_or(Level::Warning);
  settings.block = llvm::expectedToOptional(parseBlock(block));
  return true;
}

} // namespace lanelint
