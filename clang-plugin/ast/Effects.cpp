#include "clang-plugin/ast/Effects.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Threads.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kDeepestCall = 6;

bool isLiteral(const Stmt &node) {
  return isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr,
             SubstNonTypeTemplateParmExpr, CXXScalarValueInitExpr>(node) ||
         (isa<UnaryExprOrTypeTraitExpr>(node) &&
          !cast<UnaryExprOrTypeTraitExpr>(node).getTypeOfArgument()->isVariablyModifiedType());
}

/// It only hands on what its operands give.
bool isTransparent(const Stmt &node) {
  return isa<ParenExpr, ConditionalOperator, FullExpr, MaterializeTemporaryExpr>(node);
}

bool isControl(const Stmt &node) { return isa<CompoundStmt, ReturnStmt, IfStmt, DeclStmt>(node); }

bool isStdExtreme(const FunctionDecl &callee) {
  return callee.isInStdNamespace() && isNamed(&callee, {"min", "max", "clamp"});
}

/// Whether `holds` is true of every node. Literals and the thread's indices count as one node.
bool everyNode(const Stmt *code, llvm::function_ref<bool(const Stmt &)> holds) {
  bool all = true;
  walk(code, [&](const Stmt &node, ArrayRef<const Stmt *>) {
    all = all && (isLiteral(node) || holds(node));
    return all && !isLiteral(node) && !gridValueOf(node);
  });
  return all;
}

/// Whether a variable in a pure function is its own, or has one value for the whole run.
bool isOwnOrConstant(const VarDecl &variable) {
  const QualType type = variable.getType();
  const Expr *value = variable.getAnyInitializer();
  if (!type->isArithmeticType() || type.isVolatileQualified() || variable.hasAttr<CleanupAttr>())
    return false;
  return variable.hasLocalStorage() ||
         (type.isConstQualified() &&
          (!variable.isStaticLocal() ||
           (value && value->isConstantInitializer(variable.getASTContext(), /*ForRef=*/false))));
}

bool isPureCall(const CallExpr &call, const Variables &scope, unsigned depth) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || depth > kDeepestCall || isa<CXXMemberCallExpr, CXXOperatorCallExpr>(call) ||
      !llvm::all_of(call.arguments(),
                    [](const Expr *e) { return e->getType()->isArithmeticType(); }))
    return false;
  if (isStdExtreme(*callee) || isMathPrimitive(*callee))
    return true;
  const Stmt *body = callee->getBody();
  if (!isSameInEveryBuild(*callee, scope) || callee->getReturnType()->isReferenceType() ||
      llvm::any_of(callee->parameters(),
                   [](const ParmVarDecl *p) { return !p->getType()->isArithmeticType(); }))
    return false;
  return everyNode(body, [&](const Stmt &node) {
    if (const auto *inner = dyn_cast<CallExpr>(&node))
      return isPureCall(*inner, scope, depth + 1);
    if (isa<DeclRefExpr>(node))
      return !variableOf(&node) || isOwnOrConstant(*variableOf(&node));
    if (const auto *unary = dyn_cast<UnaryOperator>(&node))
      return unary->isArithmeticOp() || unary->isIncrementDecrementOp();
    return isControl(node) || isTransparent(node) || isa<BinaryOperator, CastExpr>(node);
  });
}

bool cannotFail(const BinaryOperator &binary, const Variables &scope) {
  const QualType type = binary.getLHS()->getType();
  if (binary.isComparisonOp() || binary.isLogicalOp() || binary.isBitwiseOp())
    return true;
  if (binary.isAssignmentOp() || !type->isArithmeticType() || !binary.getType()->isArithmeticType())
    return false;
  if (type->isRealFloatingType())
    return true;
  if (!configurableTypesOf(&binary, scope).empty())
    return false;
  const std::int64_t amount = settingsOf(binary.getRHS(), scope).empty()
                                  ? constantOf(binary.getRHS(), scope.ast).value_or(-1)
                                  : -1;
  if (binary.isShiftOp())
    return amount >= 0 && std::cmp_less(amount, scope.ast.getIntWidth(type)) &&
           (binary.getOpcode() == BO_Shr || type->isUnsignedIntegerType());
  if (binary.getOpcode() == BO_Div || binary.getOpcode() == BO_Rem)
    return amount > 0;
  // Unsigned arithmetic wraps, and a sum of promoted operands has room.
  const auto isPromoted = [&](const Expr *operand) {
    return scope.ast.getTypeSize(bare(operand)->getType()) < scope.ast.getTypeSize(type);
  };
  return type->isUnsignedIntegerType() ||
         (binary.isAdditiveOp() && isPromoted(binary.getLHS()) && isPromoted(binary.getRHS()));
}

bool cannotFail(const CallExpr &call, const Variables &scope) {
  if (const Expr *container = containerOf(call, {"size"}))
    return isAlwaysReadable(container);
  if (!isPure(call, scope))
    return false;
  const FunctionDecl &callee = *call.getDirectCallee();
  if (isStdExtreme(callee) || isMathPrimitive(callee))
    return call.getType()->isRealFloatingType() || isNamed(&callee, {"min", "max"});
  return canSpeculate(callee.getBody(), scope);
}

} // namespace

bool isMathPrimitive(const FunctionDecl &function) {
  const ASTContext &ast = function.getASTContext();
  const Builtin::Context &builtins = ast.BuiltinInfo;
  if (const unsigned builtin = function.getBuiltinID()) {
    // AMD's operations across a wavefront are declared const too, as are reads of NVIDIA's
    // registers.
    if (builtins.isTSBuiltin(builtin) && isDeviceSide(ast.getLangOpts()) &&
        (ast.getLangOpts().HIP || function.param_empty()))
      return false;
    return builtins.isConst(builtin) || builtins.isConstWithoutExceptions(builtin) ||
           (builtins.isConstWithoutErrnoAndExceptions(builtin) && !ast.getLangOpts().MathErrno);
  }
  if (!isInLibrary(function) || function.hasBody() || function.param_empty())
    return false;
  if (ast.getLangOpts().OpenCL)
    return function.hasAttr<ConstAttr>() && !hasNameLike(&function, "get_[a-z_]+");
  // These are the name spaces of NVIDIA's and AMD's math libraries.
  return hasNameLike(&function, "__(nv|ocml)_[a-zA-Z0-9_]+");
}

bool isPure(const CallExpr &call, const Variables &scope) { return isPureCall(call, scope, 0); }

bool onlySetsErrno(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  // The standard library's overloads hand their argument on to a builtin.
  const auto *body = callee && callee->isInStdNamespace()
                         ? dyn_cast_or_null<CompoundStmt>(callee->getBody())
                         : nullptr;
  if (const auto *result =
          body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr)
    callee = calleeOf(bare(result->getRetValue()));
  return callee && callee->getBuiltinID() != 0 && !isMathPrimitive(*callee) &&
         callee->getASTContext().BuiltinInfo.isConstWithoutErrnoAndExceptions(
             callee->getBuiltinID()) &&
         llvm::all_of(call.arguments(), [](const Expr *argument) {
           return argument->isPRValue() && argument->getType()->isArithmeticType();
         });
}

bool isRepeatable(const Expr *expression, const Variables &scope) {
  return everyNode(expression, [&](const Stmt &node) {
    if (isa<Expr>(node) && cast<Expr>(node).getType().isVolatileQualified())
      return false;
    if (gridValueOf(node))
      return true;
    if (const auto *applied = dyn_cast<CXXOperatorCallExpr>(&node))
      return applied->getOperator() == OO_Subscript && isContainer(applied->getArg(0)->getType());
    if (const auto *call = dyn_cast<CallExpr>(&node))
      return containerOf(*call, {"size", "data"}) || isPure(*call, scope);
    if (const auto *unary = dyn_cast<UnaryOperator>(&node))
      return !unary->isIncrementDecrementOp();
    if (const auto *binary = dyn_cast<BinaryOperator>(&node))
      return !binary->isAssignmentOp();
    return isTransparent(node) ||
           isa<CastExpr, DeclRefExpr, MemberExpr, ArraySubscriptExpr, CXXThisExpr>(node);
  });
}

bool isAlwaysReadable(const Expr *lvalue) {
  lvalue = bare(lvalue);
  // One that was never set may hold no valid value.
  if (lvalue->getType()->isBooleanType() || lvalue->getType()->isEnumeralType())
    return isa_and_nonnull<ParmVarDecl>(variableOf(lvalue));
  const auto *member = dyn_cast<MemberExpr>(lvalue);
  if (member && member->isArrow())
    return isa<CXXThisExpr>(bare(member->getBase()));
  return member ? isAlwaysReadable(member->getBase())
                : variableOf(lvalue) && !variableOf(lvalue)->isWeak();
}

bool canSpeculate(const Stmt *code, const Variables &scope, Elements elements) {
  if (!code || isLiteral(*code) || gridValueOf(*code) || isa<DeclRefExpr>(code))
    return true;
  const auto *expression = dyn_cast<Expr>(code);
  const auto *call = dyn_cast<CallExpr>(code);
  const auto *unary = dyn_cast<UnaryOperator>(code);
  const auto *applied = dyn_cast<CXXOperatorCallExpr>(code);
  if (expression && constantOf(expression, scope.ast) && settingsOf(expression, scope).empty() &&
      !expression->HasSideEffects(scope.ast))
    return true;
  if (const auto *member = dyn_cast<MemberExpr>(code))
    return isAlwaysReadable(member) || elements == Elements::AreReadable;
  if (isa<ArraySubscriptExpr>(code) || (unary && unary->getOpcode() == UO_Deref) ||
      (applied && applied->getOperator() == OO_Subscript &&
       isContainer(applied->getArg(0)->getType())))
    return elements == Elements::AreReadable;
  const auto inner = [&](const Stmt *part) { return canSpeculate(part, scope, elements); };
  if (call)
    return cannotFail(*call, scope) && llvm::all_of(call->arguments(), inner);
  bool isSafe = isControl(*code) || isTransparent(*code);
  if (const auto *binary = dyn_cast<BinaryOperator>(code))
    isSafe = cannotFail(*binary, scope);
  else if (const auto *conversion = dyn_cast<CastExpr>(code))
    isSafe = conversion->getCastKind() != CK_FloatingToIntegral;
  else if (unary)
    isSafe = unary->isArithmeticOp() &&
             (unary->getOpcode() != UO_Minus || !unary->getType()->isSignedIntegerType());
  return isSafe && llvm::all_of(code->children(), inner);
}

} // namespace lanelint::ast
