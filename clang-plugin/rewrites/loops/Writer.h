// Writes new loops from the pieces of old ones, in the style of the code around them.
#pragma once

#include "clang-plugin/ast/Arithmetic.h"

#include <set>

namespace lanelint::loops {

using namespace ast;

/// New text for parts of a statement.
using Changes = std::vector<std::pair<const clang::Stmt *, std::string>>;

/// Code is passed around as lines that end in '\n' and are indented from column 0. Asking for text
/// that cannot be edited, such as part of a macro, makes `replace` give nothing.
class Writer {
public:
  explicit Writer(const Nest &nest);

  /// An expression, or a statement without its semicolon.
  std::string spell(const clang::Stmt *node, const Changes &changes = {});
  /// Whether writing it anew would lose a comment.
  bool hasComment(const clang::Stmt *node);
  /// A formula with the type of a variable. Nothing is offered if it might wrap.
  std::string formula(const Polynomial &value, const clang::VarDecl *like, const Arithmetic &math);
  /// The same for a test of `low <= high`, which is empty if it is known to hold.
  std::string atMost(const Polynomial &low, const Polynomial &high, const Arithmetic &math);
  /// The same for a formula of any integer type that holds it.
  std::string number(const Polynomial &value, const Arithmetic &math);
  /// One statement of a body, with the comments before it and beside it.
  std::string step(const LoopLevel &level, size_t index, const Changes &changes = {});
  /// Those comments alone.
  std::string comments(const LoopLevel &level, size_t index);
  /// The same for an `if` or a loop whose own statements are written anew, with their comments.
  std::string commentsAround(const LoopLevel &level, size_t index);
  std::string body(const LoopLevel &level, const Changes &changes = {});
  /// From `for` to the closing parenthesis.
  std::string header(const LoopLevel &level, const Changes &changes = {});
  [[nodiscard]] std::string block(const std::string &head, const std::string &code) const;
  /// Marks a loop as one that does the bulk of the work, and so must vectorize.
  [[nodiscard]] static std::string bulk(std::string loop);

  /// Puts `value` for each use of a variable, in parentheses where they are needed.
  [[nodiscard]] Changes substitute(const clang::VarDecl *variable, const clang::Stmt *within,
                                   llvm::StringRef value) const;
  /// The loop's test on its first value; empty if that is known to hold.
  std::string entryTest(const LoopLevel &level);
  /// `code`, run only if the loop would. Nothing may read the counter afterwards.
  std::string guarded(const LoopLevel &level, const std::string &code);

  /// `wanted`, or a numbered form of it, that hides and collides with nothing.
  std::string fresh(llvm::StringRef wanted);
  /// In the function's own style: "row_data" or "rowData".
  std::string fresh(llvm::StringRef first, llvm::StringRef second);
  /// The type as the declaration spells it. Nothing is offered if that may not hold in every build.
  [[nodiscard]] std::string typeOf(const clang::VarDecl *variable) const;
  /// A variable for the value of `like`, with `auto` where the language has it.
  [[nodiscard]] std::string declare(const clang::Expr &like, const std::string &name,
                                    const std::string &value, bool isConst = true) const;
  /// Whether a function of that name is declared before the nest.
  [[nodiscard]] bool isDeclared(llvm::StringRef name, bool inStd) const;
  /// Whether the code so far calls the math library, and a C file shows no sign of being linked
  /// with it.
  [[nodiscard]] bool needsMathLibrary() const;
  /// The larger or the smaller of two values of the type of `like`; empty unless that is floating.
  [[nodiscard]] std::string extreme(bool largest, const clang::Expr &like, const std::string &a,
                                    const std::string &b) const;

  /// The macros in the nest that other builds define as other expressions.
  [[nodiscard]] const std::set<llvm::StringRef> &assumedMacros() const { return assumedMacros_; }

  struct Replacement {
    Edit edit;
    /// The first and the last line of each marked loop, counted from the start of the edit.
    std::vector<std::pair<unsigned, unsigned>> bulk;
  };
  /// Puts `code` in the place of the nest, in braces if it would not stand there without.
  std::optional<Replacement> replace(std::string code);

private:
  TextRange checked(const std::optional<TextRange> &range);
  std::string checked(const std::optional<std::string> &formula);
  std::string edited(const TextRange &range, const Changes &changes);
  /// With the comment that ends its last line.
  [[nodiscard]] unsigned endWithComment(unsigned end, unsigned limit) const;
  /// Where the text that belongs to a step ends.
  unsigned endOfStep(const LoopLevel &level, size_t index);
  [[nodiscard]] std::string dedented(llvm::StringRef lines, const TextRange &at) const;
  static std::string indented(llvm::StringRef code, llvm::StringRef by);
  [[nodiscard]] std::string commentsBetween(unsigned begin, unsigned end,
                                            const TextRange &at) const;
  std::string commentsBefore(const LoopLevel &level, size_t index);
  std::string commentsAfter(const LoopLevel &level, size_t index);

  const SourceEditor &source_;
  const Nest &nest_;
  TextRange whole_;
  std::string indentStep_;
  std::set<std::string> names_;
  std::set<llvm::StringRef> assumedMacros_;
  bool braceOnOwnLine_ = false;
  mutable bool failed_ = false;
  mutable bool callsMathLibrary_ = false;
};

} // namespace lanelint::loops
