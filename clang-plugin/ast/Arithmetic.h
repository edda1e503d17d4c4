// Integer formulas for new code. A formula is a polynomial over terms, each of which is a piece of
// the source with its C type. It is spelled only if every step of the result can be proved to fit
// the type in which C computes it, given what the old code shows about the terms.
#pragma once

#include "clang-plugin/ast/Nest.h"

namespace lanelint::ast {

/// Holds what is known at one place in the new code. A copy may be told more.
class Arithmetic {
public:
  explicit Arithmetic(const Variables &scope);

  /// The exact value. The old code must evaluate the expression too, which shows that its signed
  /// steps do not overflow. Any part that may wrap becomes a term as it stands.
  Polynomial valueOf(const clang::Expr *expression);
  /// A variable, or a new one of the same type that is called `name`.
  Polynomial valueOf(const clang::VarDecl *variable, llvm::StringRef name = {});
  /// Rounds toward zero.
  Polynomial quotient(const Polynomial &dividend, std::int64_t divisor);

  void assume(const Polynomial &low, const Polynomial &high);
  void assumeFits(const Polynomial &value, clang::QualType type);

  /// The counter's first value, its value now, and the first that a stride of 1 would not reach.
  struct Range {
    Polynomial first;
    Polynomial counter;
    Polynomial end;
  };
  enum class Exit : std::uint8_t { AtBound, MayBeEarly };
  /// Assumes that a rising loop is in some iteration. `name` stands for its counter.
  Range enter(const LoopLevel &loop, Exit exit = Exit::AtBound, llvm::StringRef name = {});

  [[nodiscard]] bool proves(const Polynomial &low, const Polynomial &high) const;
  [[nodiscard]] bool fits(const Polynomial &value, clang::QualType type) const;
  /// Whether some term of it names a variable.
  [[nodiscard]] bool mentions(const Polynomial &value, const clang::VarDecl *variable) const;

  struct Spelled {
    std::string text;
    clang::QualType type;
  };
  /// In the types of its terms if it can be, and else in `long long`.
  [[nodiscard]] std::optional<Spelled> spell(const Polynomial &value) const;
  /// With the type of a variable, which the source calls `typeName`.
  [[nodiscard]] std::optional<std::string>
  spellAs(const Polynomial &value, const clang::VarDecl &like, llvm::StringRef typeName) const;
  /// A test of `low <= high`; an empty one if that is known.
  [[nodiscard]] std::optional<std::string> spellAtMost(const Polynomial &low,
                                                       const Polynomial &high) const;
  /// A cast in the file's language.
  [[nodiscard]] std::string cast(llvm::StringRef typeName, llvm::StringRef value) const;

private:
  struct Term {
    std::string text;
    clang::QualType type;
    std::optional<std::int64_t> constant;
    /// What it was read from, if anything.
    const clang::Expr *source = nullptr;
    const clang::VarDecl *variable = nullptr;
  };
  struct Step {
    Spelled spelled;
    Polynomial value;
  };
  enum class Width : std::uint8_t { Own, Wide };

  Polynomial add(Term term);
  Polynomial termFor(const clang::Expr &expression);
  [[nodiscard]] std::pair<Polynomial, Polynomial> limitsOf(clang::QualType type) const;
  /// With the numbers that its constant terms stand for.
  [[nodiscard]] Polynomial folded(const Polynomial &value) const;
  [[nodiscard]] std::optional<Step> apply(const Step &left, char operation,
                                          const Step &right) const;
  [[nodiscard]] std::optional<Step> spellProduct(const Polynomial::Product &product,
                                                 std::int64_t factor, Width width,
                                                 bool leads) const;
  [[nodiscard]] std::optional<Step> spellSum(const Polynomial &value, Width width) const;

  const Variables *scope_;
  std::vector<Term> terms_;
  Constraints known_;
  /// Some term cannot be quoted, or has another type in another build.
  bool failed_ = false;
};

/// In parentheses, unless it is a name, a number, a call or the like.
std::string asOperand(llvm::StringRef text);

/// Whether new code in this function may use C++. A plain function in a `.h` file may serve C too.
bool allowsCxx(const Variables &scope);

} // namespace lanelint::ast
