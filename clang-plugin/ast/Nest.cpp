#include "clang-plugin/ast/Nest.h"

#include "clang-plugin/ast/Configuration.h"

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kDivisionCost = 12;
constexpr unsigned kCallCost = 2;

} // namespace

bool LoopLevel::countsUp() const {
  return stride == 1 && counter && first && last && variableOf(test->getLHS()) == counter &&
         test->getOpcode() != BO_NE &&
         (test->getLHS()->getType()->isSignedIntegerType() ==
              counter->getType()->isSignedIntegerType() ||
          (first->isConstant() && first->constant() >= 0));
}

std::optional<std::int64_t> LoopLevel::trips() const {
  // In an unsigned test a negative value is a large one.
  if (stride == 0 || !first || !last || !first->isConstant() || !last->isConstant() ||
      (test && test->getLHS()->getType()->isUnsignedIntegerType() &&
       (first->constant() < 0 || variableOf(test->getLHS()) != counter)))
    return std::nullopt;
  return std::max<std::int64_t>(0, ((*last - *first).constant() + stride) / stride);
}

bool Access::movesWith(const LoopLevel &loop) const {
  return llvm::any_of(place.subscripts, [&](const std::optional<Polynomial> &subscript) {
    return !subscript || subscript->uses(loop.symbol);
  });
}

bool Access::isContiguousIn(const LoopLevel &loop) const {
  return llvm::all_of(place.subscripts, [&](const std::optional<Polynomial> &subscript) {
    if (!subscript || !subscript->uses(loop.symbol))
      return subscript.has_value();
    const std::int64_t factor = subscript->factor({loop.symbol});
    return &subscript == &place.subscripts.back() && std::abs(factor * loop.stride) == 1 &&
           !(*subscript - Polynomial::of(loop.symbol) * factor).uses(loop.symbol);
  });
}

std::optional<Polynomial> Nest::symbolFor(const MemberExpr &member, const Accessor *within) const {
  const Expr *object = member.getBase()->IgnoreParenImpCasts();
  for (; within && within->object && isa<CXXThisExpr>(object); within = within->caller)
    object = within->object->IgnoreParenImpCasts();
  if (within || !isInvariant(object))
    return std::nullopt;
  return Polynomial::of(symbols_.find(member, variables, object).first);
}

std::optional<Polynomial> Nest::atomFor(const Expr &expression, const Accessor *within) const {
  if (const std::optional<Accessor> inner = accessorAt(expression, variables, within))
    if (std::optional<Polynomial> value = valueOf(inner->returned, &*inner))
      return value;
  if (const auto *member = dyn_cast<MemberExpr>(&expression);
      member && isa<FieldDecl>(member->getMemberDecl()))
    return symbolFor(*member, within);
  if (const Expr *argument = within ? within->argumentFor(expression) : nullptr)
    return valueOf(argument, within->caller);
  if (within && !expression.isEvaluatable(ast))
    return std::nullopt;
  if (const VarDecl *variable = isa<DeclRefExpr>(expression) ? variableOf(&expression) : nullptr)
    for (const LoopLevel &level : llvm::reverse(levels))
      if (level.counter == variable && variables.isWithin(&expression, level.loop))
        return Polynomial::of(level.symbol);
  if (!isInvariant(&expression))
    return std::nullopt;
  const auto [symbol, isNew] = symbols_.find(expression, variables);
  Polynomial made = Polynomial::of(symbol);
  if (const auto *quotient = dyn_cast<BinaryOperator>(&expression);
      isNew && quotient && quotient->getOpcode() == BO_Div && !isSetting(expression, variables) &&
      quotient->getType()->isSignedIntegerType()) {
    const auto whole = valueOf(quotient->getLHS());
    const auto parts = valueOf(quotient->getRHS());
    if (whole && parts && parts->isConstant() && parts->constant() > 0)
      facts_.atMost(made * *parts, *whole + *parts - 1).atMost(*whole - *parts + 1, made * *parts);
  }
  return made;
}

std::optional<Polynomial> Nest::valueOf(const Expr *expression, const Accessor *within) const {
  return polynomialOf(expression, within ? *within->scope : variables,
                      [&](const Expr &atom) { return atomFor(atom, within); });
}

/// The counters of the loops around the nest lie between their bounds.
void Nest::assumeOuterBounds() {
  for (const Stmt *outer = variables.parentOf(top().loop); outer && !variables.jumps;
       outer = variables.parentOf(outer)) {
    const std::optional<CountedLoop> loop = asCounted(outer, variables);
    const auto *test = loop ? dyn_cast<BinaryOperator>(bare(loop->loop->getCond())) : nullptr;
    const Preprocessing &preprocessing = variables.program.preprocessing;
    if (!test || preprocessing.isConfigurable(outer->getBeginLoc(), variables.start) ||
        !preprocessing.isSameInEveryBuild({outer->getBeginLoc(), loop->loop->getRParenLoc()},
                                          variables.start) ||
        !loop->start || loop->step || loop->falls || test->getOpcode() != BO_LT ||
        variableOf(test->getLHS()) != loop->counter ||
        !variables.isWithin(top().loop, loop->loop->getBody()) ||
        !ASTContext::hasSameUnqualifiedType(test->getLHS()->getType(), loop->counter->getType()))
      continue;
    // It has the value that it had at the loop's head, and that did not wrap.
    const auto steadyValueOf = [&](const Expr *bound) {
      const bool mayDiffer = anyWithin(bound, [&](const Stmt &part) {
        if (isa<DeclRefExpr>(part))
          return !variables.isScalar(variableOf(&part)) ||
                 variables.isWrittenIn(variableOf(&part), outer);
        return !isa<IntegerLiteral, ParenExpr, ImplicitCastExpr>(part) &&
               !(isa<BinaryOperator>(part) && cast<Expr>(part).getType()->isSignedIntegerType());
      });
      return mayDiffer ||
                     (unconverted(bound, ast) != bare(bound) && !isa<IntegerLiteral>(bare(bound)))
                 ? std::nullopt
                 : valueOf(bound);
    };
    const std::optional<Polynomial> counter = valueOf(test->getLHS());
    if (const auto first = steadyValueOf(loop->start); first && counter)
      facts_.atMost(*first, *counter);
    if (const auto end = steadyValueOf(test->getRHS()); end && counter)
      facts_.atMost(*counter + 1, *end);
  }
}

bool Nest::isInvariant(const Polynomial &value) const {
  return llvm::none_of(levels, [&](const LoopLevel &level) { return value.uses(level.symbol); });
}

bool Nest::isInvariant(const Expr *expression) const {
  return !anyWithin(expression, [&](const Stmt &node) {
    const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(&node) : nullptr;
    return variable && ((variable->getType().getNonReferenceType()->isScalarType() &&
                         variables.isWrittenIn(variable, top().loop)) ||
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

bool Nest::isPrivate(const VarDecl *scalar, const LoopLevel &level) const {
  if (variables.isDeclaredIn(scalar, level.body))
    return true;
  for (const Access *access : accessesIn(level.loop))
    if (access->scalar == scalar)
      return access->writes && !access->conditional && access->level == &level;
  return true;
}

Constraints Nest::boundsOf(const LoopLevel &level) const {
  Constraints bounds = facts_;
  for (const LoopLevel *loop = &level; loop; loop = loop->outer) {
    const Polynomial sign = loop->stride < 0 ? -1 : 1;
    if (loop->first)
      bounds.atMost(*loop->first * sign, Polynomial::of(loop->symbol) * sign);
    if (loop->last)
      bounds.atMost(Polynomial::of(loop->symbol) * sign, *loop->last * sign);
  }
  return bounds;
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

} // namespace lanelint::ast
