// Integer expressions over symbols, and systems of inequalities between them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <vector>

namespace lanelint::loops {

/// A loop's counter, or a value that no iteration changes.
using Symbol = unsigned;

/// A sum of products of symbols. A product of several, such as `i * n`, is an unknown of its own.
struct Affine {
  using Product = std::vector<Symbol>;
  /// The empty product holds the constant. No factor is zero.
  std::map<Product, std::int64_t> terms;

  Affine() = default;
  Affine(std::int64_t number) { add({}, number); }
  static Affine of(Symbol symbol);

  void add(const Product &product, std::int64_t factor);
  [[nodiscard]] std::int64_t factor(const Product &product) const;
  [[nodiscard]] std::int64_t constant() const { return factor({}); }
  [[nodiscard]] bool isConstant() const { return terms.size() == (constant() != 0 ? 1 : 0); }
  [[nodiscard]] bool uses(Symbol symbol) const;
  /// Whether its factors can be multiplied without overflow.
  [[nodiscard]] bool isSmall() const;
  [[nodiscard]] Affine substituted(llvm::function_ref<Affine(Symbol)> value) const;

  auto operator<=>(const Affine &) const = default;
};

Affine operator+(Affine a, const Affine &b);
Affine operator-(Affine a, const Affine &b);
Affine operator*(const Affine &a, const Affine &b);

class Constraints {
public:
  Constraints &atMost(const Affine &low, const Affine &high);
  Constraints &equal(const Affine &a, const Affine &b) { return atMost(a, b).atMost(b, a); }

  /// False only if no integers satisfy them all.
  [[nodiscard]] bool mayHold() const;
  [[nodiscard]] bool provesAtMost(const Affine &low, const Affine &high) const {
    return !Constraints(*this).atMost(high + 1, low).mayHold();
  }

private:
  /// None is negative.
  std::vector<Affine> rows_;
};

} // namespace lanelint::loops
