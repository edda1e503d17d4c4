#include "tools/lanelint/output/RulePages.h"

#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace lanelint {

namespace json = llvm::json;
using Format = Options::Format;

namespace {

json::Value ruleToJson(const RuleInfo &rule) {
  json::Object options;
  for (const RuleOption &option : rule.options)
    options[option.name] = json::Object{{"default", option.value}, {"meaning", option.meaning}};
  return json::Object{{"name", rule.name},         {"level", levelName(rule.level)},
                      {"summary", rule.summary},   {"explanation", rule.explanation},
                      {"limits", rule.limits},     {"options", std::move(options)},
                      {"language", rule.language}, {"bad", rule.bad},
                      {"good", rule.good},         {"gain", rule.gain}};
}

/// A list item, wrapped to the width of the explanations.
void printItem(llvm::raw_ostream &out, llvm::StringRef item) {
  constexpr size_t kWidth = 96;
  std::string line = "-";
  for (const llvm::StringRef word : llvm::split(item, ' ')) {
    if (line.size() + word.size() >= kWidth)
      out << std::exchange(line, " ") << "\n";
    line += " " + word.str();
  }
  out << line << "\n";
}

void printExample(llvm::raw_ostream &out, llvm::StringRef title, llvm::StringRef code,
                  const RuleInfo &rule, Format format) {
  out << "\n" << title << ":\n\n";
  if (format == Format::Markdown) {
    out << "```" << rule.language << "\n" << code << "```\n";
    return;
  }
  for (const llvm::StringRef line : llvm::split(code.rtrim(), '\n'))
    out << (line.empty() ? "" : "    ") << line << "\n";
}

} // namespace

void printRule(llvm::raw_ostream &out, const RuleInfo &rule, Format format) {
  if (format == Format::Json) {
    out << text("{0:2}\n", ruleToJson(rule));
    return;
  }
  out << (format == Format::Markdown
              ? text("## {0}\n\nLevel: {1}. Finds that {2}.\n\n", rule.name, levelName(rule.level),
                     rule.summary)
              : text("{0} ({1}): {2}\n\n", rule.name, levelName(rule.level), rule.summary))
      << rule.explanation;
  printExample(out, "Reported", rule.bad, rule, format);
  printExample(out, "Not reported", rule.good, rule, format);
  if (!rule.gain.empty())
    out << "\n" << rule.gain;
  if (!rule.options.empty())
    out << "\nOptions:\n\n";
  for (const RuleOption &option : rule.options)
    printItem(out, text("`{0}` ({1}): {2}", option.name, rounded(option.value), option.meaning));
  out << "\nLimits:\n\n";
  for (const std::string &limit : rule.limits)
    printItem(out, limit);
}

void printRules(llvm::raw_ostream &out, Format format) {
  if (format == Format::Json) {
    out << text("{0:2}\n", json::Value(json::Array(llvm::map_range(allRules(), ruleToJson))));
    return;
  }
  const bool markdown = format == Format::Markdown;
  if (markdown)
    out << "# Rules\n\n`lanelint rules --format=markdown` writes this page from the files in "
           "`rules/`.\n\n"
           "| Rule | Level | Finds that |\n|---|---|---|\n";
  for (const RuleInfo &rule : allRules())
    out << text(markdown ? "| [{0}](#{0}) | {1} | {2} |\n" : "{0,-25}{1,-9}{2}\n", rule.name,
                levelName(rule.level), rule.summary);
  for (const RuleInfo &rule : markdown ? allRules() : llvm::ArrayRef<RuleInfo>())
    printRule(out << "\n", rule, format);
}

} // namespace lanelint
