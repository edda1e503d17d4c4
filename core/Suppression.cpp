#include "core/Suppression.h"

#include "core/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <map>

namespace lanelint {
namespace {

// In two parts, or clang-tidy would take these lines for comments meant for it.
constexpr llvm::StringLiteral kMarker = "NO"
                                        "LINT";

bool matches(llvm::StringRef globs, llvm::StringRef rule) {
  const std::string prefixed = "lanelint-" + rule.str();
  return llvm::any_of(llvm::split(globs, ','), [&](llvm::StringRef glob) {
    const auto pattern = llvm::expectedToOptional(llvm::GlobPattern::create(glob.trim()));
    return pattern && (pattern->match(rule) || pattern->match(prefixed));
  });
}

} // namespace

Suppressions::Suppressions(llvm::StringRef source) {
  std::vector<Span> open;
  for (unsigned line = 1; !source.empty(); ++line) {
    for (llvm::StringRef rest = takeLine(source); rest.contains(kMarker);) {
      rest = rest.split(kMarker).second;
      const llvm::StringRef kind = rest.take_while(llvm::isAlnum);
      rest = rest.drop_front(kind.size());
      std::string globs = "*";
      if (rest.starts_with('(') && rest.contains(')')) {
        globs = rest.drop_front().split(')').first;
        llvm::erase(globs, ' ');
      }
      if (kind.empty()) {
        spans_.push_back({line, line, globs});
      } else if (kind == "NEXTLINE") {
        spans_.push_back({line + 1, line + 1, globs});
      } else if (kind == "BEGIN") {
        open.push_back({line, line, globs});
      } else if (kind == "END" && !open.empty() && open.back().globs == globs) {
        spans_.push_back({open.back().first, line, globs});
        open.pop_back();
      } else if (kind == "END") {
        unmatched_.push_back(line);
      }
    }
  }
  for (const Span &span : open)
    unmatched_.push_back(span.first);
}

bool Suppressions::covers(unsigned line, llvm::StringRef rule) const {
  return llvm::any_of(spans_, [&](const Span &span) {
    return span.first <= line && line <= span.last && matches(span.globs, rule);
  });
}

std::vector<std::string> dropSuppressed(std::vector<Finding> &findings,
                                        llvm::function_ref<std::string(llvm::StringRef)> readFile) {
  std::map<std::string, Suppressions> byFile;
  const auto covered = [&](const Location &where, RuleId rule) {
    auto found = byFile.find(where.file);
    if (found == byFile.end())
      found = byFile.emplace(where.file, readFile(where.file)).first;
    return found->second.covers(where.line, rule.name());
  };
  llvm::erase_if(findings, [&](const Finding &f) { return covered(f.where, f.rule); });
  for (Finding &finding : findings)
    llvm::erase_if(finding.related, [&](const Location &l) { return covered(l, finding.rule); });

  std::vector<std::string> remarks;
  for (const auto &[file, suppressions] : byFile)
    for (const unsigned line : suppressions.unmatched())
      remarks.push_back(text("{0}: this {1}BEGIN or {1}END has no partner and suppresses nothing",
                             Location{file, line}.brief(), kMarker));
  return remarks;
}

} // namespace lanelint
