#include "clang-plugin/ast/Preprocessing.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

namespace lanelint::ast {

using namespace clang;
using Tokens = ArrayRef<Outline::Token>;

namespace {

bool isWord(const Outline::Token &token) { return token.kind == tok::raw_identifier; }

/// A token that means something else on another line, or binds to the statement after it.
bool isPinned(const Outline::Token &token) {
  return llvm::is_contained({"_Pragma", "__pragma", "__LINE__", "__COUNTER__"}, token.text) ||
         token.text.contains('\n');
}

} // namespace

Preprocessing::Preprocessing(Preprocessor &preprocessor, std::set<std::string> files)
    : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()),
      unread_(std::move(files)) {}

void Preprocessing::outlineOwnFiles() const {
  // Each is entered anew, since looking for it would load every location of the preamble.
  for (const std::string &path : std::exchange(unread_, {}))
    if (const auto entry = sources_.getFileManager().getOptionalFileRef(path)) {
      const FileID file = preprocessor_.getSourceManager().createFileID(*entry, {}, SrcMgr::C_User);
      const Outline &outline = outlineOf(file);
      for (const auto &[macro, hash] : outline.macros)
        if (llvm::any_of(outline.branches, [&](const Outline::Branch &branch) {
              return branch.holds(outline.tokens[hash].place);
            }))
          definers_.emplace(macro, file);
    }
}

std::set<FileID> Preprocessing::filesDefining(StringRef name, SourceLocation from) const {
  outlineOwnFiles();
  const std::set<FileID> own{sources_.getFileID(from), sources_.getMainFileID()};
  std::set<FileID> files = own;
  for (const FileID other : llvm::make_second_range(llvm::make_range(definers_.equal_range(name))))
    if (llvm::none_of(own, [&](FileID file) {
          return sources_.getFileEntryForID(file) == sources_.getFileEntryForID(other);
        }))
      files.insert(other);
  return files;
}

const Outline &Preprocessing::outlineOf(FileID file) const {
  return outlines_.try_emplace(file, file, sources_, preprocessor_.getLangOpts()).first->second;
}

const Outline &Preprocessing::outlineAt(SourceLocation place) const {
  return outlineOf(sources_.getFileID(place));
}

Tokens Preprocessing::tokensOf(SourceRange range) const {
  const CharSourceRange whole = sources_.getExpansionRange(range);
  const FileID file = sources_.getFileID(whole.getBegin());
  if (whole.isInvalid() || file != sources_.getFileID(whole.getEnd()) ||
      whole.getEnd() < whole.getBegin())
    return {};
  const Outline &outline = outlineOf(file);
  return Tokens(outline.tokens)
      .take_front(outline.indexAt(whole.getEnd().getLocWithOffset(1)))
      .drop_front(outline.indexAt(whole.getBegin()));
}

std::vector<SourceLocation> Preprocessing::placesOf(StringRef name, FileID file) const {
  std::vector<SourceLocation> places;
  for (const Outline::Token &token : outlineOf(file).tokens)
    if (token.text == name)
      places.push_back(token.place);
  return places;
}

bool Preprocessing::isInConditional(StringRef word, SourceLocation from) const {
  from = sources_.getExpansionLoc(from);
  return !definitionsOf(word, from).empty() ||
         llvm::any_of(
             std::set{sources_.getFileID(from), sources_.getMainFileID()}, [&](FileID file) {
               const Outline &outline = outlineOf(file);
               return llvm::any_of(outline.branches, [&](const Outline::Branch &branch) {
                 return !branch.holds(from) &&
                        llvm::is_contained(llvm::map_range(tokensOf({branch.begin, branch.end}),
                                                           std::mem_fn(&Outline::Token::text)),
                                           word);
               });
             });
}

bool Preprocessing::setsOption(StringRef option, SourceLocation from) const {
  outlineOwnFiles();
  return outlineOf(sources_.getFileID(sources_.getExpansionLoc(from))).options.contains(option) ||
         outlineOf(sources_.getMainFileID()).options.contains(option) ||
         llvm::any_of(llvm::make_second_range(outlines_), [&](const Outline &outline) {
           return outline.directiveOptions.contains(option);
         });
}

bool Preprocessing::isAlwaysIncluded(SourceLocation place, SourceLocation from) const {
  for (place = sources_.getExpansionLoc(place);
       place.isValid() && sources_.isInSystemHeader(place);)
    place = sources_.getIncludeLoc(sources_.getFileID(place));
  return place.isInvalid() || !isConfigurable(place, from);
}

StringRef Preprocessing::macroInDeclaration(const NamedDecl &declared, SourceLocation from) const {
  Tokens tokens = tokensOf({declared.getBeginLoc(), declared.getLocation()});
  if (tokens.empty())
    return "";
  // One that is empty in this build may stand ahead of the first token that the AST knows.
  const Outline::Token *first = outlineOf(sources_.getFileID(tokens.front().place)).tokens.data();
  while (tokens.begin() != first && isWord(tokens.begin()[-1]) && !tokens.begin()[-1].directive)
    tokens = Tokens(tokens.begin() - 1, tokens.end());
  const auto keepsType = [&](const Definition &definition) {
    return llvm::all_of(definition.body, [&](const Outline::Token &token) {
      const StringRef word = token.text.trim('_');
      return isWord(token)
                 ? llvm::is_contained(definition.parameters, token.text) ||
                       !definitionsOf(token.text, from).empty() ||
                       llvm::is_contained({"restrict", "const", "static", "extern", "inline",
                                           "forceinline", "always_inline", "register", "attribute",
                                           "declspec", "aligned", "align", "alignas", "Alignas",
                                           "unused", "visibility", "host", "device"},
                                          word)
                 : !llvm::is_contained({tok::star, tok::amp, tok::l_square}, token.kind);
    });
  };
  const auto restricts = [](const Definition &definition) {
    return !definition.body.empty() && definition.body.front().text.trim('_') == "restrict";
  };
  StringRef found;
  // What follows an earlier name of the same declaration is that name's own.
  anyMacro(
      tokens.drop_back().take_until([](const Outline::Token &token) {
        return llvm::is_contained({tok::l_square, tok::equal}, token.kind);
      }),
      from, [&](StringRef name, const Definitions &definitions) {
        if (llvm::any_of(definitions, std::mem_fn(&Definition::isConfigurable)) &&
            (!llvm::all_of(definitions, keepsType) ||
             (llvm::any_of(definitions, restricts) &&
              llvm::any_of(definitions, [](const Definition &each) { return each.body.empty(); }))))
          found = name;
        return !found.empty();
      });
  return found;
}

bool Preprocessing::mayHideNames(FileID file, SourceLocation declared) const {
  const auto pastes = [](StringRef, const Definitions &definitions) {
    return llvm::any_of(definitions, [](const Definition &definition) {
      return llvm::any_of(definition.body,
                          [](const Outline::Token &token) { return token.kind == tok::hashhash; });
    });
  };
  return llvm::any_of(outlineOf(file).branches, [&](const Outline::Branch &branch) {
    const Tokens tokens = tokensOf({branch.begin, branch.end});
    const auto includes = [&](const Outline::Token &token) {
      return token.kind == tok::string_literal && outlineOf(file).directiveOf(token) == "include";
    };
    return sources_.isBeforeInTranslationUnit(declared, branch.end) && !branch.holds(declared) &&
           (llvm::any_of(tokens, includes) ||
            anyMacro(tokens, branch.begin, [&](StringRef name, const Definitions &definitions) {
              const MacroInfo *known =
                  preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
              return pastes(name, definitions) &&
                     !(known && sources_.isInSystemHeader(known->getDefinitionLoc()));
            }));
  });
}

bool Preprocessing::isConfigurable(SourceLocation place, SourceLocation from) const {
  const auto withIncluders = [&](SourceLocation inner) {
    SmallVector<SourceLocation> chain;
    // A preamble, which is part of the main file, counts as included at the very start of that.
    for (inner = sources_.getExpansionLoc(inner);
         inner.isValid() && (chain.empty() || sources_.getFileOffset(inner) > 0);
         inner = sources_.getIncludeLoc(sources_.getFileID(inner)))
      chain.push_back(inner);
    return chain;
  };
  const SmallVector<SourceLocation> own = withIncluders(place);
  const SmallVector<SourceLocation> other = withIncluders(from);
  if (own.empty())
    return false;
  if (sources_.isInPredefinedFile(own.front()))
    return true;
  if (sources_.isInSystemHeader(own.front()))
    return false;
  return (own.size() == 1 && other.size() > 1) || llvm::any_of(own, [&](SourceLocation step) {
           return llvm::any_of(
               outlineOf(sources_.getFileID(step)).branches, [&](const Outline::Branch &branch) {
                 return branch.holds(step) &&
                        llvm::none_of(other, [&](SourceLocation at) { return branch.holds(at); });
               });
         });
}

const Preprocessing::Definitions &Preprocessing::definitionsOf(StringRef name,
                                                               SourceLocation from) const {
  from = sources_.getExpansionLoc(from);
  const auto [entry, isNew] = definitions_.try_emplace({name, from});
  Definitions &found = entry->second;
  if (!isNew)
    return found;
  std::set<FileID> files = filesDefining(name, from);
  const IdentifierInfo *identifier = preprocessor_.getIdentifierInfo(name);
  const MacroInfo *active = preprocessor_.getMacroDefinitionAtLoc(identifier, from).getMacroInfo();
  // One that is defined further on may be used in the same stretch of code.
  active = active ? active : preprocessor_.getMacroInfo(identifier);
  // Another compiler answers such a question differently.
  if (active && active->isBuiltinMacro() && name.starts_with("__has_"))
    found.push_back({.isFunctionLike = true, .isConfigurable = true});
  if (active && !active->isBuiltinMacro()) {
    const SourceLocation defined = active->getDefinitionLoc();
    Definition &own =
        found.emplace_back(Definition{.isFunctionLike = active->isFunctionLike(),
                                      .isConfigurable = isConfigurable(defined, from)});
    for (const IdentifierInfo *parameter : active->params())
      own.parameters.push_back(parameter->getName());
    for (const Token &token : active->tokens()) {
      const IdentifierInfo *word = token.getIdentifierInfo();
      own.body.push_back({word ? word->getName() : "", word ? tok::raw_identifier : token.getKind(),
                          token.getLocation()});
    }
    if (!sources_.isInSystemHeader(defined))
      files.insert(sources_.getFileID(defined));
  }
  for (const FileID file : files) {
    const Outline &outline = outlineOf(file);
    for (const auto &[macro, hash] : llvm::make_range(outline.macros.equal_range(name))) {
      if (!isConfigurable(outline.tokens[hash].place, from) ||
          (outline.directiveOf(outline.tokens[hash]) == "undef" && !active))
        continue;
      Tokens rest = outline.directiveAt(hash).drop_front(2);
      Definition &other = found.emplace_back(Definition{.isConfigurable = true});
      other.isFunctionLike = !rest.empty() && rest.front().kind == tok::l_paren &&
                             rest.front().text.begin() == macro.end();
      for (bool inList = other.isFunctionLike; inList && !rest.empty(); rest = rest.drop_front()) {
        other.parameters.push_back(rest.front().text);
        inList = rest.front().kind != tok::r_paren;
      }
      other.body = rest.vec();
    }
  }
  return found;
}

bool Preprocessing::anyMacro(Tokens tokens, SourceLocation from, MacroTest holds,
                             std::set<StringRef> &seen) const {
  return llvm::any_of(tokens, [&](const Outline::Token &token) {
    if (!isWord(token) || !seen.insert(token.text).second)
      return false;
    const Definitions &definitions = definitionsOf(token.text, from);
    return !definitions.empty() && (holds(token.text, definitions) ||
                                    llvm::any_of(definitions, [&](const Definition &definition) {
                                      return anyMacro(definition.body, from, holds, seen);
                                    }));
  });
}

bool Preprocessing::anyMacro(Tokens tokens, SourceLocation from, MacroTest holds) const {
  std::set<StringRef> seen;
  return anyMacro(tokens, from, holds, seen);
}

std::vector<Word> Preprocessing::wordsOf(SourceRange range) const {
  std::vector<Word> words;
  const auto add = [&](Tokens tokens, size_t index, SourceLocation used) {
    const auto isAt = [&](size_t at, std::initializer_list<tok::TokenKind> kinds) {
      return at < tokens.size() && llvm::is_contained(kinds, tokens[at].kind);
    };
    unsigned subscripts = isAt(index + 1, {tok::arrow}) ? 1 : 0;
    for (size_t at = index + 1, depth = 0;
         at < tokens.size() && (depth > 0 || isAt(at, {tok::l_square})); ++at)
      if (isAt(at, {tok::l_square}))
        subscripts += depth++ == 0 ? 1 : 0;
      else if (isAt(at, {tok::r_square}))
        --depth;
    size_t first = index;
    while (isAt(first - 1, {tok::comma}) && first >= 2 && isWord(tokens[first - 2]))
      first -= 2;
    const bool isShared = tokens[index].directive && first >= 2 &&
                          isAt(first - 1, {tok::l_paren}) &&
                          llvm::is_contained({"private", "shared"}, tokens[first - 2].text);
    words.push_back({tokens[index].text, tokens[index].place, used,
                     isAt(index - 1, {tok::period, tok::arrow}), subscripts, isShared});
  };
  const Tokens own = tokensOf(range);
  for (size_t index = 0; index < own.size(); ++index) {
    if (!isWord(own[index]))
      continue;
    add(own, index, own[index].place);
    anyMacro(own[index], range.getBegin(), [&](StringRef, const Definitions &definitions) {
      for (const Definition &definition : definitions)
        for (const auto [inner, token] : llvm::enumerate(definition.body))
          if (isWord(token) && !llvm::is_contained(definition.parameters, token.text))
            add(definition.body, inner, own[index].place);
      return false;
    });
  }
  return words;
}

StringRef Preprocessing::configurableMacroAt(SourceLocation token, SourceLocation from) const {
  while (token.isMacroID()) {
    // A macro may pass on another of its arguments in another build.
    if (sources_.isMacroArgExpansion(token)) {
      if (const StringRef name =
              configurableMacroAt(sources_.getImmediateExpansionRange(token).getBegin(), from);
          !name.empty())
        return name;
      token = sources_.getImmediateSpellingLoc(token);
      continue;
    }
    token = sources_.getImmediateExpansionRange(token).getBegin();
    const StringRef name =
        Lexer::getSourceText(CharSourceRange::getTokenRange(sources_.getSpellingLoc(token)),
                             sources_, preprocessor_.getLangOpts());
    if (!name.empty() &&
        llvm::any_of(definitionsOf(name, from), std::mem_fn(&Definition::isConfigurable)))
      return name;
  }
  return "";
}

bool Preprocessing::hasConditional(Tokens tokens) const {
  return tokens.empty() || llvm::any_of(tokens, [&](const Outline::Token &token) {
           return token.directive &&
                  !llvm::is_contained(
                      {"pragma", "define", "undef"},
                      outlineOf(sources_.getFileID(token.place)).directiveOf(token));
         });
}

bool Preprocessing::hasConfigurableText(SourceRange range, SourceLocation from) const {
  const Tokens tokens = tokensOf(range);
  return hasConditional(tokens) ||
         anyMacro(tokens, from, [](StringRef, const Definitions &definitions) {
           return llvm::any_of(definitions, std::mem_fn(&Definition::isConfigurable));
         });
}

bool Preprocessing::isConstantOrType(const Definition &definition, SourceLocation from) const {
  const auto isTypeKeyword = [&](StringRef word) {
    return llvm::is_contained({"char", "short", "int", "long", "signed", "unsigned", "float",
                               "double", "sizeof", "true", "false"},
                              word);
  };
  // Without parentheses, an operator in it would bind to what stands around it.
  const ArrayRef<Outline::Token> body = definition.body;
  const bool isOneOperand = llvm::all_of(body, isWord) ||
                            (body.size() == 1 && body.front().kind == tok::numeric_constant) ||
                            (body.size() == 2 && body.front().kind == tok::minus) ||
                            (body.front().kind == tok::l_paren && body.back().kind == tok::r_paren);
  return !definition.isFunctionLike && isOneOperand &&
         llvm::all_of(definition.body, [&](const Outline::Token &token) {
           return isWord(token)
                      ? isTypeKeyword(token.text) || !definitionsOf(token.text, from).empty()
                      : llvm::is_contained({tok::numeric_constant, tok::l_paren, tok::r_paren,
                                            tok::plus, tok::minus, tok::star, tok::slash,
                                            tok::lessless, tok::greatergreater},
                                           token.kind);
         });
}

bool Preprocessing::isSameInEveryBuild(SourceRange range, SourceLocation from) const {
  const Tokens tokens = tokensOf(range);
  return !hasConditional(tokens) &&
         !anyMacro(tokens, from, [&](StringRef, const Definitions &definitions) {
           return llvm::any_of(definitions, std::mem_fn(&Definition::isConfigurable)) &&
                  !llvm::all_of(definitions, [&](const Definition &definition) {
                    return isConstantOrType(definition, from);
                  });
         });
}

bool Preprocessing::isPlainExpression(const Definition &definition, SourceLocation from) const {
  static const llvm::Regex kMath(
      "^(sqrt|cbrt|exp2?|log(2|10)?|pow|fabs|fmin|fmax|sin|cos|tanh?)[fl]?$");
  const ArrayRef<Outline::Token> body = definition.body;
  return !body.empty() && llvm::all_of(llvm::enumerate(body), [&](const auto &entry) {
    const Outline::Token &token = entry.value();
    if (!isWord(token))
      return llvm::is_contained(
          {tok::numeric_constant, tok::l_paren, tok::r_paren, tok::comma, tok::hashhash},
          token.kind);
    const bool isSuffix = entry.index() > 0 && body[entry.index() - 1].kind == tok::hashhash &&
                          llvm::is_contained({"f", "F", "l", "L"}, token.text);
    return isSuffix || kMath.match(token.text) ||
           llvm::is_contained(definition.parameters, token.text) ||
           !definitionsOf(token.text, from).empty();
  });
}

std::optional<std::set<StringRef>> Preprocessing::movableApartFrom(SourceRange range) const {
  const SourceLocation from = range.getBegin();
  std::set<StringRef> names;
  const auto isUnknown = [&](StringRef name, const Definitions &definitions) {
    const auto isConstant = [&](const Definition &each) { return isConstantOrType(each, from); };
    if (llvm::none_of(definitions, std::mem_fn(&Definition::isConfigurable)) ||
        llvm::all_of(definitions, isConstant))
      return false;
    names.insert(name);
    return !llvm::all_of(definitions, [&](const Definition &each) {
      return isConstant(each) || isPlainExpression(each, from);
    });
  };
  return isFixedInPlace(range) || anyMacro(tokensOf(range), from, isUnknown) ? std::nullopt
                                                                             : std::optional(names);
}

bool Preprocessing::isMovable(SourceRange range) const {
  return !isFixedInPlace(range) && isSameInEveryBuild(range, range.getBegin());
}

bool Preprocessing::isFixedInPlace(SourceRange range) const {
  const Tokens tokens = tokensOf(range);
  const auto pins = [](StringRef, const Definitions &definitions) {
    // A macro that vanishes is there for what it does in another build.
    return definitions.front().body.empty() ||
           llvm::any_of(definitions, [](const Definition &definition) {
             return llvm::any_of(definition.body, isPinned);
           });
  };
  return anyMacro(tokens, range.getBegin(), pins) ||
         llvm::any_of(tokens, [](const Outline::Token &token) {
           return token.directive || isPinned(token);
         });
}

bool Preprocessing::hidesBlocks(SourceRange range) const {
  const auto isUnbalanced = [](Tokens tokens) {
    const auto kinds = llvm::map_range(tokens, std::mem_fn(&Outline::Token::kind));
    return llvm::count(kinds, tok::l_brace) != llvm::count(kinds, tok::r_brace);
  };
  const Tokens tokens = tokensOf(range);
  if (tokens.empty())
    return false;
  const Outline::Branch whole{tokens.front().place, tokens.back().place};
  return llvm::any_of(outlineOf(sources_.getFileID(whole.begin)).branches,
                      [&](const Outline::Branch &branch) {
                        return whole.holds(branch.begin) &&
                               isUnbalanced(tokensOf({branch.begin, branch.end}));
                      }) ||
         anyMacro(tokens, range.getBegin(), [&](StringRef, const Definitions &definitions) {
           return llvm::any_of(definitions, [&](const Definition &definition) {
             return definition.isConfigurable && isUnbalanced(definition.body);
           });
         });
}

} // namespace lanelint::ast
