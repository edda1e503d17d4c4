// Integer expressions as polynomials, for comparing subscripts. The polynomial is right modulo 2^32
// at least, which decides whether two subscripts pick one element. New code needs more than that:
// see Arithmetic.h.
#pragma once

#include "clang-plugin/ast/Polynomial.h"
#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// Looks through constants, sums, products, conversions to 32 bits or more, and variables that
/// never change. `atom` gives the value of anything else, or nothing if it has none.
std::optional<Polynomial>
polynomialOf(const clang::Expr *expression, const Variables &scope,
             llvm::function_ref<std::optional<Polynomial>(const clang::Expr &)> atom);

/// Gives equal expressions one symbol.
class Symbols {
public:
  /// A symbol that no expression has.
  Symbol add();
  /// With whether it is new. A member is told by its field and by `object`, if that is given.
  std::pair<Symbol, bool> find(const clang::Expr &expression, const Variables &scope,
                               const clang::Expr *object = nullptr);
  /// Null for one that `add` made.
  [[nodiscard]] const clang::Expr *meaningOf(Symbol symbol) const {
    return meanings_[symbol].expression;
  }

private:
  struct Meaning {
    const clang::Expr *expression = nullptr;
    const clang::Expr *object = nullptr;
  };
  std::vector<Meaning> meanings_;
};

} // namespace lanelint::ast
