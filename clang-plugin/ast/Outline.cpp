#include "clang-plugin/ast/Outline.h"

#include <clang/Lex/Lexer.h>

namespace lanelint::ast {

using namespace clang;

Outline::Outline(FileID file, const SourceManager &sources, const LangOptions &language) {
  const llvm::MemoryBufferRef buffer = sources.getBufferOrFake(file);
  Lexer lexer(file, buffer, sources, language);
  std::optional<size_t> directive;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine())
      directive = token.is(tok::hash) ? std::optional(tokens.size()) : std::nullopt;
    tokens.push_back(
        {buffer.getBuffer().substr(sources.getFileOffset(token.getLocation()), token.getLength()),
         token.getKind(), token.getLocation(), directive});
  }
  for (const auto [index, word] : llvm::enumerate(tokens))
    if (const StringRef option = word.text.trim('_');
        llvm::is_contained({"optimize", "target"}, option) &&
        llvm::any_of(ArrayRef(tokens).drop_front(index + 1).take_front(2),
                     [](const Token &next) { return next.kind == tok::string_literal; })) {
      options.insert(option);
      if (word.directive)
        directiveOptions.insert(option);
    }
  struct Open {
    SourceLocation begin;
    bool isDecided;
  };
  std::vector<Open> open;
  for (const auto [index, hash] : llvm::enumerate(tokens)) {
    if (hash.directive != index)
      continue;
    const StringRef name = directiveOf(hash);
    const ArrayRef<Token> words = directiveAt(index);
    const bool continues = llvm::is_contained({"elif", "elifdef", "elifndef", "else"}, name);
    bool isDecided =
        name == "else" || (words.size() == 2 && words[1].kind == tok::numeric_constant);
    if ((continues || name == "endif") && !open.empty()) {
      const Branch branch{open.back().begin, hash.place};
      if (!open.back().isDecided && !isIncludeGuard(branch))
        branches.push_back(branch);
      isDecided &= open.back().isDecided;
      open.pop_back();
    }
    if (continues || llvm::is_contained({"if", "ifdef", "ifndef"}, name))
      open.push_back({hash.place, isDecided});
    if ((name == "define" || name == "undef") && words.size() > 1)
      macros.emplace(words[1].text, index);
  }
}

size_t Outline::indexAt(SourceLocation place) const {
  return std::ranges::lower_bound(tokens, place, std::less(), &Token::place) - tokens.begin();
}

ArrayRef<Outline::Token> Outline::directiveAt(size_t hash) const {
  return ArrayRef(tokens).drop_front(hash + 1).take_while(
      [&](const Token &token) { return token.directive == hash; });
}

StringRef Outline::directiveOf(const Token &token) const {
  const size_t name = token.directive.value_or(tokens.size()) + 1;
  return name < tokens.size() && tokens[name].directive == token.directive ? tokens[name].text : "";
}

/// It spans the file, and starts by defining the macro that it tests, which it does not just do to
/// give that a default.
bool Outline::isIncludeGuard(const Branch &branch) const {
  const auto first =
      llvm::find_if(tokens, [&](const Token &token) { return directiveOf(token) != "pragma"; });
  if (first->place != branch.begin || !tokens.back().directive ||
      tokens[*tokens.back().directive].place != branch.end)
    return false;
  const ArrayRef<Token> test = directiveAt(*first->directive);
  const size_t next = *first->directive + test.size() + 1;
  const ArrayRef<Token> definition = directiveAt(next);
  return definition.size() > 1 && definition.front().text == "define" &&
         tokens[next + definition.size() + 1].place != branch.end &&
         llvm::any_of(test, [&](const Token &word) { return word.text == definition[1].text; }) &&
         (definition.size() == 2 || definition[2].text == "1");
}

} // namespace lanelint::ast
