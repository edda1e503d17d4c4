#include "clang-plugin/compile/preamble/Directives.h"

#include <clang/Lex/Lexer.h>

namespace lanelint {

using namespace clang;

std::vector<Directive> leadingDirectives(StringRef source, const LangOptions &language) {
  // The lexer wants a valid place, from which the offsets then count.
  const SourceLocation start = SourceLocation::getFromRawEncoding(1);
  const auto offsetOf = [](SourceLocation place) { return place.getRawEncoding() - 1; };
  Lexer lexer(start, language, source.begin(), source.begin(), source.end());
  std::vector<Directive> found;
  Directive next;
  int depth = 0;
  Token token{};
  lexer.LexFromRawLexer(token);
  while (token.is(tok::hash)) {
    const unsigned begin = offsetOf(token.getLocation());
    SmallVector<Token> words;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof) && !token.isAtStartOfLine();
         lexer.LexFromRawLexer(token))
      words.push_back(token);
    const StringRef name = !words.empty() && words.front().is(tok::raw_identifier)
                               ? words.front().getRawIdentifier()
                               : "";
    const bool opens = name == "if" || name == "ifdef" || name == "ifndef";
    if (!opens &&
        !llvm::is_contained({"include", "define", "undef", "elif", "else", "endif", "error"}, name))
      break;
    const StringRef line = source.slice(begin, offsetOf(words.back().getEndLoc()));
    // The raw lexer takes the rest of <a//b.h> for a comment.
    if (name == "include" && line.contains('<') && !line.contains('>'))
      break;
    next.text += line.str() + "\n";
    next.includes |= name == "include";
    next.isLocal |= name == "include" ? !line.ends_with('>') : line.contains("__has_include");
    depth += static_cast<int>(opens) - static_cast<int>(name == "endif");
    if (depth < 0 || (name != "define" && line.contains("__LINE__")))
      break;
    next.end = offsetOf(token.getLocation());
    if (depth == 0)
      found.push_back(std::exchange(next, {}));
  }
  return found;
}

} // namespace lanelint
