// What the text says beyond the AST: code that is compiled out, arguments that a macro
// drops, and what other builds may define differently. No answer depends on this build's flags.
#pragma once

#include "clang-plugin/ast/Outline.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>

#include <set>

namespace clang {
class Preprocessor;
} // namespace clang

namespace lanelint::ast {

/// An identifier in the text, or in any definition of a macro that the text uses.
struct Word {
  llvm::StringRef text;
  clang::SourceLocation spelled;
  /// The place in the text itself.
  clang::SourceLocation used;
  /// It follows `.` or `->`.
  bool isMember = false;
  /// How many subscripts follow it. A `->` counts as one.
  unsigned subscripts = 0;
  /// It stands in OpenMP's `private` or `shared`, which neither read it nor declare it.
  bool isInSharingClause = false;
};

/// Something is "configurable" if another build may see it differently: it comes from `-D` or the
/// compiler, from a conditional that does not also hold the place `from`, or from the file that
/// includes that place.
class Preprocessing {
public:
  /// `files` are the paths of the user's own.
  Preprocessing(clang::Preprocessor &preprocessor, std::set<std::string> files);

  [[nodiscard]] std::vector<Word> wordsOf(clang::SourceRange range) const;
  /// Where a name stands in a file, compiled or not.
  [[nodiscard]] std::vector<clang::SourceLocation> placesOf(llvm::StringRef name,
                                                            clang::FileID file) const;

  /// Whether a conditional after a declaration may use it unseen, in a file that it includes or by
  /// pasting tokens.
  [[nodiscard]] bool mayHideNames(clang::FileID file, clang::SourceLocation declared) const;
  /// Whether a word stands in a conditional of the main file or of that of `from`, or is a macro in
  /// some build.
  [[nodiscard]] bool isInConditional(llvm::StringRef word, clang::SourceLocation from) const;
  /// Whether those files, or a directive in any of the user's, say something like `target("fma")`.
  [[nodiscard]] bool setsOption(llvm::StringRef option, clang::SourceLocation from) const;
  /// Whether every build includes the header in which a place lies.
  [[nodiscard]] bool isAlwaysIncluded(clang::SourceLocation place,
                                      clang::SourceLocation from) const;

  [[nodiscard]] bool isConfigurable(clang::SourceLocation place, clang::SourceLocation from) const;
  /// The configurable macro whose definition gave a token, or empty.
  [[nodiscard]] llvm::StringRef configurableMacroAt(clang::SourceLocation token,
                                                    clang::SourceLocation from) const;
  /// A configurable macro ahead of a declaration's name that may change its type or drop its
  /// `restrict`; empty if there is none.
  [[nodiscard]] llvm::StringRef macroInDeclaration(const clang::NamedDecl &declared,
                                                   clang::SourceLocation from) const;
  /// Whether it holds a conditional or a configurable macro.
  [[nodiscard]] bool hasConfigurableText(clang::SourceRange range,
                                         clang::SourceLocation from) const;
  /// Whether every build sees the same code in it, apart from constants and the names of types.
  [[nodiscard]] bool isSameInEveryBuild(clang::SourceRange range, clang::SourceLocation from) const;
  /// The same, and it may be copied and indented anew: no directive, pragma or `__LINE__` is in it.
  [[nodiscard]] bool isMovable(clang::SourceRange range) const;
  /// Where a range would be movable but for macros that each build defines as some expression
  /// without effects, their names. Empty if it holds anything else that another build may change.
  [[nodiscard]] std::optional<std::set<llvm::StringRef>>
  movableApartFrom(clang::SourceRange range) const;
  /// Whether a conditional or a configurable macro in it opens a block that it does not close.
  [[nodiscard]] bool hidesBlocks(clang::SourceRange range) const;

  /// That of the file which holds a place.
  [[nodiscard]] const Outline &outlineAt(clang::SourceLocation place) const;

private:
  struct Definition {
    std::vector<llvm::StringRef> parameters;
    std::vector<Outline::Token> body;
    bool isFunctionLike = false;
    bool isConfigurable = false;
  };
  using Definitions = std::vector<Definition>;
  using MacroTest = llvm::function_ref<bool(llvm::StringRef, const Definitions &)>;

  [[nodiscard]] const Outline &outlineOf(clang::FileID file) const;
  void outlineOwnFiles() const;
  /// The main file, that of `from`, and the user's other files that define a macro in a
  /// conditional.
  [[nodiscard]] std::set<clang::FileID> filesDefining(llvm::StringRef name,
                                                      clang::SourceLocation from) const;
  /// Empty unless the range lies in one file.
  [[nodiscard]] llvm::ArrayRef<Outline::Token> tokensOf(clang::SourceRange range) const;
  /// The one that holds at `from`, and those in conditionals.
  [[nodiscard]] const Definitions &definitionsOf(llvm::StringRef name,
                                                 clang::SourceLocation from) const;
  /// Whether `holds` is true of a macro that the tokens use, directly or through others.
  bool anyMacro(llvm::ArrayRef<Outline::Token> tokens, clang::SourceLocation from, MacroTest holds,
                std::set<llvm::StringRef> &seen) const;
  bool anyMacro(llvm::ArrayRef<Outline::Token> tokens, clang::SourceLocation from,
                MacroTest holds) const;
  [[nodiscard]] bool hasConditional(llvm::ArrayRef<Outline::Token> tokens) const;
  [[nodiscard]] bool isConstantOrType(const Definition &definition,
                                      clang::SourceLocation from) const;

  [[nodiscard]] bool isPlainExpression(const Definition &definition,
                                       clang::SourceLocation from) const;
  [[nodiscard]] bool isFixedInPlace(clang::SourceRange range) const;

  clang::Preprocessor &preprocessor_;
  const clang::SourceManager &sources_;
  mutable std::set<std::string> unread_;
  mutable std::multimap<llvm::StringRef, clang::FileID> definers_;
  mutable std::map<clang::FileID, Outline> outlines_;
  mutable std::map<std::pair<llvm::StringRef, clang::SourceLocation>, Definitions> definitions_;
};

} // namespace lanelint::ast
