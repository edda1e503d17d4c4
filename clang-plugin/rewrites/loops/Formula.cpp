#include "clang-plugin/rewrites/loops/Formula.h"

#include "core/Text.h"

namespace lanelint::loops {

using namespace clang;

Formula Formula::term(std::string spelled) {
  Formula made;
  made.terms_.emplace_back(std::move(spelled), 1);
  return made;
}

std::optional<Formula> Formula::of(const Expr *expression, const SourceEditor &source) {
  const Expr *bare = expression->IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(bare);
  if (!bare->getExprLoc().isMacroID()) {
    if (const auto *inner = dyn_cast<ParenExpr>(bare); inner && !inner->getLParen().isMacroID())
      return of(inner->getSubExpr(), source);
    if (const auto *number = dyn_cast<IntegerLiteral>(bare);
        number && number->getType()->isSpecificBuiltinType(BuiltinType::Int))
      return Formula(number->getValue().getSExtValue());
    if (binary && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul)) {
      const auto left = of(binary->getLHS(), source);
      const auto right = of(binary->getRHS(), source);
      if (left && right && binary->getOpcode() == BO_Mul)
        return *left * *right;
      if (left && right)
        return binary->getOpcode() == BO_Add ? *left + *right : *left - *right;
    }
  }
  const std::string spelled = source.text(bare->getSourceRange());
  if (spelled.empty() || StringRef(spelled).find_first_of("\r\n") != StringRef::npos)
    return std::nullopt;
  const bool loose =
      (binary && (binary->getOpcode() != BO_Div || bare->getExprLoc().isMacroID())) ||
      isa<ConditionalOperator>(bare);
  return term(loose ? "(" + spelled + ")" : spelled);
}

Formula Formula::operator+(const Formula &other) const {
  Formula sum = *this;
  sum.number_ += other.number_;
  for (const auto &[spelled, factor] : other.terms_) {
    const auto known =
        std::ranges::find(sum.terms_, spelled, [](const auto &t) { return t.first; });
    if (known == sum.terms_.end())
      sum.terms_.emplace_back(spelled, factor);
    else
      known->second += factor;
  }
  llvm::erase_if(sum.terms_, [](const auto &term) { return term.second == 0; });
  return sum;
}

Formula Formula::operator*(const Formula &other) const {
  if (!other.isNumber())
    return isNumber() ? other * *this : term(operand() + " * " + other.operand());
  Formula product(number_ * other.number_);
  for (const auto &[spelled, factor] : terms_)
    if (other.number_ != 0)
      product.terms_.emplace_back(spelled, factor * other.number_);
  return product;
}

Formula Formula::operator/(std::int64_t divisor) const {
  return isNumber() ? Formula(number_ / divisor) : term(text("{0} / {1}", operand(), divisor));
}

std::int64_t Formula::factorOf(StringRef spelled) const {
  for (const auto &[own, factor] : terms_)
    if (own == spelled)
      return factor;
  return 0;
}

std::string Formula::str() const {
  std::string all;
  const auto append = [&](std::int64_t factor, const std::string &part) {
    if (!all.empty())
      all += factor < 0 ? " - " : " + ";
    else if (factor < 0)
      all += part.starts_with('-') ? "- " : "-";
    all += part;
  };
  for (const auto &[spelled, factor] : terms_)
    append(factor, std::abs(factor) == 1 ? spelled : text("{0} * {1}", spelled, std::abs(factor)));
  if (number_ != 0 || all.empty())
    append(number_, std::to_string(std::abs(number_)));
  return all;
}

std::string Formula::operand() const {
  const std::string all = str();
  return llvm::all_of(all, [](char c) { return llvm::isAlnum(c) || c == '_'; }) ? all
                                                                                : "(" + all + ")";
}

} // namespace lanelint::loops
