#include "core/SettingsFile.h"

#include "core/Catalogue.h"
#include "core/Gpus.h"
#include "core/Paths.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <cmath>
#include <sstream>

namespace lanelint {
namespace {

constexpr unsigned kFormatVersion = 1;

/// A list of texts, or one text with commas.
llvm::Expected<std::vector<std::string>> readList(const YAML::Node &node) {
  std::vector<std::string> items;
  if (node.IsScalar()) {
    for (const llvm::StringRef item : llvm::split(node.Scalar(), ','))
      if (!item.trim().empty())
        items.push_back(item.trim().str());
    return items;
  }
  for (const auto &item : node) {
    if (node.IsMap() || !item.IsScalar())
      return failure("expected a list of names");
    items.push_back(item.Scalar());
  }
  return items;
}

std::string escapeGlob(llvm::StringRef literal) {
  std::string escaped;
  for (const char c : literal) {
    if (llvm::StringRef("*?[]\\").contains(c))
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

class Reader {
public:
  explicit Reader(llvm::StringRef path) : path_(path) {}

  llvm::Expected<Settings> read(const YAML::Node &root) {
    if (auto error = eachKey(root, [&](llvm::StringRef key, const YAML::Node &value) {
          return readKey(key, value);
        }))
      return failure("{0}:{1}: {2}", path_, line_, toString(std::move(error)));
    // Whatever the order of the keys, `ignore` has the last word.
    settings_.disabled.merge(ignored_.disabled);
    return settings_;
  }

private:
  using Visit = llvm::function_ref<llvm::Error(llvm::StringRef, const YAML::Node &)>;

  llvm::Error eachKey(const YAML::Node &map, Visit visit) {
    if (!map.IsMap() && !map.IsNull())
      return failure("expected lines of the form 'key: value'");
    std::set<std::string> seen;
    for (const auto &entry : map) {
      line_ = entry.first.Mark().line + 1;
      if (!seen.insert(entry.first.Scalar()).second)
        return failure("'{0}' is set twice", entry.first.Scalar());
      if (auto error = visit(entry.first.Scalar(), entry.second))
        return error;
    }
    return llvm::Error::success();
  }

  llvm::Error readKey(llvm::StringRef key, const YAML::Node &value) {
    if (key == "version")
      return value.Scalar() == std::to_string(kFormatVersion)
                 ? llvm::Error::success()
                 : failure("this lanelint reads version {0} of the settings, not '{1}'",
                           kFormatVersion, value.Scalar());
    if (key == "select" || key == "ignore" || key == "exclude" || key == "block" || key == "gpu")
      return readListKey(key, value);
    if (key == "notes" || key == "fixes")
      return YAML::convert<bool>::decode(value, key == "notes" ? settings_.notes : settings_.fixes)
                 ? llvm::Error::success()
                 : failure("'{0}' must be true or false", key);
    if (key == "timeout")
      return llvm::to_integer(value.Scalar(), settings_.timeoutSeconds, 10) &&
                     settings_.timeoutSeconds > 0
                 ? llvm::Error::success()
                 : failure("'timeout' must be a whole number of seconds, 1 or more");
    if (key == "memory")
      return llvm::to_integer(value.Scalar(), settings_.megabytes, 10) && settings_.megabytes > 0
                 ? llvm::Error::success()
                 : failure("'memory' must be a whole number of megabytes, 1 or more");
    if (key == "min-gain")
      return parseMinGain(value.Scalar()).moveInto(settings_.minGain);
    if (key == "overrides")
      return readOverrides(value);
    if (key == "rules")
      return eachKey(value, [&](llvm::StringRef name, const YAML::Node &options) {
        return readRule(name, options);
      });
    return unknownName("key", key,
                       {"version", "select", "ignore", "exclude", "notes", "fixes", "gpu", "block",
                        "timeout", "memory", "min-gain", "rules", "overrides"});
  }

  llvm::Error readOverrides(const YAML::Node &list) {
    if (!list.IsSequence() && !list.IsNull())
      return failure("'overrides' must be a list, whose items start with '- paths:'");
    for (const YAML::Node &item : list) {
      Reader inner(path_);
      inner.line_ = item.Mark().line + 1;
      llvm::Error error = inner.eachKey(item, [&](llvm::StringRef key, const YAML::Node &value) {
        if (key == "ignore" || key == "rules" || key == "paths")
          return inner.readKey(key == "paths" ? "exclude" : key, value);
        return unknownName("key of an override", key, {"paths", "ignore", "rules"});
      });
      line_ = inner.line_;
      if (error)
        return error;
      if (inner.settings_.exclude.empty())
        return failure("an override needs 'paths'");
      if (!inner.settings_.options.empty())
        return failure("an override sets only a rule's 'level'; for its options, give the folder a "
                       ".lanelint.yaml of its own");
      settings_.overrides.push_back(
          {inner.settings_.exclude, inner.ignored_.disabled, inner.settings_.levels});
    }
    return llvm::Error::success();
  }

  llvm::Error readListKey(llvm::StringRef key, const YAML::Node &value) {
    auto items = readList(value);
    if (!items)
      return items.takeError();
    if (key == "select")
      return items->empty() ? failure("'select' names no rule") : settings_.select(*items);
    if (key == "ignore")
      return ignored_.ignore(*items);
    if (key == "block")
      return parseBlock(llvm::join(*items, ",")).moveInto(settings_.block);
    if (key == "gpu") {
      settings_.gpu = llvm::join(*items, ",");
      return checkGpus(settings_.gpu);
    }
    for (llvm::StringRef item : *items) {
      if (auto pattern = llvm::GlobPattern::create(item); !pattern)
        return failure("'{0}' is not a valid pattern: {1}", item, toString(pattern.takeError()));
      if (item.empty())
        return failure("an empty text is not a pattern; '.' stands for this folder");
      const std::string anchor =
          item.starts_with('/') ? "" : escapeGlob(llvm::sys::path::parent_path(path_)) + "/";
      llvm::SmallString<256> glob(anchor + item.str());
      llvm::sys::path::remove_dots(glob, /*remove_dot_dot=*/true);
      settings_.exclude.emplace_back(glob.str());
      item.consume_front("./");
      // "In any folder" includes this one.
      if (item.consume_front("*/") || item.consume_front("**/"))
        settings_.exclude.push_back(anchor + item.rtrim('/').str());
    }
    return llvm::Error::success();
  }

  llvm::Error readRule(llvm::StringRef name, const YAML::Node &options) {
    auto rule = findRule(name);
    if (!rule)
      return rule.takeError();
    if (options.IsScalar())
      return failure(
          "write the rule's settings below it, as in 'level: error'; 'ignore' turns a rule off");
    return eachKey(options, [&](llvm::StringRef key, const YAML::Node &value) -> llvm::Error {
      if (key == "level") {
        const auto level = parseLevel(value.Scalar());
        if (!level)
          return unknownName("level", value.Scalar(), {"note", "warning", "error"});
        settings_.levels[rule->name] = *level;
        return llvm::Error::success();
      }
      auto option = rule->option(key);
      if (!option)
        return option.takeError();
      double number = 0;
      if (!llvm::to_float(value.Scalar(), number) || !std::isfinite(number) ||
          number < option->minimum)
        return failure("'{0}' must be a number, {1} or more", key, rounded(option->minimum));
      settings_.options[rule->name][option->name] = number;
      return llvm::Error::success();
    });
  }

  llvm::StringRef path_;
  int line_ = 1;
  Settings settings_;
  Settings ignored_;
};

/// At a stray comma, yaml-cpp starts one empty document after another without end.
class ProgressCheck : public YAML::EventHandler {
public:
  void OnDocumentStart(const YAML::Mark &mark) override {
    if (std::exchange(last_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma or a bracket outside of a list");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark &, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark &, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark &, const std::string &, YAML::anchor_t,
                const std::string &) override {}
  void OnSequenceStart(const YAML::Mark &, const std::string &, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark &, const std::string &, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

private:
  int last_ = -1;
};

std::vector<YAML::Node> loadDocuments(const std::string &contents) {
  std::istringstream stream(contents);
  YAML::Parser parser(stream);
  for (ProgressCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(contents);
}

} // namespace

llvm::Expected<Settings> parseSettings(llvm::StringRef contents, llvm::StringRef path) {
  try {
    std::vector<YAML::Node> documents = loadDocuments(withoutBom(contents).str());
    std::erase_if(documents, [](const YAML::Node &document) { return document.IsNull(); });
    if (documents.size() > 1)
      return failure("{0}:{1}: expected one YAML document", path, documents[1].Mark().line + 1);
    return Reader(path).read(documents.empty() ? YAML::Node() : documents.front());
  } catch (const YAML::Exception &error) {
    const bool bareGlob = error.msg.find("anchor") != std::string::npos ||
                          error.msg.find("alias") != std::string::npos;
    const char *hint = bareGlob ? "; put a pattern that starts with * in quotes" : "";
    if (contents.contains("\n\t") || contents.contains("\xC2\xA0"))
      hint = "; indent with plain spaces, not with tabs or non-breaking spaces";
    return failure("{0}:{1}: not valid YAML: {2}{3}", path, error.mark.line + 1, error.msg, hint);
  }
}

llvm::Expected<Settings> loadNearestSettings(llvm::StringRef folder) {
  if (folder.empty())
    return Settings();
  auto outer = loadNearestSettings(llvm::sys::path::parent_path(folder));
  const std::string path = text("{0}/.lanelint.yaml", folder.rtrim('/'));
  // The settings that come with an excluded project are not even read.
  if (!outer || outer->excludes(folder))
    return outer;
  if (!llvm::sys::fs::exists(path)) {
    if (llvm::sys::fs::exists(folder + "/.lanelint.yml"))
      return failure("{0}/.lanelint.yml must be named .lanelint.yaml", folder);
    return outer;
  }
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return failure("cannot read {0}: {1}", path, buffer.getError().message());
  auto own = parseSettings((*buffer)->getBuffer(), path);
  if (own) {
    llvm::append_range(own->exclude, outer->exclude);
    own->overrides.insert(own->overrides.begin(), outer->overrides.begin(), outer->overrides.end());
  }
  return own;
}

} // namespace lanelint
