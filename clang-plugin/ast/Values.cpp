#include "clang-plugin/ast/Values.h"

#include "clang-plugin/ast/Configuration.h"

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kLeastBits = 32;
constexpr size_t kMostTerms = 32;

std::optional<Polynomial> ifSmall(const Polynomial &value) {
  return value.isSmall() && value.terms.size() <= kMostTerms ? std::optional(value) : std::nullopt;
}

bool keepsLowBits(const CastExpr &conversion, const Variables &scope) {
  const Expr *operand = conversion.getSubExpr();
  if (!operand->getType()->isIntegralOrEnumerationType() ||
      (isa<ExplicitCastExpr>(conversion) &&
       configurableTypesOf(&conversion, scope) != configurableTypesOf(operand, scope)))
    return false;
  return scope.ast.getIntWidth(conversion.getType()) >= kLeastBits ||
         ASTContext::hasSameUnqualifiedType(operand->getType(), conversion.getType());
}

using Atom = llvm::function_ref<std::optional<Polynomial>(const Expr &)>;
using Definitions = std::map<const Expr *, std::optional<Polynomial>>;

/// `known` keeps a chain of variables that each use the one before from taking exponential time.
std::optional<Polynomial> expand(const Expr *expression, const Variables &scope, Atom atom,
                                 Definitions &known) {
  if (!expression->getType()->isIntegralOrEnumerationType() || expression->isValueDependent())
    return std::nullopt;
  if (isSetting(*expression, scope))
    return atom(*expression);
  const auto inner = [&](const Expr *part) { return expand(part, scope, atom, known); };
  if (const auto *enclosed = dyn_cast<ParenExpr>(expression))
    return inner(enclosed->getSubExpr());
  if (expression->isEvaluatable(scope.ast) && !expression->HasSideEffects(scope.ast) &&
      settingsOf(expression, scope).empty())
    if (const auto number = constantOf(expression, scope.ast))
      return *number != INT64_MIN ? ifSmall(*number) : std::nullopt;

  const auto *conversion = dyn_cast<CastExpr>(expression);
  const auto *unary = dyn_cast<UnaryOperator>(expression);
  const auto *binary = dyn_cast<BinaryOperator>(expression);
  if (conversion && keepsLowBits(*conversion, scope))
    return inner(conversion->getSubExpr());
  if (const Expr *definition =
          isa<DeclRefExpr>(expression) ? scope.definitionOf(variableOf(expression)) : nullptr) {
    if (!known.contains(definition))
      known.emplace(definition, inner(definition));
    if (known[definition])
      return known[definition];
  }
  if (unary && unary->getOpcode() == UO_Minus)
    if (const auto value = inner(unary->getSubExpr()))
      return *value * -1;
  if (binary && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul)) {
    const auto left = inner(binary->getLHS());
    const auto right = inner(binary->getRHS());
    if (left && right && binary->getOpcode() == BO_Mul)
      return ifSmall(*left * *right);
    if (left && right)
      return ifSmall(binary->getOpcode() == BO_Add ? *left + *right : *left - *right);
  }
  return atom(*expression);
}

} // namespace

std::optional<Polynomial> polynomialOf(const Expr *expression, const Variables &scope, Atom atom) {
  Definitions known;
  return expand(expression, scope, atom, known);
}

Symbol Symbols::add() {
  meanings_.emplace_back();
  return meanings_.size() - 1;
}

std::pair<Symbol, bool> Symbols::find(const Expr &expression, const Variables &scope,
                                      const Expr *object) {
  const auto isKnown = [&](const Meaning &other) {
    if (object || other.object)
      return object && other.object && isSame(*object, *other.object, scope) &&
             declarationNamedBy(expression) == declarationNamedBy(*other.expression);
    return other.expression && isSame(*other.expression, expression, scope);
  };
  if (const auto known = llvm::find_if(meanings_, isKnown); known != meanings_.end())
    return {known - meanings_.begin(), false};
  meanings_.push_back({&expression, object});
  return {meanings_.size() - 1, true};
}

} // namespace lanelint::ast
