// The host interpreter on expressions: turns them into formulas over what is unknown.
#include "clang-plugin/facts/HostInterpreter.h"

#include <clang/AST/RecordLayout.h>

namespace lanelint {

using namespace clang;
using Op = Term::Op;

namespace {

TermRef truth(TermRef number) { return Term::negation(Term::negation(std::move(number))); }

/// Looks through the nodes that only wrap another.
const Expr &unwrap(const Expr &expression) {
  const Expr *inner = expression.IgnoreParens();
  if (const auto *full = dyn_cast<FullExpr>(inner))
    return unwrap(*full->getSubExpr());
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(inner))
    return unwrap(*bound->getSubExpr());
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(inner))
    return unwrap(*argument->getExpr());
  if (const auto *member = dyn_cast<CXXDefaultInitExpr>(inner))
    return unwrap(*member->getExpr());
  if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(inner))
    return unwrap(*parameter->getReplacement());
  return *inner;
}

} // namespace

HostValue HostInterpreter::constantOrUnknown(const Expr &expression) {
  Expr::EvalResult result;
  if (!expression.isValueDependent() &&
      (expression.getType()->isArithmeticType() || expression.getType()->isEnumeralType()) &&
      expression.EvaluateAsRValue(result, ast_)) {
    if (result.Val.isInt() && result.Val.getInt().getSignificantBits() <= 64)
      return {Term::constant(static_cast<long double>(
          result.Val.getInt().roundToDouble(result.Val.getInt().isSigned())))};
    if (result.Val.isFloat() &&
        &result.Val.getFloat().getSemantics() != &llvm::APFloat::x87DoubleExtended() &&
        &result.Val.getFloat().getSemantics() != &llvm::APFloat::IEEEquad())
      return {Term::constant(result.Val.getFloat().convertToDouble())};
  }
  return unknown(expression.getType(), spelling(expression, ast_));
}

void HostInterpreter::discard(const Expr &expression) {
  if (expression.isGLValue())
    place(expression);
  else
    initialize(newObject(), expression);
}

HostValue HostInterpreter::value(const Expr &expression) {
  const Expr &node = unwrap(expression);
  ++steps_;
  if (node.containsErrors())
    return {Term::unknown("")};
  if (const auto *use = dyn_cast<DeclRefExpr>(&node))
    if (const auto *function = dyn_cast<FunctionDecl>(use->getDecl())) {
      HostValue pointer{Term::unknown("", true)};
      pointer.functions.insert(function->getCanonicalDecl());
      return pointer;
    }
  if (const auto *unary = dyn_cast<UnaryOperator>(&node); unary && node.getType()->isFunctionType())
    return value(*unary->getSubExpr());
  if (const auto *choice = dyn_cast<ConditionalOperator>(&node)) {
    const HostAddress result = newObject();
    fork(
        *choice->getCond(), [&] { initialize(result, *choice->getTrueExpr()); },
        [&] { initialize(result, *choice->getFalseExpr()); });
    return read(result, node.getType(), [] { return ""; });
  }
  if (node.isGLValue())
    return read(place(node), node.getType(), [&] { return spelling(node, ast_); });
  if (const auto *cast = dyn_cast<CastExpr>(&node))
    return fit(castValue(*cast), node.getType());
  if (const auto *unary = dyn_cast<UnaryOperator>(&node))
    return unaryValue(*unary);
  if (const auto *binary = dyn_cast<BinaryOperator>(&node))
    return fit(binaryValue(*binary), node.getType());
  if (const auto *called = dyn_cast<CallExpr>(&node)) {
    if (HostValue folded = called->getDirectCallee() && called->getDirectCallee()->isConstexpr()
                               ? constantOrUnknown(node)
                               : HostValue{Term::unknown("")};
        folded.number->isConstant())
      return folded;
    const HostAddress result = newObject();
    call(*called, result);
    return read(result, node.getType(), [&] { return spelling(node, ast_); });
  }
  if (const auto *list = dyn_cast<InitListExpr>(&node))
    return list->getNumInits() == 1 ? value(*list->getInit(0)) : HostValue{Term::constant(0)};
  if (isa<CXXThisExpr>(node))
    for (const CallFrame *frame : llvm::reverse(frames_))
      if (frame->self)
        return {Term::unknown("", true), frame->self};
  if (const auto *block = dyn_cast<StmtExpr>(&node))
    execute(block->getSubStmt());
  if (isa<CXXThrowExpr>(node))
    state_.alive = false;
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr>(node))
    return {Term::constant(0)};
  return constantOrUnknown(node);
}

HostValue HostInterpreter::castValue(const CastExpr &cast) {
  const Expr &operand = *cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
    return pointerTo(place(operand));
  case CK_FloatingToIntegral:
    return {Term::make(Op::Truncate, {value(operand).number})};
  case CK_IntegralToBoolean:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean:
    return {truth(value(operand).number)};
  case CK_ToVoid:
    discard(operand);
    return {Term::constant(0)};
  default:
    return value(operand);
  }
}

HostValue HostInterpreter::unaryValue(const UnaryOperator &unary) {
  const Expr &operand = *unary.getSubExpr();
  if (unary.isIncrementDecrementOp()) {
    const HostAddress address = place(operand);
    const HostValue before =
        read(address, operand.getType(), [&] { return spelling(operand, ast_); });
    const long double step =
        operand.getType()->isPointerType() ? sizeOf(operand.getType()->getPointeeType()) : 1;
    state_.memory[address] = {Term::make(unary.isIncrementOp() ? Op::Add : Op::Subtract,
                                         {before.number, Term::constant(step)})};
    return unary.isPostfix() ? before : state_.memory[address];
  }
  switch (unary.getOpcode()) {
  case UO_AddrOf:
    if (operand.getType()->isFunctionType())
      return value(operand);
    // `&p[k]` is how a launch often offsets a device pointer.
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(operand.IgnoreParens());
        element && !element->getBase()->IgnoreImpCasts()->getType()->isArrayType())
      return {Term::make(Op::Add,
                         {value(*element->getBase()).number,
                          Term::make(Op::Multiply, {value(*element->getIdx()).number,
                                                    Term::constant(sizeOf(operand.getType()))})})};
    return pointerTo(place(operand));
  case UO_Minus:
    return {Term::make(Op::Subtract, {Term::constant(0), value(operand).number})};
  case UO_Not:
    return {Term::make(Op::Subtract, {Term::constant(-1), value(operand).number})};
  case UO_LNot:
    return {Term::negation(value(operand).number)};
  default:
    return value(operand);
  }
}

HostValue HostInterpreter::binaryValue(const BinaryOperator &binary) {
  if (binary.isCommaOp()) {
    discard(*binary.getLHS());
    return value(*binary.getRHS());
  }
  if (!binary.isAssignmentOp()) {
    const HostValue left = value(*binary.getLHS());
    const HostValue right = value(*binary.getRHS());
    HostValue result = arithmetic(binary.getOpcode(), left, right, binary);
    noteRemainder(binary.getOpcode(), left.number, right.number, result.number);
    return result;
  }
  HostValue result = value(*binary.getRHS());
  const HostAddress address = place(*binary.getLHS());
  if (binary.isCompoundAssignmentOp())
    result = arithmetic(
        BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()),
        read(address, binary.getType(), [&] { return spelling(*binary.getLHS(), ast_); }), result,
        binary);
  write(address, result);
  return result;
}

void HostInterpreter::noteRemainder(BinaryOperatorKind op, const TermRef &a, const TermRef &b,
                                    const TermRef &result) {
  constexpr size_t kMostRemainders = 256;
  const auto note = [&](const TermRef &dividend, TermRef divisor) {
    // `(n + 255) / 256 * 256` pads, and leaves no rest.
    const bool pads = op != BO_Rem && (dividend->op == Op::Add || dividend->op == Op::Subtract);
    if (!pads && remainders_->size() < kMostRemainders)
      remainders_->push_back({dividend, std::move(divisor), result});
  };
  if (op == BO_Rem)
    note(a, b);
  if (op == BO_And && b->isConstant())
    note(a, Term::constant(b->value < 0 ? -b->value : b->value + 1));
  if (op == BO_Shl && a->op == Op::ShiftRight)
    note(a->operands[0], Term::make(Op::ShiftLeft, {Term::constant(1), b}));
  for (const TermRef &factor : {a, b})
    if (op == BO_Mul && factor->op == Op::Truncate && factor->operands[0]->op == Op::Divide)
      note(factor->operands[0]->operands[0], factor->operands[0]->operands[1]);
    else if (op == BO_Mul && factor->roundedDown)
      note(factor, nullptr);
}

HostValue HostInterpreter::arithmetic(BinaryOperatorKind op, const HostValue &a, const HostValue &b,
                                      const BinaryOperator &binary) {
  TermRef x = a.number;
  TermRef y = b.number;
  if (const QualType type = binary.getType(); type->isPointerType()) {
    TermRef &count = binary.getLHS()->getType()->isPointerType() ? y : x;
    count = Term::make(Op::Multiply, {count, Term::constant(sizeOf(type->getPointeeType()))});
  } else if (binary.getLHS()->getType()->isPointerType() && op == BO_Sub) {
    return unknown(type, spelling(binary, ast_));
  }
  const auto make = [&](Op operation) { return Term::make(operation, {x, y}); };
  const auto typed = [&](TermRef number) {
    return binary.getType()->isIntegerType() ? Term::make(Op::Truncate, {std::move(number)})
                                             : number;
  };
  switch (op) {
  case BO_Add:
    return {make(Op::Add)};
  case BO_Sub:
    return {make(Op::Subtract)};
  case BO_Mul:
    return {binary.isCompoundAssignmentOp() ? typed(make(Op::Multiply)) : make(Op::Multiply)};
  case BO_Div: {
    const TermRef exact = make(Op::Divide);
    const TermRef quotient = typed(exact);
    const auto *sum = dyn_cast<BinaryOperator>(binary.getLHS()->IgnoreParenImpCasts());
    if (quotient->value == exact->value || (sum && sum->isAdditiveOp()))
      return {quotient};
    return {std::make_shared<Term>(Term{.value = quotient->value, .roundedDown = true})};
  }
  case BO_Rem:
    return {make(Op::Remainder)};
  case BO_Shl:
    return {make(Op::ShiftLeft)};
  case BO_Shr:
    return {make(Op::ShiftRight)};
  case BO_And:
    return {make(Op::BitAnd)};
  case BO_Or:
    return {make(Op::BitOr)};
  case BO_Xor:
    return {make(Op::BitXor)};
  case BO_LT:
    return {make(Op::Less)};
  case BO_GE:
    return {Term::negation(make(Op::Less))};
  case BO_GT:
    return {Term::make(Op::Less, {y, x})};
  case BO_LE:
    return {Term::negation(Term::make(Op::Less, {y, x}))};
  case BO_EQ:
    return {make(Op::Equal)};
  case BO_NE:
    return {Term::negation(make(Op::Equal))};
  case BO_LAnd:
    return {Term::make(Op::Select, {x, y, Term::constant(0)})};
  case BO_LOr:
    return {Term::make(Op::Select, {x, Term::constant(1), y})};
  default:
    return unknown(binary.getType(), spelling(binary, ast_));
  }
}

HostAddress HostInterpreter::place(const Expr &expression) {
  const Expr &node = unwrap(expression);
  ++steps_;
  if (node.containsErrors())
    return newObject();
  if (const auto *use = dyn_cast<DeclRefExpr>(&node);
      use && node.isGLValue() && !isa<FunctionDecl>(use->getDecl()))
    return addressOf(*use->getDecl());
  if (const auto *member = dyn_cast<MemberExpr>(&node)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field)
      return addressOf(*member->getMemberDecl());
    const HostAddress owner =
        member->isArrow() ? pointee(value(*member->getBase())) : place(*member->getBase());
    if (field->isBitField() || field->getParent()->isInvalidDecl())
      return newObject();
    const HostAddress address = owner + ast_.getFieldOffset(field) / 8;
    return field->getType()->isReferenceType()
               ? pointee(read(address, ast_.VoidPtrTy, [] { return ""; }))
               : address;
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(&node)) {
    const HostAddress first = pointee(value(*element->getBase()));
    const TermRef index = value(*element->getIdx()).number;
    return index->isConstant() && index->value >= 0 && index->value < 0x1p32L
               ? first + static_cast<std::uint64_t>(index->value) * sizeOf(node.getType())
               : newObject();
  }
  const auto *unary = dyn_cast<UnaryOperator>(&node);
  const auto *binary = dyn_cast<BinaryOperator>(&node);
  const auto *cast = dyn_cast<CastExpr>(&node);
  const auto *called = dyn_cast<CallExpr>(&node);
  const HostAddress result = newObject();
  if (unary && unary->getOpcode() == UO_Deref && !node.getType()->isFunctionType())
    return pointee(value(*unary->getSubExpr()));
  if (cast && node.isGLValue())
    return place(*cast->getSubExpr());
  if (called && node.isGLValue()) {
    call(*called, result);
    return pointee(read(result, ast_.VoidPtrTy, [] { return ""; }));
  }
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&node))
    initialize(result, *temporary->getSubExpr());
  else if (unary && unary->isIncrementDecrementOp())
    state_.memory[result] = unaryValue(*unary);
  else if (binary && node.getType()->isScalarType())
    state_.memory[result] = binaryValue(*binary);
  else if (!node.isGLValue() || isa<ConditionalOperator>(node) ||
           (isa<DeclRefExpr>(node) && node.getType()->isFunctionType()))
    initialize(result, node);
  return result;
}

void HostInterpreter::initialize(HostAddress address, const Expr &expression) {
  const Expr &node = unwrap(expression);
  const QualType type = node.getType();
  if (type.isNull() || node.containsErrors())
    return;
  if (!type->isRecordType() && !type->isArrayType()) {
    HostValue scalar = value(node);
    state_.memory[address] = std::move(scalar);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(&node)) {
    fork(
        *choice->getCond(), [&] { initialize(address, *choice->getTrueExpr()); },
        [&] { initialize(address, *choice->getFalseExpr()); });
  } else if (node.isGLValue()) {
    copy(address, place(node), type, spelling(node, ast_));
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&node)) {
    construct(*construction, address);
  } else if (const auto *called = dyn_cast<CallExpr>(&node)) {
    call(*called, address);
  } else if (const auto *cast = dyn_cast<CastExpr>(&node)) {
    initialize(address, *cast->getSubExpr());
  } else if (const auto *list = dyn_cast<InitListExpr>(&node)) {
    initializeList(address, *list);
  } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(&node)) {
    initialize(address, *literal->getInitializer());
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(&node)) {
    // A lambda that is handed to a kernel carries its captures as fields.
    for (const auto [field, captured] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      if (captured && !field->getType()->isReferenceType() &&
          !lambda->getLambdaClass()->isInvalidDecl())
        initialize(address + ast_.getFieldOffset(field) / 8, *captured);
    if (const FunctionDecl *body = eager_.contains(lambda->getCallOperator())
                                       ? worthEntering(lambda->getCallOperator())
                                       : nullptr) {
      const HostState before = state_;
      enter(*body, {}, std::nullopt, newObject());
      state_ = before;
    }
  }
}

void HostInterpreter::initializeList(HostAddress address, const InitListExpr &list) {
  if (list.isTransparent()) {
    initialize(address, *list.getInit(0));
    return;
  }
  if (const ArrayType *array = ast_.getAsArrayType(list.getType())) {
    constexpr unsigned kMostElements = 64;
    for (unsigned index = 0; index < std::min(list.getNumInits(), kMostElements); ++index)
      initialize(address + index * sizeOf(array->getElementType()), *list.getInit(index));
    return;
  }
  const RecordDecl *record = list.getType()->getAsRecordDecl();
  const auto *derived = dyn_cast<CXXRecordDecl>(record);
  if (record->isUnion() || record->isInvalidDecl())
    return;
  for (const auto [field, initializer] :
       llvm::zip(record->fields(),
                 list.inits().drop_front(
                     derived ? std::min(derived->getNumBases(), list.getNumInits()) : 0)))
    if (!field->isBitField() && !field->getType()->isReferenceType())
      initialize(address + ast_.getFieldOffset(field) / 8, *initializer);
}

} // namespace lanelint
