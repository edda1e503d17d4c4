#include "clang-plugin/ast/Polynomial.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>
#include <set>

namespace lanelint::ast {

namespace {

constexpr std::int64_t kLargestFactor = 1 << 28;
constexpr size_t kMostRows = 300;

/// Divides by the common factor and rounds the constant down, which holds for integers only.
Polynomial tightened(const Polynomial &row) {
  std::int64_t common = 0;
  for (const auto &[product, factor] : row.terms)
    common = product.empty() ? common : std::gcd(common, factor);
  Polynomial result;
  for (const auto &[product, factor] : row.terms)
    result.add(product, llvm::divideFloorSigned(factor, std::max<std::int64_t>(common, 1)));
  return result;
}

/// The unknown whose elimination loses least and makes the fewest rows.
Polynomial::Product easiest(const std::set<Polynomial> &rows) {
  struct Count {
    std::int64_t largest = 0;
    int above = 0;
    int below = 0;
  };
  std::map<Polynomial::Product, Count> counts;
  for (const Polynomial &row : rows)
    for (const auto &[product, factor] : row.terms)
      if (!product.empty()) {
        Count &count = counts[product];
        count.largest = std::max(count.largest, std::abs(factor));
        ++(factor > 0 ? count.above : count.below);
      }
  return std::ranges::min_element(counts, {},
                                  [](const auto &entry) {
                                    return std::pair(entry.second.largest,
                                                     entry.second.above * entry.second.below);
                                  })
      ->first;
}

} // namespace

Polynomial Polynomial::of(Symbol symbol) {
  Polynomial made;
  made.add({symbol}, 1);
  return made;
}

void Polynomial::add(const Product &product, std::int64_t factor) {
  terms[product] += factor;
  if (terms[product] == 0)
    terms.erase(product);
}

std::int64_t Polynomial::factor(const Product &product) const {
  const auto found = terms.find(product);
  return found == terms.end() ? 0 : found->second;
}

bool Polynomial::uses(Symbol symbol) const {
  return llvm::any_of(terms,
                      [&](const auto &term) { return llvm::is_contained(term.first, symbol); });
}

bool Polynomial::isSmall() const {
  return llvm::all_of(terms,
                      [](const auto &term) { return std::abs(term.second) <= kLargestFactor; });
}

Polynomial Polynomial::substituted(llvm::function_ref<Polynomial(Symbol)> value) const {
  Polynomial sum;
  for (const auto &[product, factor] : terms) {
    Polynomial term = factor;
    for (const Symbol symbol : product)
      term = term * value(symbol);
    sum = sum + term;
  }
  return sum;
}

Polynomial operator+(Polynomial a, const Polynomial &b) {
  for (const auto &[product, factor] : b.terms)
    a.add(product, factor);
  return a;
}

Polynomial operator-(Polynomial a, const Polynomial &b) { return std::move(a) + b * -1; }

Polynomial operator*(const Polynomial &a, const Polynomial &b) {
  Polynomial result;
  for (const auto &[left, leftFactor] : a.terms)
    for (const auto &[right, rightFactor] : b.terms) {
      Polynomial::Product product;
      std::ranges::merge(left, right, std::back_inserter(product));
      result.add(product, leftFactor * rightFactor);
    }
  return result;
}

Constraints &Constraints::atMost(const Polynomial &low, const Polynomial &high) {
  rows_.push_back(high - low);
  return *this;
}

/// Fourier-Motzkin elimination. Dropping a row can only make the answer "yes".
bool Constraints::mayHold() const {
  std::vector<Polynomial> next = rows_;
  while (next.size() <= kMostRows) {
    std::set<Polynomial> rows;
    for (const Polynomial &row : std::exchange(next, {})) {
      if (row.isConstant() && row.constant() < 0)
        return false;
      if (Polynomial tight = tightened(row); !row.isConstant() && tight.isSmall())
        rows.insert(std::move(tight));
    }
    if (rows.empty())
      break;
    const Polynomial::Product unknown = easiest(rows);
    for (const Polynomial &row : rows) {
      const std::int64_t up = row.factor(unknown);
      if (up == 0)
        next.push_back(row);
      for (const Polynomial &other : rows)
        if (up > 0 && other.factor(unknown) < 0)
          next.push_back(other * up - row * other.factor(unknown));
    }
  }
  return true;
}

} // namespace lanelint::ast
