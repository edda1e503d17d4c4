// The model of a loop nest that every loop rewrite reads: its levels, statements and accesses.
#pragma once

#include "clang-plugin/ast/Accessors.h"
#include "clang-plugin/ast/Updates.h"
#include "clang-plugin/ast/Values.h"

#include <deque>

namespace lanelint::ast {

/// One loop of the nest.
struct LoopLevel {
  const clang::Stmt *loop = nullptr;
  const clang::Stmt *body = nullptr;
  const LoopLevel *outer = nullptr;
  /// The statements of its body.
  std::vector<const clang::Stmt *> steps;
  Symbol symbol = 0;
  /// What the counter gains in each iteration; 0 if the header is not understood.
  std::int64_t stride = 0;
  /// These three are null in a range-for.
  const clang::VarDecl *counter = nullptr;
  const clang::Expr *start = nullptr;
  const clang::BinaryOperator *test = nullptr;
  /// The counter's first value, and the last that passes the test.
  std::optional<Polynomial> first;
  std::optional<Polynomial> last;

  /// `for (i = start; i < bound; ++i)`, or with `<=`, compared in the counter's own order.
  [[nodiscard]] bool countsUp() const;
  /// Empty unless both ends are numbers.
  [[nodiscard]] std::optional<std::int64_t> trips() const;
};

/// An element of an array. Members count as subscripts, so that a struct is an array too.
struct Place {
  /// Equal where the subscripts can be compared.
  std::string array;
  /// The expression that names the array, and what that is derived from.
  const clang::Expr *base = nullptr;
  const clang::Expr *origin = nullptr;
  /// Empty where one is not affine.
  std::vector<std::optional<Polynomial>> subscripts;
  /// The last subscript that is not a member.
  const clang::Expr *index = nullptr;
  size_t indexAt = 0;
  /// It is reached through a pointer that is read from memory.
  bool loaded = false;
  /// That pointer changes with the iteration, as in an array of rows.
  bool jagged = false;
  /// It lies in a container, among its elements or its own fields.
  bool contained = false;
  /// The object through whose accessor it is reached.
  const clang::Expr *owner = nullptr;
};

struct Access {
  /// For all that an accessor touches, its call.
  const clang::Expr *expression = nullptr;
  clang::QualType type;
  /// Null for memory.
  const clang::VarDecl *scalar = nullptr;
  Place place;
  bool writes = false;
  /// Some iterations of its level may skip it.
  bool conditional = false;
  /// A bound or another subscript is modelled as if this value never changed.
  bool assumedFixed = false;
  const LoopLevel *level = nullptr;
  /// The statement of the outermost body that holds it; -1 in that loop's header.
  int step = -1;

  [[nodiscard]] bool movesWith(const LoopLevel &loop) const;
  /// It moves by one element at most from one iteration to the next.
  [[nodiscard]] bool isContiguousIn(const LoopLevel &loop) const;
};

class Nest {
public:
  Nest(const clang::Stmt &loop, const Variables &known);
  Nest(const Nest &) = delete;
  Nest &operator=(const Nest &) = delete;

  [[nodiscard]] const LoopLevel &top() const { return levels.front(); }
  /// `within` is the accessor whose body holds the expression.
  [[nodiscard]] std::optional<Polynomial> valueOf(const clang::Expr *expression,
                                                  const Accessor *within = nullptr) const;
  /// Whether it uses no counter.
  [[nodiscard]] bool isInvariant(const Polynomial &value) const;
  /// Whether it uses no counter, and no scalar that the nest sets. It may read memory.
  [[nodiscard]] bool isInvariant(const clang::Expr *expression) const;
  [[nodiscard]] std::vector<const Access *> accessesIn(const clang::Stmt *statement) const;
  /// The scalars that it sets, other than its counters.
  [[nodiscard]] std::vector<const clang::VarDecl *> writtenScalars() const;
  /// Whether each iteration of `level` sets it before reading it.
  [[nodiscard]] bool isPrivate(const clang::VarDecl *scalar, const LoopLevel &level) const;
  /// What holds in any iteration of `level`.
  [[nodiscard]] Constraints boundsOf(const LoopLevel &level) const;
  /// What holds of the symbols, whether or not the nest runs.
  [[nodiscard]] const Constraints &facts() const { return facts_; }
  [[nodiscard]] const clang::Expr *meaningOf(Symbol symbol) const {
    return symbols_.meaningOf(symbol);
  }

  const Variables &variables;
  const clang::ASTContext &ast;
  /// The outermost first.
  std::deque<LoopLevel> levels;
  /// In the order in which one iteration makes them.
  std::vector<Access> accesses;
  /// The statements whose effects are not all in `accesses`: jumps, calls, volatile accesses.
  std::vector<const clang::Stmt *> unknown;
  /// It calls `at()`, which the model takes for a subscript that is in range.
  bool checksBounds = false;

private:
  friend class NestBuilder;

  [[nodiscard]] std::optional<Polynomial> atomFor(const clang::Expr &expression,
                                                  const Accessor *within) const;
  [[nodiscard]] std::optional<Polynomial> symbolFor(const clang::MemberExpr &member,
                                                    const Accessor *within) const;
  void assumeOuterBounds();

  /// Those of counters have no meaning.
  mutable Symbols symbols_;
  mutable Constraints facts_;
};

/// A rough count of the instructions that it takes, with slow ones weighted.
unsigned costOf(const clang::Stmt *statement);

} // namespace lanelint::ast
