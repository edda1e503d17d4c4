// Reads a Nest from the AST. What it does not understand goes into `Nest::unknown`.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Nest.h"
#include "clang-plugin/ast/Origins.h"
#include "clang-plugin/ast/Threads.h"
#include "core/Text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace lanelint::ast {

using namespace clang;

class NestBuilder {
public:
  explicit NestBuilder(Nest &nest) : nest_(nest), variables_(nest.variables), ast_(nest.ast) {}

  void addLevel(const Stmt &loop) {
    LoopLevel &level = nest_.levels.emplace_back(LoopLevel{.loop = &loop, .outer = level_});
    level.symbol = nest_.symbols_.add();
    const auto *ranged = dyn_cast<CXXForRangeStmt>(&loop);
    level.body =
        isa<DoStmt>(loop) ? cast<DoStmt>(loop).getBody() : llvm::to_vector(loop.children()).back();
    level.steps = statementsOf(level.body);
    if (const auto counted = asCounted(&loop, variables_))
      readHeader(*counted, level);
    // A counter's steps are no accesses, so nothing may read what an inner loop leaves in it.
    if (level.outer && !variables_.isDeadAfter(level.counter, &loop))
      nest_.unknown.push_back(&loop);
    const llvm::SaveAndRestore inner(level_, &level);
    const llvm::SaveAndRestore always(conditional_, false);
    if (ranged) {
      readRange(*ranged, level);
    } else if (level.counter) {
      const llvm::SaveAndRestore fixed(fixed_, true);
      visit(level.start);
      visit(level.test);
    } else {
      for (const Stmt *part : loop.children())
        if (part != level.body)
          visit(part);
    }
    for (const Stmt *step : level.steps) {
      step_ += level.outer ? 0 : 1;
      visit(step);
    }
  }

private:
  /// A container's own fields and its elements are told apart by one more subscript.
  enum Part : std::uint8_t { Fields, Elements };

  void readHeader(const CountedLoop &counted, LoopLevel &level) {
    const auto &[loop, counter, start, step, falls] = counted;
    const auto *test = dyn_cast<BinaryOperator>(bare(loop->getCond()));
    if (!start || !test || loop->getConditionVariable() ||
        (isa<DeclStmt>(loop->getInit()) && counter->getInitStyle() != VarDecl::CInit) ||
        ast_.getIntWidth(counter->getType()) < ast_.getIntWidth(ast_.IntTy) ||
        mentions(start, counter))
      return;
    level.counter = counter;
    const auto amount = step ? nest_.valueOf(step) : Polynomial(1);
    const auto left = nest_.valueOf(test->getLHS());
    const auto right = nest_.valueOf(test->getRHS());
    const auto first = nest_.valueOf(start);
    level.counter = nullptr;
    if (!amount || !amount->isConstant() || amount->constant() == 0 || !left || !right || !first)
      return;
    const std::int64_t stride = amount->constant() * (falls ? -1 : 1);
    const Polynomial bound = *right - *left + Polynomial::of(level.symbol);
    const BinaryOperatorKind op = test->getOpcode();
    const bool inclusive = op == (stride > 0 ? BO_LE : BO_GE);
    if (bound.uses(level.symbol) || (!inclusive && op != (stride > 0 ? BO_LT : BO_GT) &&
                                     (op != BO_NE || std::abs(stride) != 1)))
      return;
    level.counter = counter;
    level.start = start;
    level.test = test;
    level.stride = stride;
    level.first = first;
    level.last = inclusive ? bound : bound - stride / std::abs(stride);
  }

  void readRange(const CXXForRangeStmt &loop, LoopLevel &level) {
    const Expr *range = loop.getRangeInit();
    const bool contained = isContainer(range->getType());
    std::optional<Place> place =
        contained || range->getType()->isArrayType() ? placeOf(range) : std::nullopt;
    if (!place || loop.getInit() || !loop.getLoopVariable()->getInit()) {
      nest_.unknown.push_back(&loop);
      return;
    }
    if (contained)
      place->subscripts.emplace_back(Elements);
    place->contained |= contained;
    place->subscripts.emplace_back(Polynomial::of(level.symbol));
    level.stride = 1;
    level.first = 0;
    const VarDecl *element = loop.getLoopVariable();
    if (element->getType()->isReferenceType() && element->getInit()->isLValue() &&
        !isa<MaterializeTemporaryExpr, ExprWithCleanups>(element->getInit()))
      references_[element] = *place;
    else if (element->getType()->isScalarType())
      record({.expression = range,
              .type = element->getInit()->IgnoreImpCasts()->getType(),
              .place = *place,
              .assumedFixed = true});
    else
      nest_.unknown.push_back(&loop);
  }

  /// The node, or the call of the accessor that holds it.
  template <typename Node> const Node *asWritten(const Node *node) const {
    return accessor_ ? accessor_->outermost().call : node;
  }

  void giveUp(const Stmt *node) { nest_.unknown.push_back(asWritten(node)); }

  /// Evaluates an accessor's arguments, and has `step` go on with what it returns.
  template <typename Step> auto enter(const Accessor &accessor, Step step) {
    for (const Expr *argument : accessor.arguments)
      subscriptOf(argument);
    const llvm::SaveAndRestore inside(accessor_, &accessor);
    return step(accessor.returned);
  }

  /// The object of a call: what an lvalue names, or what a pointer points to.
  std::optional<Place> objectOf(const Expr *object) {
    return object->getType()->isPointerType() ? targetOf(object)
                                              : placeOf(object->IgnoreParenNoopCasts(ast_));
  }

  void record(Access access) {
    access.expression = asWritten(access.expression);
    access.conditional = conditional_;
    access.assumedFixed |= fixed_ && !access.scalar;
    access.level = level_;
    access.step = step_;
    nest_.accesses.push_back(std::move(access));
  }

  void touch(const Expr *lvalue, bool reads, bool writes) {
    const Expr *bare = lvalue->IgnoreParens();
    const VarDecl *variable = isa<DeclRefExpr>(bare) ? variableOf(bare) : nullptr;
    Access access{.expression = bare, .type = bare->getType()};
    if (accessor_ && accessor_->argumentFor(*bare))
      return;
    if (variables_.isScalar(variable)) {
      for (const LoopLevel *level = level_; level; level = level->outer)
        if (level->counter == variable)
          return;
      access.scalar = variable;
    } else if (variable && cast<DeclRefExpr>(bare)->isNonOdrUse()) {
      return;
    } else if (std::optional<Place> place = placeOf(bare);
               place && bare->getType()->isScalarType() && !bare->getType().isVolatileQualified()) {
      access.place = std::move(*place);
    } else {
      giveUp(bare);
      return;
    }
    if (reads)
      record(access);
    access.writes = true;
    if (writes)
      record(access);
  }

  std::optional<Polynomial> subscriptOf(const Expr *index) {
    std::optional<Polynomial> value = nest_.valueOf(index, accessor_);
    const llvm::SaveAndRestore fixed(fixed_, fixed_ || value.has_value());
    visit(index);
    return value;
  }

  std::optional<Place> moved(std::optional<Place> place, const Expr *index, int sign = 1) {
    const std::optional<Polynomial> offset = subscriptOf(index);
    if (!place)
      return place;
    std::optional<Polynomial> &last = place->subscripts.back();
    place->index = last == Polynomial(0) && sign == 1 && !accessor_ ? index : nullptr;
    place->indexAt = place->subscripts.size() - 1;
    last = last && offset ? std::optional(*last + *offset * sign) : std::nullopt;
    return place;
  }

  Place rootAt(const Expr *name, const void *identity, StringRef suffix) const {
    return {text("{0}{1}", identity, suffix), name, originOf(name, variables_)};
  }

  std::optional<Place> partOf(const Expr *container, Part part) {
    std::optional<Place> place = placeOf(container->IgnoreParenImpCasts());
    if (place) {
      place->subscripts.insert(place->subscripts.end(), {Polynomial(part), Polynomial(0)});
      place->base = place->contained ? place->base : container->IgnoreParenImpCasts();
      place->contained = true;
    }
    return place;
  }

  /// What a pointer that lies in memory points to.
  std::optional<Place> loadedFrom(const Expr *pointer) {
    const llvm::SaveAndRestore fixed(fixed_, true);
    const size_t unknowns = nest_.unknown.size();
    const size_t accesses = nest_.accesses.size();
    touch(pointer, /*reads=*/true, /*writes=*/false);
    if (nest_.unknown.size() > unknowns || nest_.accesses.size() == accesses ||
        nest_.accesses.back().expression != asWritten(pointer))
      return std::nullopt;
    const Place &holder = nest_.accesses.back().place;
    Place place{
        .array = holder.array, .base = pointer, .origin = holder.origin, .owner = holder.owner};
    for (const std::optional<Polynomial> &subscript : holder.subscripts) {
      place.array += '[';
      if (!subscript || !nest_.isInvariant(*subscript))
        place.subscripts.push_back(subscript);
      else
        for (const auto &[product, factor] : (*subscript * 2 + 1).terms)
          place.array += text("{0}*{1};", factor, llvm::make_range(product.begin(), product.end()));
    }
    place.array += '*';
    place.loaded = true;
    place.jagged = !place.subscripts.empty();
    place.subscripts.emplace_back(0);
    return place;
  }

  /// Its last subscript is the one that pointer arithmetic moves.
  std::optional<Place> targetOf(const Expr *pointer) {
    const Expr *bare = pointer->IgnoreParens();
    std::optional<Place> place;
    if (const Expr *container = containerOf(*bare, {"data"}))
      return partOf(container, Elements);
    if (const auto accessor = accessorAt(*bare, variables_, accessor_))
      return enter(*accessor, [&](const Expr *returned) { return targetOf(returned); });
    if (const auto *address = dyn_cast<UnaryOperator>(bare);
        address && accessor_ && address->getOpcode() == UO_AddrOf &&
        isa<ArraySubscriptExpr, CXXOperatorCallExpr>(address->getSubExpr()->IgnoreParens()) &&
        !accessorAt(*address->getSubExpr()->IgnoreParens(), variables_, accessor_))
      return placeOf(address->getSubExpr());
    if (accessor_ && isa<CXXThisExpr>(bare)) {
      const Expr *object = accessor_->object;
      const llvm::SaveAndRestore outside(accessor_, accessor_->caller);
      place = objectOf(object);
      if (place && !accessor_)
        place->owner = object;
      return place;
    }
    if (const auto *binary = dyn_cast<BinaryOperator>(bare);
        binary && binary->isAdditiveOp() && binary->getLHS()->getType()->isPointerType())
      return moved(targetOf(binary->getLHS()), binary->getRHS(),
                   binary->getOpcode() == BO_Add ? 1 : -1);
    const auto *conversion = dyn_cast<CastExpr>(bare);
    const Expr *inner = conversion ? conversion->getSubExpr()->IgnoreParens() : nullptr;
    if (conversion && conversion->getCastKind() == CK_NoOp)
      return targetOf(inner);
    if (isa<CXXThisExpr>(bare)) {
      place = rootAt(bare, nullptr, "this");
    } else if (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay) {
      place = placeOf(inner);
      if (place && isa<MemberExpr>(inner))
        place->base = inner;
    } else if (conversion && conversion->getCastKind() == CK_LValueToRValue) {
      const VarDecl *variable = variableOf(inner);
      if (!variables_.isScalar(variable))
        return loadedFrom(inner);
      visit(bare);
      // A pointer into another array has that array's subscripts.
      if (const Expr *definition = variables_.definitionOf(variable);
          definition && !variable->getType().isRestrictQualified() &&
          variables_.program.preprocessing.isSameInEveryBuild(definition->getSourceRange(),
                                                              variables_.start)) {
        const size_t accesses = nest_.accesses.size();
        const size_t unknowns = nest_.unknown.size();
        place = targetOf(definition);
        nest_.accesses.resize(accesses);
        nest_.unknown.resize(unknowns);
        if (place && place->subscripts.back())
          return place;
      }
      if (!nest_.isInvariant(inner))
        return anywhereBehind(bare);
      place = rootAt(inner, variable, "*");
    } else {
      visit(bare);
      return anywhereBehind(bare);
    }
    if (place)
      place->subscripts.emplace_back(0);
    return place;
  }

  Place anywhereBehind(const Expr *pointer) {
    if (accessor_)
      giveUp(pointer);
    Place place = rootAt(pointer, pointer, "?");
    place.subscripts.emplace_back();
    return place;
  }

  std::optional<Place> placeOf(const Expr *lvalue) {
    const Expr *bare = lvalue->IgnoreParens();
    if (const VarDecl *variable = isa<DeclRefExpr>(bare) ? variableOf(bare) : nullptr) {
      if (const auto known = references_.find(variable); known != references_.end())
        return known->second;
      return rootAt(bare, variable->getCanonicalDecl(), "");
    }
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(bare);
        element && element->getBase()->getType()->isPointerType())
      return moved(targetOf(element->getBase()), element->getIdx());
    if (const auto *unary = dyn_cast<UnaryOperator>(bare); unary && unary->getOpcode() == UO_Deref)
      return targetOf(unary->getSubExpr());
    if (const auto *call = dyn_cast<CXXOperatorCallExpr>(bare);
        call && call->getOperator() == OO_Subscript && isContainer(call->getArg(0)->getType()) &&
        call->isLValue())
      return moved(partOf(call->getArg(0), Elements), call->getArg(1));
    if (const Expr *container = containerOf(*bare, {"at"})) {
      nest_.checksBounds = true;
      return moved(partOf(container, Elements), cast<CallExpr>(bare)->getArg(0));
    }
    if (const auto accessor = accessorAt(*bare, variables_, accessor_);
        accessor && bare->isLValue())
      return enter(*accessor, [&](const Expr *returned) {
        return placeOf(returned->IgnoreParenNoopCasts(ast_));
      });
    const auto *member = dyn_cast<MemberExpr>(bare);
    const auto *field = member ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
    if (!field || field->isBitField() || field->getParent()->isUnion() ||
        field->getType()->isReferenceType())
      return std::nullopt;
    std::optional<Place> place =
        member->isArrow() ? targetOf(member->getBase()) : placeOf(member->getBase());
    if (place)
      place->subscripts.emplace_back(field->getFieldIndex());
    return place;
  }

  void declare(const DeclStmt &statement) {
    for (const Decl *declared : statement.decls()) {
      const auto *variable = dyn_cast<VarDecl>(declared);
      if (!variables_.isScalar(variable) || !variable->getInit() || variable->hasAttrs() ||
          variable->getType()->isVariablyModifiedType()) {
        nest_.unknown.push_back(&statement);
        continue;
      }
      visit(variable->getInit());
      record({.expression = variable->getInit(),
              .type = variable->getType(),
              .scalar = variable,
              .writes = true});
    }
  }

  void visitBranches(const Stmt *test, const Stmt *then, const Stmt *otherwise) {
    visit(test);
    const llvm::SaveAndRestore maybe(conditional_, true);
    visit(then);
    visit(otherwise);
  }

  /// A rewrite takes the call for its one access, so no other may vary.
  static bool isOneRead(const Accessor &accessor) {
    const Expr *value = bare(accessor.returned);
    return (value->isLValue() && !isa<ConditionalOperator, BinaryOperator>(value)) ||
           containerOf(*value, {"size"});
  }

  /// An lvalue that is met here is read.
  void visit(const Stmt *node) {
    if (!node ||
        isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, NullStmt,
            SubstNonTypeTemplateParmExpr, CXXScalarValueInitExpr>(node) ||
        gridValueOf(*node))
      return;
    const auto *expression = dyn_cast<Expr>(node);
    const auto *binary = dyn_cast<BinaryOperator>(node);
    const auto *unary = dyn_cast<UnaryOperator>(node);
    const auto *branch = dyn_cast<IfStmt>(node);
    const auto *call = dyn_cast<CallExpr>(node);
    const auto *conversion = dyn_cast<CastExpr>(node);
    const auto *trait = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
    if ((trait && trait->isEvaluatable(ast_)) ||
        (isa<DeclRefExpr>(node) && isa<EnumConstantDecl>(cast<DeclRefExpr>(node)->getDecl())))
      return;
    if (isLoop(*node)) {
      addLevel(*node);
    } else if (const auto *declaration = dyn_cast<DeclStmt>(node)) {
      declare(*declaration);
    } else if (branch && !branch->getInit() && !branch->getConditionVariable() &&
               !branch->isConstexpr()) {
      visitBranches(branch->getCond(), branch->getThen(), branch->getElse());
    } else if (const auto *choice = dyn_cast<ConditionalOperator>(node)) {
      visitBranches(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    } else if (binary && binary->isLogicalOp()) {
      visitBranches(binary->getLHS(), binary->getRHS(), nullptr);
    } else if (binary && binary->isAssignmentOp()) {
      visit(binary->getRHS());
      touch(binary->getLHS(), binary->isCompoundAssignmentOp(), /*writes=*/true);
    } else if (unary && unary->isIncrementDecrementOp()) {
      touch(unary->getSubExpr(), /*reads=*/true, /*writes=*/true);
    } else if (const Expr *container = call ? containerOf(*call, {"size"}) : nullptr) {
      if (const std::optional<Place> place = partOf(container, Fields))
        record({.expression = call, .type = call->getType(), .place = *place});
      else
        giveUp(node);
    } else if (call && (isPure(*call, variables_) || onlySetsErrno(*call))) {
      for (const Expr *argument : call->arguments())
        visit(argument);
    } else if (const auto accessor = accessorAt(*node, variables_, accessor_);
               accessor && expression->isPRValue() &&
               (isOneRead(*accessor) || nest_.valueOf(expression, accessor_))) {
      const llvm::SaveAndRestore fixed(fixed_, fixed_ || !isOneRead(*accessor));
      enter(*accessor, [&](const Expr *returned) { visit(returned); });
    } else if (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay) {
      if (!targetOf(conversion))
        giveUp(node);
    } else if (conversion || (binary && !binary->isPtrMemOp()) ||
               (unary && unary->isArithmeticOp()) ||
               isa<CompoundStmt, ParenExpr, FullExpr, MaterializeTemporaryExpr, InitListExpr>(
                   node)) {
      for (const Stmt *child : node->children())
        visit(child);
    } else if (expression && expression->isGLValue()) {
      touch(expression, /*reads=*/true, /*writes=*/false);
    } else {
      giveUp(node);
    }
  }

  Nest &nest_;
  const Variables &variables_;
  const ASTContext &ast_;
  /// The elements that the variables of range-for loops stand for.
  std::map<const VarDecl *, Place> references_;
  LoopLevel *level_ = nullptr;
  const Accessor *accessor_ = nullptr;
  int step_ = -1;
  bool conditional_ = false;
  bool fixed_ = false;
};

Nest::Nest(const Stmt &loop, const Variables &known) : variables(known), ast(known.ast) {
  NestBuilder(*this).addLevel(loop);
  assumeOuterBounds();
}

} // namespace lanelint::ast
