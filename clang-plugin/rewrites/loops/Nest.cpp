#include "clang-plugin/rewrites/loops/Nest.h"

#include "clang-plugin/facts/Ast.h"

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr unsigned kDivisionCost = 12;
constexpr unsigned kCallCost = 2;

const Stmt *withoutCleanups(const Stmt *statement) {
  const auto *expression = dyn_cast_or_null<Expr>(statement);
  return expression ? expression->IgnoreImplicit()->IgnoreParens() : statement;
}

} // namespace

bool Level::countsUp() const {
  return stride == 1 && counter && first && last && variableOf(test->getLHS()) == counter &&
         test->getOpcode() != BO_NE &&
         (test->getLHS()->getType()->isSignedIntegerType() ==
              counter->getType()->isSignedIntegerType() ||
          (first->isConstant() && first->constant() >= 0));
}

std::optional<std::int64_t> Level::trips() const {
  if (stride == 0 || !first || !last || !(*last - *first).isConstant())
    return std::nullopt;
  return std::max<std::int64_t>(0, ((*last - *first).constant() + stride) / stride);
}

bool Access::movesWith(const Level &loop) const {
  return llvm::any_of(place.subscripts, [&](const std::optional<Affine> &subscript) {
    return !subscript || subscript->uses(loop.symbol);
  });
}

bool Access::isContiguousIn(const Level &loop) const {
  return llvm::all_of(place.subscripts, [&](const std::optional<Affine> &subscript) {
    if (!subscript || !subscript->uses(loop.symbol))
      return subscript.has_value();
    const std::int64_t factor = subscript->factor({loop.symbol});
    return &subscript == &place.subscripts.back() && std::abs(factor * loop.stride) == 1 &&
           !(*subscript - Affine::of(loop.symbol) * factor).uses(loop.symbol);
  });
}

Affine Nest::symbolFor(const Expr *expression) const {
  const auto known = llvm::find_if(
      symbols_, [&](const Expr *other) { return other && isSame(*other, *expression, ast); });
  if (known != symbols_.end())
    return Affine::of(known - symbols_.begin());
  Affine made = Affine::of(symbols_.size());
  symbols_.push_back(expression);
  if (const auto *quotient = dyn_cast<BinaryOperator>(expression);
      quotient && quotient->getOpcode() == BO_Div && quotient->getType()->isSignedIntegerType()) {
    const auto whole = valueOf(quotient->getLHS());
    const auto parts = valueOf(quotient->getRHS());
    if (whole && parts && parts->isConstant() && parts->constant() > 0)
      facts_.atMost(made * *parts, *whole + *parts - 1).atMost(*whole - *parts + 1, made * *parts);
  }
  return made;
}

std::optional<Affine> Nest::valueOf(const Expr *expression) const {
  const Expr *bare = expression->IgnoreParens();
  const auto small = [](const Affine &v) { return v.isSmall() ? std::optional(v) : std::nullopt; };
  if (!bare->getType()->isIntegralOrEnumerationType() || bare->isValueDependent())
    return std::nullopt;
  if (Expr::EvalResult result; bare->EvaluateAsInt(result, ast) && !bare->HasSideEffects(ast)) {
    const std::optional<std::int64_t> number = result.Val.getInt().tryExtValue();
    return number && *number != INT64_MIN ? small(*number) : std::nullopt;
  }
  if (const auto *cast = dyn_cast<CastExpr>(bare)) {
    const QualType from = cast->getSubExpr()->getType();
    if (from->isIntegralOrEnumerationType() &&
        ast.getIntWidth(from) <= ast.getIntWidth(cast->getType()) &&
        (ASTContext::hasSameUnqualifiedType(from, cast->getType()) ||
         ast.getIntWidth(cast->getType()) >= ast.getIntWidth(ast.IntTy)))
      return valueOf(cast->getSubExpr());
  } else if (const VarDecl *variable = variableOf(bare)) {
    for (const Level &level : llvm::reverse(levels))
      if (level.counter == variable && variables.isWithin(bare, level.loop))
        return Affine::of(level.symbol);
    if (const Expr *definition = variables.definitionOf(variable))
      if (auto value = valueOf(definition))
        return value;
  } else if (const auto *unary = dyn_cast<UnaryOperator>(bare);
             unary && unary->getOpcode() == UO_Minus) {
    const auto value = valueOf(unary->getSubExpr());
    return value ? std::optional(*value * -1) : std::nullopt;
  } else if (const auto *binary = dyn_cast<BinaryOperator>(bare);
             binary && (binary->isAdditiveOp() || binary->getOpcode() == BO_Mul)) {
    const auto left = valueOf(binary->getLHS());
    const auto right = valueOf(binary->getRHS());
    if (left && right && binary->getOpcode() == BO_Mul)
      return small(*left * *right);
    if (left && right)
      return small(binary->getOpcode() == BO_Add ? *left + *right : *left - *right);
  }
  return isInvariant(bare) ? std::optional(symbolFor(bare)) : std::nullopt;
}

bool Nest::isInvariant(const Affine &value) const {
  return llvm::none_of(levels, [&](const Level &level) { return value.uses(level.symbol); });
}

bool Nest::isInvariant(const Expr *expression) const {
  return !anyWithin(expression, [&](const Stmt &node) {
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(cast<Expr>(&node)) : nullptr;
    return variable && (variables.isWrittenIn(variable, top().loop) ||
                        variables.isDeclaredIn(variable, top().loop));
  });
}

std::vector<const Access *> Nest::accessesIn(const Stmt *statement) const {
  std::vector<const Access *> found;
  for (const Access &access : accesses)
    if (variables.isWithin(access.expression, statement))
      found.push_back(&access);
  return found;
}

std::vector<const VarDecl *> Nest::writtenScalars() const {
  std::vector<const VarDecl *> found;
  for (const Access &access : accesses)
    if (access.scalar && access.writes && !llvm::is_contained(found, access.scalar))
      found.push_back(access.scalar);
  return found;
}

bool Nest::isPrivate(const VarDecl *scalar, const Level &level) const {
  if (variables.isDeclaredIn(scalar, level.body))
    return true;
  for (const Access *access : accessesIn(level.loop))
    if (access->scalar == scalar)
      return access->writes && !access->conditional && access->level == &level;
  return true;
}

Constraints Nest::boundsOf(const Level &level) const {
  Constraints bounds = facts_;
  for (const Level *loop = &level; loop; loop = loop->outer) {
    const Affine sign = loop->stride < 0 ? -1 : 1;
    if (loop->first)
      bounds.atMost(*loop->first * sign, Affine::of(loop->symbol) * sign);
    if (loop->last)
      bounds.atMost(Affine::of(loop->symbol) * sign, *loop->last * sign);
  }
  return bounds;
}

const BinaryOperator *assignmentOf(const Stmt *statement) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(withoutCleanups(statement));
  return binary && binary->getOpcode() == BO_Assign ? binary : nullptr;
}

std::optional<Update> updateOf(const Stmt *statement, const ASTContext &ast) {
  statement = withoutCleanups(statement);
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(statement);
      unary && unary->isIncrementDecrementOp())
    return Update{unary->getSubExpr(), nullptr, unary->isIncrementOp() ? BO_Add : BO_Sub};
  std::optional<Update> update;
  if (const auto *compound = dyn_cast_or_null<CompoundAssignOperator>(statement)) {
    update = {compound->getLHS(), compound->getRHS(),
              BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())};
  } else if (const BinaryOperator *plain = assignmentOf(statement)) {
    const auto *value = dyn_cast<BinaryOperator>(plain->getRHS()->IgnoreParenImpCasts());
    if (value && isSame(*plain->getLHS(), *value->getLHS(), ast))
      update = {plain->getLHS(), value->getRHS(), value->getOpcode()};
    else if (value && value->getOpcode() != BO_Sub &&
             isSame(*plain->getLHS(), *value->getRHS(), ast))
      update = {plain->getLHS(), value->getLHS(), value->getOpcode()};
  }
  return update && llvm::is_contained({BO_Add, BO_Sub, BO_Mul}, update->operation) ? update
                                                                                   : std::nullopt;
}

unsigned costOf(const Stmt *statement) {
  if (!statement)
    return 0;
  // Addressing costs next to nothing.
  const auto *call = dyn_cast<CXXOperatorCallExpr>(statement);
  if (isa<ArraySubscriptExpr>(statement) || (call && call->getOperator() == OO_Subscript))
    return 1;
  unsigned cost = isa<CallExpr>(statement) ? kCallCost : 0;
  if (const auto *binary = dyn_cast<BinaryOperator>(statement)) {
    const bool divides = binary->getOpcode() == BO_Div || binary->getOpcode() == BO_DivAssign;
    cost += divides && binary->getType()->isFloatingType() ? kDivisionCost : 0;
    cost += (binary->getOpcode() == BO_Assign ? 0 : 1) + (binary->isCompoundAssignmentOp() ? 1 : 0);
  }
  for (const Stmt *child : statement->children())
    cost += costOf(child);
  return cost;
}

} // namespace lanelint::loops
