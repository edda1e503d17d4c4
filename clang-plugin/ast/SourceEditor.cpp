#include "clang-plugin/ast/SourceEditor.h"

#include "core/Text.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Lexer.h>

namespace lanelint {

using namespace clang;

namespace {

StringRef leadingBlanks(StringRef line) { return line.substr(0, line.find_first_not_of(" \t")); }

} // namespace

bool SourceEditor::isInLaunchMacro(SourceLocation place) const {
  const SourceManager &sources = ast_.getSourceManager();
  return place.isMacroID() &&
         Lexer::getSourceText(CharSourceRange::getTokenRange(sources.getExpansionLoc(place)),
                              sources, ast_.getLangOpts()) == "hipLaunchKernelGGL";
}

std::optional<TextRange> SourceEditor::rangeOf(SourceRange tokens) const {
  const SourceManager &sources = ast_.getSourceManager();
  SourceLocation begin = tokens.getBegin();
  SourceLocation end = tokens.getEnd();
  for (SourceLocation *edge : {&begin, &end})
    while (isInLaunchMacro(*edge) && sources.isMacroArgExpansion(*edge))
      *edge = sources.getImmediateSpellingLoc(*edge);
  if (tokens.isInvalid() ||
      (begin.isMacroID() &&
       !Lexer::isAtStartOfMacroExpansion(begin, sources, ast_.getLangOpts(), &begin)) ||
      (end.isMacroID() &&
       !Lexer::isAtEndOfMacroExpansion(end, sources, ast_.getLangOpts(), &end)) ||
      sources.isInSystemHeader(begin) || sources.getFileID(begin) != sources.getFileID(end))
    return std::nullopt;
  const OptionalFileEntryRef file = sources.getFileEntryRefForID(sources.getFileID(begin));
  const Location place = locate_(begin);
  if (!file || place.file != locate_.path(file->getName()) ||
      place.line != sources.getSpellingLineNumber(begin))
    return std::nullopt;
  return TextRange{place.file, sources.getFileOffset(begin),
                   sources.getFileOffset(end) +
                       Lexer::MeasureTokenLength(end, sources, ast_.getLangOpts())};
}

std::optional<TextRange> SourceEditor::rangeOfStatement(const Stmt &statement) const {
  std::optional<TextRange> range = rangeOf(statement.getSourceRange());
  const Stmt *last = &statement;
  while (isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, LabelStmt, SwitchCase,
             AttributedStmt>(last))
    for (const Stmt *child : last->children())
      last = child ? child : last;
  if (!range || isa<CompoundStmt, DeclStmt, NullStmt, CXXTryStmt>(last))
    return range;
  const auto next =
      Lexer::findNextToken(statement.getEndLoc(), ast_.getSourceManager(), ast_.getLangOpts());
  if (!next || !next->is(tok::semi))
    return std::nullopt;
  return rangeOf({statement.getBeginLoc(), next->getLocation()});
}

StringRef SourceEditor::contents(const std::string &file) const {
  const auto [entry, added] = contents_.try_emplace(file);
  if (added)
    entry->second = contentsOf(file, buffers_);
  return entry->second;
}

std::string SourceEditor::text(SourceRange tokens) const {
  const auto range = rangeOf(tokens);
  return range ? text(*range).str() : "";
}

StringRef SourceEditor::lineBefore(const TextRange &range) const {
  const StringRef before = contents(range.file).take_front(range.begin);
  return before.substr(before.find_last_of("\r\n") + 1);
}

std::string SourceEditor::indentOf(const TextRange &range) const {
  return leadingBlanks(lineBefore(range)).str();
}

bool SourceEditor::startsLine(const TextRange &range) const {
  return lineBefore(range).trim().empty();
}

std::string SourceEditor::indentStep(const TextRange &range) const {
  const std::string own = indentOf(range);
  StringRef rest = text(range);
  for (takeLine(rest); !rest.empty();) {
    const StringRef line = takeLine(rest);
    if (StringRef deeper = leadingBlanks(line);
        deeper.size() < line.size() && deeper.consume_front(own) && !deeper.empty())
      return deeper.str();
  }
  if (own.starts_with('\t'))
    return "\t";
  return own.size() % 4 == 0 ? "    " : "  ";
}

std::string SourceEditor::newline(const TextRange &range) const {
  const StringRef all = contents(range.file);
  const size_t next = all.find_first_of("\r\n", range.begin);
  const StringRef end = all.substr(next != StringRef::npos ? next : all.rfind('\r'));
  if (end.starts_with("\r\n"))
    return "\r\n";
  return end.starts_with('\r') ? "\r" : "\n";
}

SourceSpan SourceEditor::spanOf(SourceRange tokens) const {
  const SourceManager &sources = ast_.getSourceManager();
  const CharSourceRange whole = sources.getExpansionRange(tokens);
  SourceSpan span{locate_(whole.getBegin()), locate_(whole.getEnd())};
  span.end.column +=
      std::max(1U, Lexer::MeasureTokenLength(whole.getEnd(), sources, ast_.getLangOpts())) - 1;
  return span;
}

} // namespace lanelint
