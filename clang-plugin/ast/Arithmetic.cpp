// What formulas mean and what is known of them. ArithmeticText.cpp spells them.
#include "clang-plugin/ast/Arithmetic.h"

#include "clang-plugin/ast/Configuration.h"
#include "core/Text.h"

namespace lanelint::ast {

using namespace clang;

namespace {

/// The constraints cannot hold numbers as large as 2^31 and 2^63, so those two are symbols.
constexpr Symbol kHalfOf32Bits = 0;
constexpr Symbol kHalfOf64Bits = 1;
constexpr std::int64_t kLessThan32Bits = 1 << 27;
/// Less than the true ratio of the two, and small enough to be multiplied.
constexpr std::int64_t kRatioOfHalves = 1 << 10;
constexpr unsigned kWidestNumber = 16;

} // namespace

Arithmetic::Arithmetic(const Variables &scope) : scope_(&scope), terms_(2) {
  known_.atMost(kLessThan32Bits, Polynomial::of(kHalfOf32Bits))
      .atMost(Polynomial::of(kHalfOf32Bits) * kRatioOfHalves, Polynomial::of(kHalfOf64Bits));
}

std::pair<Polynomial, Polynomial> Arithmetic::limitsOf(QualType type) const {
  const unsigned bits = scope_->ast.getIntWidth(type);
  const Polynomial half = bits <= kWidestNumber
                              ? Polynomial(1 << (bits - 1))
                              : Polynomial::of(bits > 32 ? kHalfOf64Bits : kHalfOf32Bits);
  return type->isSignedIntegerOrEnumerationType() ? std::pair(half * -1, half - 1)
                                                  : std::pair(Polynomial(0), half * 2 - 1);
}

Polynomial Arithmetic::folded(const Polynomial &value) const {
  return value.substituted([&](Symbol symbol) {
    return terms_[symbol].constant ? Polynomial(*terms_[symbol].constant) : Polynomial::of(symbol);
  });
}

void Arithmetic::assume(const Polynomial &low, const Polynomial &high) {
  known_.atMost(folded(low), folded(high));
}

void Arithmetic::assumeFits(const Polynomial &value, QualType type) {
  const auto [least, most] = limitsOf(type);
  assume(least, value);
  assume(value, most);
}

bool Arithmetic::proves(const Polynomial &low, const Polynomial &high) const {
  const Polynomial difference = folded(high - low);
  if (!difference.isSmall())
    return false;
  // To the constraints a product is an unknown of its own, so they are told its sign and its size.
  Constraints known = known_;
  for (const Polynomial::Product &product : llvm::make_first_range(difference.terms)) {
    if (product.size() < 2)
      continue;
    Polynomial whole;
    whole.add(product, 1);
    if (llvm::all_of(product, [&](Symbol factor) { return proves(0, Polynomial::of(factor)); }))
      known.atMost(0, whole);
    if (product.size() == 2 && llvm::all_of(product, [&](Symbol factor) {
          return fits(Polynomial::of(factor), scope_->ast.IntTy);
        }))
      known.atMost(whole * 2, Polynomial::of(kHalfOf64Bits))
          .atMost(whole * -2, Polynomial::of(kHalfOf64Bits));
  }
  return known.provesAtMost(0, difference);
}

bool Arithmetic::fits(const Polynomial &value, QualType type) const {
  const auto [least, most] = limitsOf(type);
  return proves(least, value) && proves(value, most);
}

bool Arithmetic::mentions(const Polynomial &value, const VarDecl *variable) const {
  return llvm::any_of(llvm::enumerate(terms_), [&](const auto &term) {
    return value.uses(term.index()) &&
           (term.value().variable == variable || ast::mentions(term.value().source, variable));
  });
}

Polynomial Arithmetic::add(Term term) {
  const unsigned bits = scope_->ast.getIntWidth(term.type);
  failed_ |= term.text.empty() || StringRef(term.text).find_first_of("\r\n") != StringRef::npos ||
             (bits > kWidestNumber && bits != 32 && bits != 64);
  for (const auto [symbol, known] : llvm::enumerate(terms_))
    if (symbol > kHalfOf64Bits && known.text == term.text)
      return Polynomial::of(symbol);
  terms_.push_back(std::move(term));
  Polynomial made = Polynomial::of(terms_.size() - 1);
  assumeFits(made, terms_.back().type);
  return made;
}

Polynomial Arithmetic::termFor(const Expr &expression) {
  const ASTContext &ast = scope_->ast;
  const QualType type = expression.getType().getUnqualifiedType();
  std::string written = scope_->program.source.text(expression.getSourceRange());
  if (!written.empty() && unconverted(&expression, ast) != bare(&expression))
    written = cast(type.getAsString(ast.getPrintingPolicy()), written);
  else if (!written.empty() &&
           (isa<BinaryOperator, ConditionalOperator>(expression.IgnoreImplicit()) ||
            // `-DN=1<<8` has no parentheses of its own.
            (expression.getBeginLoc().isMacroID() &&
             isSetting(*expression.IgnoreImplicit(), *scope_))))
    written = "(" + written + ")";
  std::optional<std::int64_t> number = constantOf(&expression, ast);
  if (number && (*number == INT64_MIN || !Polynomial(*number).isSmall() ||
                 !settingsOf(&expression, *scope_).empty()))
    number.reset();
  return add({std::move(written), type, number, &expression});
}

Polynomial Arithmetic::valueOf(const VarDecl *variable, StringRef name) {
  failed_ |= !configurableTypeOf(*variable, *scope_).empty();
  return add({.text = (name.empty() ? variable->getName() : name).str(),
              .type = variable->getType().getNonReferenceType().getUnqualifiedType(),
              .variable = variable});
}

Polynomial Arithmetic::valueOf(const Expr *expression) {
  const ASTContext &ast = scope_->ast;
  const QualType type = expression->getType();
  if (!type->isIntegralOrEnumerationType() || !configurableTypesOf(expression, *scope_).empty()) {
    failed_ = true;
    return 0;
  }
  if (const auto *conversion = dyn_cast<CastExpr>(expression);
      conversion && conversion->getSubExpr()->getType()->isIntegralOrEnumerationType() &&
      (isa<ImplicitCastExpr>(conversion) || !conversion->getBeginLoc().isMacroID())) {
    const Polynomial operand = valueOf(conversion->getSubExpr());
    return fits(operand, type) ? operand : termFor(*expression);
  }
  if (expression->getExprLoc().isMacroID())
    return termFor(*expression);
  if (const auto *enclosed = dyn_cast<ParenExpr>(expression))
    return valueOf(enclosed->getSubExpr());
  if (const auto number =
          isa<IntegerLiteral>(expression) ? constantOf(expression, ast) : std::nullopt;
      number && Polynomial(*number).isSmall())
    return *number;
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  if (!binary || !binary->getLHS()->getType()->isIntegerType() ||
      !llvm::is_contained({BO_Add, BO_Sub, BO_Mul, BO_Div}, binary->getOpcode()))
    return termFor(*expression);

  const Polynomial left = valueOf(binary->getLHS());
  const Polynomial right = valueOf(binary->getRHS());
  if (binary->getOpcode() == BO_Div)
    return right.isConstant() && right.constant() > 0 && spell(left) &&
                   !anyWithin(binary,
                              [&](const Stmt &part) {
                                return variableOf(&part) &&
                                       scope_->isWrittenIn(variableOf(&part), nullptr);
                              })
               ? quotient(left, right.constant())
               : termFor(*expression);
  if (binary->getOpcode() == BO_Mul && !folded(left).isConstant() && !folded(right).isConstant())
    return termFor(*expression);
  Polynomial value = binary->getOpcode() == BO_Mul
                         ? left * right
                         : left + right * (binary->getOpcode() == BO_Sub ? -1 : 1);
  if (type->isSignedIntegerType() && !ast.getLangOpts().isSignedOverflowDefined() &&
      value.isSmall())
    assumeFits(value, type);
  return value.isSmall() && fits(value, type) ? value : termFor(*expression);
}

Polynomial Arithmetic::quotient(const Polynomial &dividend, std::int64_t divisor) {
  if (dividend.isConstant())
    return dividend.constant() / divisor;
  const std::optional<Spelled> whole = spell(dividend);
  if (!whole) {
    failed_ = true;
    return 0;
  }
  const Polynomial number = folded(dividend);
  Polynomial result =
      add({text("{0} / {1}", asOperand(whole->text), divisor), whole->type,
           number.isConstant() ? std::optional(number.constant() / divisor) : std::nullopt});
  assume(result * divisor, dividend + (proves(0, dividend) ? 0 : divisor - 1));
  assume(dividend - (divisor - 1), result * divisor);
  return result;
}

Arithmetic::Range Arithmetic::enter(const LoopLevel &loop, Exit exit, StringRef name) {
  Range range{valueOf(loop.start), valueOf(loop.counter)};
  // No loop lives to see 2^61 iterations.
  const auto assumeReachable = [&](const Polynomial &value) {
    assume((value - range.first) * 4, Polynomial::of(kHalfOf64Bits));
  };
  assume(range.first, range.counter);
  assumeReachable(range.counter);
  const Polynomial lead = valueOf(loop.test->getLHS()) - range.counter;
  range.end = valueOf(loop.test->getRHS()) - lead + (loop.test->getOpcode() == BO_LE ? 1 : 0);
  failed_ |= mentions(range.end, loop.counter) || loop.stride < 1 ||
             !llvm::is_contained({BO_LT, BO_LE}, loop.test->getOpcode());
  if (!name.empty()) {
    range.counter = valueOf(loop.counter, name);
    assume(range.first, range.counter);
    assumeReachable(range.counter);
  }
  assume(range.counter + 1, range.end);
  if (exit == Exit::AtBound) {
    assumeFits(range.end, loop.counter->getType());
    assumeReachable(range.end);
  }
  return range;
}

} // namespace lanelint::ast
