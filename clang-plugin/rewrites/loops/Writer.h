// Writes new loops from the pieces of old ones, in the style of the code around them.
#pragma once

#include "clang-plugin/rewrites/loops/Formula.h"
#include "clang-plugin/rewrites/loops/Nest.h"

#include <set>

namespace lanelint::loops {

/// New text for parts of a statement.
using Changes = std::vector<std::pair<const clang::Stmt *, std::string>>;

/// Code is passed around as lines that end in '\n' and are indented from column 0. Asking for text
/// that cannot be edited, such as part of a macro, makes `replace` give nothing.
class Writer {
public:
  Writer(const SourceEditor &source, const Nest &nest);

  /// An expression, or a statement without its semicolon.
  std::string spell(const clang::Stmt *node, const Changes &changes = {});
  /// Whether writing it anew would lose a comment.
  bool hasComment(const clang::Stmt *node);
  Formula formula(const clang::Expr *expression);
  /// One statement of a body, with the comments before it and beside it.
  std::string step(const Level &level, size_t index, const Changes &changes = {});
  /// Those comments alone.
  std::string comments(const Level &level, size_t index);
  /// The same for an `if` or a loop whose own statements are written anew, with their comments.
  std::string commentsAround(const Level &level, size_t index);
  std::string body(const Level &level, const Changes &changes = {});
  /// From `for` to the closing parenthesis.
  std::string header(const Level &level, const Changes &changes = {});
  [[nodiscard]] std::string block(const std::string &head, const std::string &code) const;

  /// Puts `value` for each use of a variable, in parentheses where they are needed.
  [[nodiscard]] Changes substitute(const clang::VarDecl *variable, const clang::Stmt *within,
                                   const Formula &value) const;
  /// The first value that the counter of a rising loop does not take, were its stride 1.
  Formula endOf(const Level &level);
  /// The loop's test on its first value; empty if that is known to hold.
  std::string entryTest(const Level &level);
  /// `code`, run only if the loop would.
  std::string guarded(const Level &level, const std::string &code);

  /// `wanted`, or a numbered form of it, that hides and collides with nothing.
  std::string fresh(llvm::StringRef wanted);
  /// In the function's own style: "row_data" or "rowData".
  std::string fresh(llvm::StringRef first, llvm::StringRef second);
  /// The type as the declaration spells it.
  [[nodiscard]] std::string typeOf(const clang::VarDecl *variable) const;
  /// `auto` where the language has it.
  [[nodiscard]] std::string declare(clang::QualType type, const std::string &name,
                                    const std::string &value, bool isConst = true) const;
  /// Whether a function of that name is declared before the nest.
  [[nodiscard]] bool isDeclared(llvm::StringRef name, bool inStd) const;
  /// The larger or the smaller of two floating-point values; empty for other types.
  [[nodiscard]] std::string extreme(bool largest, clang::QualType type, const std::string &a,
                                    const std::string &b) const;

  /// Puts `code` in the place of the nest, in braces if it would not stand there without.
  std::optional<Edit> replace(std::string code);

private:
  TextRange checked(const std::optional<TextRange> &range);
  std::string edited(const TextRange &range, const Changes &changes);
  /// With the comment that ends its last line.
  [[nodiscard]] unsigned endWithComment(unsigned end, unsigned limit) const;
  /// Where the text that belongs to a step ends.
  unsigned endOfStep(const Level &level, size_t index);
  [[nodiscard]] std::string dedented(llvm::StringRef lines, const TextRange &at) const;
  static std::string indented(llvm::StringRef code, llvm::StringRef by);
  [[nodiscard]] std::string commentsBetween(unsigned begin, unsigned end,
                                            const TextRange &at) const;
  std::string commentsBefore(const Level &level, size_t index);
  std::string commentsAfter(const Level &level, size_t index);

  const SourceEditor &source_;
  const Nest &nest_;
  TextRange whole_;
  std::string indentStep_;
  std::set<std::string> names_;
  bool braceOnOwnLine_ = false;
  bool failed_ = false;
};

} // namespace lanelint::loops
