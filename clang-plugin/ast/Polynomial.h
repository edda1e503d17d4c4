// Integer expressions over symbols, and systems of inequalities between them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <vector>

namespace lanelint::ast {

/// An unknown, such as a loop's counter.
using Symbol = unsigned;

/// A sum of products of symbols. A product of several, such as `i * n`, is an unknown of its own.
struct Polynomial {
  using Product = std::vector<Symbol>;
  /// The empty product holds the constant. No factor is zero.
  std::map<Product, std::int64_t> terms;

  Polynomial() = default;
  Polynomial(std::int64_t number) { add({}, number); }
  static Polynomial of(Symbol symbol);

  void add(const Product &product, std::int64_t factor);
  [[nodiscard]] std::int64_t factor(const Product &product) const;
  [[nodiscard]] std::int64_t constant() const { return factor({}); }
  [[nodiscard]] bool isConstant() const { return terms.size() == (constant() != 0 ? 1 : 0); }
  [[nodiscard]] bool uses(Symbol symbol) const;
  /// Whether its factors can be multiplied without overflow.
  [[nodiscard]] bool isSmall() const;
  [[nodiscard]] Polynomial substituted(llvm::function_ref<Polynomial(Symbol)> value) const;

  auto operator<=>(const Polynomial &) const = default;
};

Polynomial operator+(Polynomial a, const Polynomial &b);
Polynomial operator-(Polynomial a, const Polynomial &b);
Polynomial operator*(const Polynomial &a, const Polynomial &b);

class Constraints {
public:
  Constraints &atMost(const Polynomial &low, const Polynomial &high);
  Constraints &equal(const Polynomial &a, const Polynomial &b) { return atMost(a, b).atMost(b, a); }

  /// False only if no integers satisfy them all.
  [[nodiscard]] bool mayHold() const;
  [[nodiscard]] bool provesAtMost(const Polynomial &low, const Polynomial &high) const {
    return !Constraints(*this).atMost(high + 1, low).mayHold();
  }

private:
  /// None is negative.
  std::vector<Polynomial> rows_;
};

} // namespace lanelint::ast
