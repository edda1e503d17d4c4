// Follows an lvalue up through the expressions that hand it on, to the one that uses it. Whatever
// is not listed here lets it escape.
#include "clang-plugin/ast/Configuration.h"

#include <clang/AST/StmtCXX.h>

namespace lanelint::ast {

using namespace clang;

namespace {

/// Whether a library's function is known to be done with its arguments when it returns.
bool keepsNoArgument(const FunctionDecl &callee) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&callee);
  return constructor
             ? constructor->isCopyOrMoveConstructor()
             : !callee.getReturnType()->isPointerType() &&
                   (isa<CXXConversionDecl>(callee) || isNamed(&callee, {"min", "max", "clamp"}) ||
                    !llvm::is_contained({OO_None, OO_Call, OO_Subscript},
                                        callee.getOverloadedOperator()));
}

} // namespace

Usage Variables::usageOf(const Expr *lvalue) const {
  const Stmt *parent = parentOf(lvalue);
  // The body of a generic lambda is not resolved yet.
  if (!parent || lvalue->isInstantiationDependent())
    return Usage::Escapes;
  if (const Expr *writer = writerOf(lvalue))
    return writer->isGLValue() ? std::max(Usage::Written, usageOf(writer)) : Usage::Written;
  const auto *user = dyn_cast<Expr>(parent);
  if (!user)
    return isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchCase,
               LabelStmt>(parent)
               ? Usage::Read
               : Usage::Escapes;
  if (isa<UnaryExprOrTypeTraitExpr>(user))
    return Usage::Measured;
  if (const auto *conversion = dyn_cast<CastExpr>(user)) {
    const CastKind kind = conversion->getCastKind();
    if (kind == CK_LValueToRValue || kind == CK_ToVoid)
      return Usage::Read;
    const auto *element =
        dyn_cast_or_null<ArraySubscriptExpr>(parents_.getParentIgnoreParens(user));
    if (kind == CK_ArrayToPointerDecay && element)
      return usageOf(element);
    return kind == CK_NoOp || kind == CK_DerivedToBase || kind == CK_UncheckedDerivedToBase
               ? usageOf(user)
               : Usage::Escapes;
  }
  if (const auto *member = dyn_cast<MemberExpr>(user)) {
    const auto *call = dyn_cast_or_null<CXXMemberCallExpr>(parentOf(member));
    if (isa<FieldDecl>(member->getMemberDecl()))
      return usageOf(member);
    return call ? usageAsArgument(lvalue, *call) : Usage::Escapes;
  }
  if (const auto *comma = dyn_cast<BinaryOperator>(user); comma && comma->isCommaOp())
    return comma->getLHS() == lvalue ? Usage::Read : usageOf(comma);
  if (isa<ParenExpr, FullExpr, ConditionalOperator, ExtVectorElementExpr>(user))
    return usageOf(user);
  return isa<CallExpr, CXXConstructExpr>(user) ? usageAsArgument(lvalue, *user) : Usage::Escapes;
}

/// It is bound to a reference, or is the object of a method.
Usage Variables::usageAsArgument(const Expr *lvalue, const Expr &call) const {
  const auto *construction = dyn_cast<CXXConstructExpr>(&call);
  const FunctionDecl *callee = construction ? construction->getConstructor() : calleeOf(&call);
  if (!callee)
    return Usage::Escapes;
  const Usage own = lvalue->getType().isConstQualified() ? Usage::Read : Usage::Written;
  if (callee->isTrivial() || (isInLibrary(*callee) && keepsNoArgument(*callee)))
    return call.isGLValue() && ASTContext::hasSameUnqualifiedType(call.getType(), lvalue->getType())
               ? std::max(own, usageOf(&call))
               : own;
  if (construction || isa<CXXMethodDecl>(callee) || isInLibrary(*callee) ||
      !isSameInEveryBuild(*callee, *this))
    return Usage::Escapes;
  const Variables &inside = program.variablesOf(*callee);
  for (const auto [argument, parameter] :
       llvm::zip(cast<CallExpr>(call).arguments(), inside.function.parameters()))
    if (argument == lvalue && !inside.escapes(parameter))
      return own;
  return Usage::Escapes;
}

} // namespace lanelint::ast
