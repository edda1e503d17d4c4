// Arithmetic on the author's own spelling, so that a new bound keeps its macros and constants.
#pragma once

#include "clang-plugin/rewrites/SourceEditor.h"

namespace lanelint::loops {

/// A number plus multiples of pieces of source text.
class Formula {
public:
  Formula(std::int64_t number = 0) : number_(number) {}
  /// `spelled` must bind at least as tightly as a product.
  static Formula term(std::string spelled);
  /// Empty if it cannot be quoted.
  static std::optional<Formula> of(const clang::Expr *expression, const SourceEditor &source);

  [[nodiscard]] Formula operator+(const Formula &other) const;
  [[nodiscard]] Formula operator-(const Formula &other) const { return *this + other * -1; }
  [[nodiscard]] Formula operator*(const Formula &other) const;
  /// Rounds toward zero.
  [[nodiscard]] Formula operator/(std::int64_t divisor) const;

  [[nodiscard]] bool isNumber() const { return terms_.empty(); }
  [[nodiscard]] std::int64_t factorOf(llvm::StringRef spelled) const;
  [[nodiscard]] std::string str() const;
  /// In parentheses, unless it is a name or a number.
  [[nodiscard]] std::string operand() const;

private:
  std::vector<std::pair<std::string, std::int64_t>> terms_;
  std::int64_t number_ = 0;
};

} // namespace lanelint::loops
