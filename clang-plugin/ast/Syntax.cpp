#include "clang-plugin/ast/Syntax.h"

#include <llvm/Support/Regex.h>

namespace lanelint::ast {

using namespace clang;

namespace {

using Visit = llvm::function_ref<bool(const Stmt &, ArrayRef<const Stmt *>)>;

void walkBelow(const Stmt *statement, SmallVectorImpl<const Stmt *> &parents, Visit visit) {
  if (!statement || !visit(*statement, parents))
    return;
  parents.insert(parents.begin(), statement);
  // The other children of `threadIdx.x` repeat what was written.
  if (const auto *property = dyn_cast<PseudoObjectExpr>(statement))
    walkBelow(property->getSyntacticForm(), parents, visit);
  else
    for (const Stmt *child : partsOf(*statement))
      walkBelow(child, parents, visit);
  parents.erase(parents.begin());
}

bool keepsEveryValue(const ImplicitCastExpr &conversion, const ASTContext &ast) {
  const QualType from = conversion.getSubExpr()->getType();
  const QualType to = conversion.getType();
  switch (conversion.getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
  case CK_ArrayToPointerDecay:
    return true;
  case CK_FloatingCast:
    return ast.getTypeSize(to) > ast.getTypeSize(from);
  case CK_IntegralCast:
    return from->isSignedIntegerOrEnumerationType() == to->isSignedIntegerOrEnumerationType()
               ? ast.getIntWidth(to) >= ast.getIntWidth(from)
               : to->isSignedIntegerOrEnumerationType() &&
                     ast.getIntWidth(to) > ast.getIntWidth(from);
  default:
    return false;
  }
}

} // namespace

void walk(const Stmt *statement, Visit visit) {
  SmallVector<const Stmt *> parents;
  walkBelow(statement, parents, visit);
}

const Expr *bare(const Expr *expression) {
  for (const Expr *last = nullptr; expression && expression != last;) {
    last = expression;
    expression = expression->IgnoreImplicit()->IgnoreParens();
    if (const auto *copy = dyn_cast<CXXConstructExpr>(expression);
        copy && copy->getConstructor()->isCopyOrMoveConstructor())
      expression = copy->getArg(0);
  }
  return expression;
}

const Expr *unconverted(const Expr *expression, const ASTContext &ast) {
  for (;;) {
    expression = expression->IgnoreParens();
    const auto *conversion = dyn_cast<ImplicitCastExpr>(expression);
    if (conversion ? !keepsEveryValue(*conversion, ast)
                   : !isa<FullExpr, MaterializeTemporaryExpr>(expression))
      return expression;
    expression = cast<Expr>(*expression->child_begin());
  }
}

const VarDecl *variableOf(const Stmt *node) {
  const auto *use = dyn_cast_or_null<DeclRefExpr>(bare(dyn_cast_or_null<Expr>(node)));
  return use ? dyn_cast<VarDecl>(use->getDecl()) : nullptr;
}

const ValueDecl *declarationNamedBy(const Stmt &node) {
  if (const auto *name = dyn_cast<DeclRefExpr>(&node))
    return name->getDecl();
  const auto *member = dyn_cast<MemberExpr>(&node);
  return member ? member->getMemberDecl() : nullptr;
}

bool mentions(const Stmt *statement, const ValueDecl *variable) {
  return anyWithin(statement, [&](const Stmt &part) {
    return isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == variable;
  });
}

std::optional<std::int64_t> constantOf(const Expr *expression, const ASTContext &ast) {
  Expr::EvalResult result;
  if (!expression || expression->isValueDependent() || !expression->EvaluateAsInt(result, ast))
    return std::nullopt;
  return result.Val.getInt().tryExtValue();
}

std::vector<const Stmt *> statementsOf(const Stmt *body) {
  if (const auto *block = dyn_cast<CompoundStmt>(body))
    return {block->body_begin(), block->body_end()};
  return {body};
}

bool isNamed(const NamedDecl *named, ArrayRef<StringRef> names) {
  return named && named->getIdentifier() && llvm::is_contained(names, named->getName());
}

bool hasNameLike(const NamedDecl *named, StringRef pattern) {
  return named && named->getIdentifier() &&
         llvm::Regex(("^(" + pattern + ")$").str()).match(named->getName());
}

const FunctionDecl *calleeOf(const Stmt *node) {
  const auto *call = dyn_cast_or_null<CallExpr>(node);
  return call ? call->getDirectCallee() : nullptr;
}

bool isContainer(QualType type) {
  const CXXRecordDecl *record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return isNamed(record, {"vector", "array"}) && record->isInStdNamespace();
}

const Expr *containerOf(const Expr &call, ArrayRef<StringRef> methods) {
  const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
  const Expr *object = member ? member->getImplicitObjectArgument() : nullptr;
  return object && isNamed(member->getMethodDecl(), methods) && isContainer(object->getType())
             ? object
             : nullptr;
}

const BinaryOperator *assignmentOf(const Stmt *statement) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(bare(dyn_cast_or_null<Expr>(statement)));
  return binary && binary->getOpcode() == BO_Assign ? binary : nullptr;
}

} // namespace lanelint::ast
