// Spells formulas one operator at a time, and follows C's conversions to see that none wraps.
#include "clang-plugin/ast/Arithmetic.h"

#include "core/Text.h"

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr StringRef kWideType = "long long";

QualType promoted(QualType type, const ASTContext &ast) {
  if (const auto *list = type->getAsEnumDecl())
    type = list->getPromotionType();
  return ast.isPromotableIntegerType(type) ? ast.getPromotedIntegerType(type) : type;
}

/// The usual arithmetic conversions, as far as width and sign go.
QualType commonType(QualType a, QualType b, const ASTContext &ast) {
  const auto rank = [&](QualType type) {
    return std::pair(ast.getIntWidth(type), type->isUnsignedIntegerType());
  };
  return rank(a) >= rank(b) ? a : b;
}

} // namespace

std::string asOperand(StringRef text) {
  int depth = 0;
  const bool isLoose = llvm::any_of(text, [&](char c) {
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    return depth == 0 && !llvm::isAlnum(c) && !StringRef("_.)]").contains(c);
  });
  return isLoose ? ("(" + text + ")").str() : text.str();
}

bool allowsCxx(const Variables &scope) {
  const FunctionDecl &function = scope.function;
  const auto isPlain = [](const ParmVarDecl *p) { return !p->getType()->isReferenceType(); };
  const bool mayServeC =
      StringRef(scope.program.source.placeOf(scope.start).file).ends_with(".h") &&
      function.getDeclContext()->getRedeclContext()->isTranslationUnit() &&
      !function.isTemplateInstantiation() && llvm::all_of(function.parameters(), isPlain);
  return scope.ast.getLangOpts().CPlusPlus11 && !mayServeC;
}

std::string Arithmetic::cast(StringRef typeName, StringRef value) const {
  return allowsCxx(*scope_) ? text("static_cast<{0}>({1})", typeName, value)
                            : text("({0}){1}", typeName, asOperand(value));
}

std::optional<Arithmetic::Step> Arithmetic::apply(const Step &left, char operation,
                                                  const Step &right) const {
  const QualType type = commonType(left.spelled.type, right.spelled.type, scope_->ast);
  Step result{{text("{0} {1} {2}", left.spelled.text, operation, right.spelled.text), type},
              operation == '*' ? left.value * right.value
                               : left.value + right.value * (operation == '-' ? -1 : 1)};
  const bool holds = result.value.isSmall() && fits(left.value, type) && fits(right.value, type) &&
                     fits(result.value, type);
  return holds ? std::optional(result) : std::nullopt;
}

std::optional<Arithmetic::Step> Arithmetic::spellProduct(const Polynomial::Product &product,
                                                         std::int64_t factor, Width width,
                                                         bool leads) const {
  const ASTContext &ast = scope_->ast;
  Step number{{std::to_string(factor), ast.IntTy}, factor};
  std::optional<Step> result;
  for (const Symbol symbol : product) {
    const Term &term = terms_[symbol];
    Step next{{result ? asOperand(term.text) : term.text, promoted(term.type, ast)},
              Polynomial::of(symbol)};
    const bool startsStep = !result && (leads || factor != 1 || product.size() > 1);
    if (width == Width::Wide &&
        (startsStep || commonType(ast.LongLongTy, next.spelled.type, ast) != ast.LongLongTy)) {
      if (!fits(next.value, ast.LongLongTy))
        return std::nullopt;
      next.spelled = {cast(kWideType, term.text), ast.LongLongTy};
    }
    result = result ? apply(*result, '*', next) : next;
    if (!result)
      return std::nullopt;
  }
  if (!result)
    return number;
  return factor == 1 ? result : apply(*result, '*', number);
}

std::optional<Arithmetic::Step> Arithmetic::spellSum(const Polynomial &value, Width width) const {
  if (failed_ || !value.isSmall())
    return std::nullopt;
  if (value.isConstant())
    return spellProduct({}, value.constant(), width, /*leads=*/true);
  // What is added comes first and the number last, unless only the number is added.
  std::vector<std::pair<Polynomial::Product, std::int64_t>> parts(value.terms.begin(),
                                                                  value.terms.end());
  llvm::stable_sort(parts, [](const auto &a, const auto &b) {
    return std::pair(a.first.empty(), a.second < 0) < std::pair(b.first.empty(), b.second < 0);
  });
  if (parts.front().second < 0) {
    if (value.constant() != 0)
      parts.pop_back();
    parts.insert(parts.begin(), {{}, value.constant()});
  }
  std::optional<Step> sum;
  for (const auto &[product, factor] : parts) {
    const bool leads = !sum || sum->value.isConstant();
    const std::optional<Step> next =
        spellProduct(product, sum ? std::abs(factor) : factor, width, leads);
    sum = sum && next ? apply(*sum, factor < 0 ? '-' : '+', *next) : next;
    if (!sum)
      return std::nullopt;
  }
  return sum;
}

std::optional<Arithmetic::Spelled> Arithmetic::spell(const Polynomial &value) const {
  for (const Width width : {Width::Own, Width::Wide})
    if (std::optional<Step> step = spellSum(value, width))
      return step->spelled;
  return std::nullopt;
}

std::optional<std::string> Arithmetic::spellAs(const Polynomial &value, const VarDecl &like,
                                               StringRef typeName) const {
  const std::optional<Spelled> own = fits(value, like.getType()) ? spell(value) : std::nullopt;
  if (!own)
    return std::nullopt;
  const bool isNumber = folded(value).isConstant() && own->type == scope_->ast.IntTy;
  return isNumber || ASTContext::hasSameUnqualifiedType(own->type, like.getType())
             ? own->text
             : cast(typeName, own->text);
}

std::optional<std::string> Arithmetic::spellAtMost(const Polynomial &low,
                                                   const Polynomial &high) const {
  if (failed_)
    return std::nullopt;
  if (proves(low, high))
    return "";
  // The test is `lesser <= greater + slack`, with nothing subtracted on either side.
  Polynomial lesser;
  Polynomial greater;
  for (const auto &[product, factor] : (high - low).terms)
    if (!product.empty())
      (factor < 0 ? lesser : greater).add(product, std::abs(factor));
  const std::int64_t slack = (high - low).constant();
  struct Form {
    Polynomial left;
    StringRef relation;
    Polynomial right;
  };
  std::vector<Form> forms{{lesser, "<=", greater + slack}, {lesser - slack, "<=", greater}};
  if (lesser.isConstant())
    forms = {{greater, ">=", -slack}};
  else if (slack == -1 && !greater.isConstant())
    forms = {{lesser, "<", greater}};
  for (const Width width : {Width::Own, Width::Wide})
    for (const Form &form : forms) {
      const std::optional<Step> left = spellSum(form.left, width);
      const std::optional<Step> right = spellSum(form.right, width);
      const auto suits = [&](const Step &own, const Step &other) {
        return own.spelled.type->isUnsignedIntegerType() ||
               other.spelled.type->isSignedIntegerType() ||
               (folded(own.value).isConstant() && proves(0, own.value));
      };
      if (left && right && suits(*left, *right) && suits(*right, *left))
        return text("{0} {1} {2}", left->spelled.text, form.relation, right->spelled.text);
    }
  return std::nullopt;
}

} // namespace lanelint::ast
