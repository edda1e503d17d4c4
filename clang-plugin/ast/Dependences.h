// Which accesses of a loop nest may touch the same memory, and in which iterations.
//
// Subscripts are polynomials in the counters. Two accesses are independent if the inequalities for
// their meeting have no solution. A subscript that is not affine may meet anything in its array,
// and pointers of unknown origin need a promise from the user.
#pragma once

#include "clang-plugin/ast/Nest.h"

#include <set>

namespace lanelint::ast {

enum class Overlap : std::uint8_t {
  Never,
  /// Never either, but it takes all the callers to see that.
  NotInAnyCall,
  /// They come from outside the function, and nothing in the file shows that they overlap.
  UnlessPromised,
  Maybe,
};

/// Where the sink's iteration lies, seen from the source's.
enum class Direction : std::uint8_t { Same, Later, Earlier, Any };

class Dependences {
public:
  explicit Dependences(const Nest &nest) : nest_(nest) {}

  /// For accesses to memory through different arrays.
  [[nodiscard]] Overlap overlapOf(const Access &a, const Access &b) const;

  /// Whether both may touch one place, and one of them writes it. The directions are for the loops
  /// around both, from the outermost. With `within`, the first is at most that many iterations.
  /// An answer of "no" may rest on a promise, which `promised` then states.
  bool exists(const Access &source, const Access &sink, llvm::ArrayRef<Direction> directions,
              std::int64_t within = 0);
  /// The same, for the iterations where `low` at the sink is at most `high` at the source.
  bool existsWhere(const Access &source, const Access &sink, llvm::ArrayRef<Direction> directions,
                   const Polynomial &low, const Polynomial &high);
  /// Whether anything in the nest may write what it reads.
  bool isOverwritten(const Access &read);
  /// Whether every loop is counted, and its bounds and subscripts are what the model takes them
  /// for.
  bool isModelled();

  /// Whether the iterations could be handed to other threads: whatever is stored to is reached
  /// only through the index that `isOwn` accepts, and no variable outlives an iteration.
  bool keepsToOwnElements(llvm::function_ref<bool(const clang::Expr &)> isOwn);

  /// Whether some caller in the file passes it an array that it also passes for another parameter.
  [[nodiscard]] bool isSharedByCallers(const clang::ParmVarDecl &parameter) const;

  /// Such as "'a' and 'b' do not overlap".
  [[nodiscard]] std::string promised() const;

private:
  bool exists(const Access &source, const Access &sink, llvm::ArrayRef<Direction> directions,
              std::int64_t within, const Polynomial &notNegative);
  bool mayMeet(const Access &source, const Access &sink, const Constraints &iterations);
  [[nodiscard]] Polynomial atSink(const Polynomial &value) const;

  const Nest &nest_;
  std::set<std::string> apart_;
  std::set<std::string> promises_;
};

} // namespace lanelint::ast
