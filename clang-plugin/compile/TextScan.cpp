#include "clang-plugin/compile/TextScan.h"

#include "core/Lines.h"

#include <clang/Lex/DependencyDirectivesScanner.h>
#include <clang/Lex/Lexer.h>

namespace lanelint {

using namespace clang;
namespace scan = dependency_directives_scan;

namespace {

using Tokens = SmallVector<StringRef, 0>;

std::vector<Tokens> tokensByLine(StringRef source) {
  LangOptions language;
  language.LineComment = language.RawStringLiterals = true;
  Lexer lexer(SourceLocation(), language, source.begin(), source.begin(), source.end());
  std::vector<Tokens> lines;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine() || lines.empty())
      lines.emplace_back();
    lines.back().emplace_back(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return lines;
}

/// A comparison with the GPU's number picks between versions of device code instead.
bool asksForSide(ArrayRef<StringRef> condition) {
  condition = condition.drop_until(
      [](StringRef word) { return word == "__CUDA_ARCH__" || word == "__HIP_DEVICE_COMPILE__"; });
  return !condition.empty() &&
         llvm::none_of(condition, [](StringRef word) { return word.find_first_of("<>=") < 2; });
}

} // namespace

Dependencies scanDependencies(const std::string &source) {
  SmallVector<scan::Token> tokens;
  SmallVector<scan::Directive> directives;
  // After an error, the directives ahead of it still count.
  scanSourceForDependencyDirectives(source, tokens, directives);
  Dependencies found;
  std::string own;
  for (const scan::Directive &directive : directives) {
    if (const scan::Token *name = directive.Tokens.size() > 2 ? &directive.Tokens[2] : nullptr;
        directive.Kind == scan::pp_include && name && name->is(tok::header_name))
      found.includes.push_back(source.substr(name->Offset + 1, name->Length - 2));
    const bool exports = directive.Kind == scan::cxx_export_module_decl ||
                         directive.Kind == scan::cxx_export_import_decl;
    const bool imports =
        directive.Kind == scan::cxx_import_decl || directive.Kind == scan::cxx_export_import_decl;
    if (!exports && !imports && directive.Kind != scan::cxx_module_decl)
      continue;
    std::string name;
    for (const scan::Token &token : directive.Tokens.drop_front(exports ? 2 : 1))
      if (token.isOneOf(tok::raw_identifier, tok::period, tok::colon))
        name += source.substr(token.Offset, token.Length);
      else
        break;
    if (imports && !name.empty()) {
      found.importedModules.push_back((name.starts_with(':') ? own : "") + name);
    } else if (!name.empty() && !name.starts_with(':')) {
      own = StringRef(name).split(':').first;
      if (exports || own != name)
        found.providedModule = name;
      else
        found.importedModules.push_back(name);
    }
  }
  return found;
}

std::vector<WrittenCode> scanLoopsAndKernels(const std::string &source) {
  const Lines lines(source);
  std::vector<WrittenCode> found;
  // How many conditionals are open, from one that asks for the side inward.
  int depth = 0;
  for (const Tokens &line : tokensByLine(source)) {
    const StringRef directive = line.size() > 1 && line[0] == "#" ? line[1] : "";
    if (depth > 0)
      depth +=
          static_cast<int>(directive.starts_with("if")) - static_cast<int>(directive == "endif");
    else if ((directive.starts_with("if") || directive.starts_with("elif")) && asksForSide(line))
      depth = 1;
    for (ArrayRef<StringRef> rest = line; !rest.empty(); rest = rest.drop_front()) {
      const bool isLoop =
          (rest[0] == "for" || rest[0] == "while") && (rest.size() < 3 || rest[2] != "0");
      if (isLoop || (rest[0] == "__global__" && llvm::is_contained(rest, "(")))
        found.push_back({lines.lineOf(rest[0].data() - source.data()), isLoop, depth > 0});
    }
  }
  return found;
}

size_t countLaunches(const std::string &source) {
  size_t count = 0;
  for (const Tokens &line : tokensByLine(source))
    count +=
        llvm::count_if(line, [](StringRef token) { return token == "<<" && *token.end() == '<'; });
  return count;
}

std::vector<std::vector<StringRef>> scanStringLiterals(StringRef source) {
  std::vector<std::vector<StringRef>> found(1);
  for (const Tokens &line : tokensByLine(source))
    for (const StringRef token : line)
      if (token.size() > 1 && token.ends_with("\""))
        found.back().push_back(token);
      else if (!found.back().empty())
        found.emplace_back();
  return found;
}

} // namespace lanelint
