#include "clang-plugin/rewrites/gpu/Elements.h"

#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/ast/Origins.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Whether a call computes on values alone. The library's operators on halves take references.
bool isOnValues(const Expr &call, const Variables &scope) {
  return llvm::all_of(calleesOf(call),
                      [&](const FunctionDecl *callee) {
                        const bool isArithmetic =
                            (isInLibrary(*callee) || callee->getBuiltinID() != 0) &&
                            llvm::none_of(callee->parameters(),
                                          [](const ParmVarDecl *p) {
                                            return p->getType()->isPointerType();
                                          }) &&
                            !callee->isVariadic() &&
                            !hasNameLike(callee, "__syncthreads.*|clock(64)?|__threadfence.*");
                        return callee->isTrivial() || isArithmetic ||
                               (isa<CallExpr>(call) && isPure(cast<CallExpr>(call), scope));
                      }) &&
         !calleesOf(call).empty();
}

const Expr *pointerOf(const Expr &lvalue) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(&lvalue))
    return subscript->getBase();
  if (const auto *unary = dyn_cast<UnaryOperator>(&lvalue); unary && unary->getOpcode() == UO_Deref)
    return unary->getSubExpr();
  const auto *member = dyn_cast<MemberExpr>(&lvalue);
  return member && member->isArrow() ? member->getBase() : nullptr;
}

class Finder {
public:
  explicit Finder(const Variables &scope) : scope_(scope) {}

  bool visit(const Stmt &node) {
    const auto *expression = dyn_cast<Expr>(&node);
    if (gridValueOf(node) || isa<UnaryExprOrTypeTraitExpr>(node))
      return false;
    if (isAtomic(calleeOf(&node)))
      addAtomic(cast<CallExpr>(node));
    else if (isa<CallExpr, CXXConstructExpr>(node))
      isKnown &= isOnValues(*expression, scope_);
    else if (expression && pointerOf(*expression) && !expression->getType()->isArrayType())
      add(*expression, pointerOf(*expression));
    else if (const VarDecl *variable = isa<DeclRefExpr>(node) ? variableOf(&node) : nullptr)
      addVariable(*variable, *expression);
    else
      isKnown &=
          !isa<LambdaExpr, AsmStmt, GotoStmt, CXXNewExpr, CXXDeleteExpr, StmtExpr, AtomicExpr>(
              node);
    return true;
  }

  std::vector<Element> elements;
  bool isKnown = true;

private:
  const VarDecl *arrayOf(const Expr *pointer) {
    const Expr *origin = originOf(pointer, scope_);
    const Provenance source = provenanceOf(origin, scope_);
    isKnown &= variableOf(origin) && source != Provenance::Local && source <= Provenance::Parameter;
    return variableOf(origin);
  }

  void add(const Expr &lvalue, const Expr *pointer) {
    const Stmt *user = scope_.parentOf(&lvalue);
    while (isa_and_nonnull<ParenExpr>(user))
      user = scope_.parentOf(user);
    // Its address is followed to where that is used.
    if (const auto *address = dyn_cast_or_null<UnaryOperator>(user);
        address && address->getOpcode() == UO_AddrOf)
      return;
    const Usage usage = scope_.usageOf(&lvalue);
    isKnown &= usage != Usage::Escapes && !lvalue.getType().isVolatileQualified();
    elements.push_back({&lvalue, arrayOf(pointer), dyn_cast<ArraySubscriptExpr>(&lvalue),
                        usage == Usage::Written});
  }

  void addAtomic(const CallExpr &call) {
    isKnown &= standsAlone(&call, scope_) &&
               hasNameLike(calleeOf(&call), "atomic(Add|Sub|Min|Max|And|Or|Xor)");
    const auto *address = dyn_cast<UnaryOperator>(bare(call.getArg(0)));
    const auto *subscript =
        address ? dyn_cast<ArraySubscriptExpr>(bare(address->getSubExpr())) : nullptr;
    elements.push_back(
        {&call, arrayOf(call.getArg(0)), subscript, /*writes=*/true, /*isAtomic=*/true});
  }

  void addVariable(const VarDecl &variable, const Expr &use) {
    if (variable.hasLocalStorage())
      isKnown &= !variable.getType()->isReferenceType() && !variable.getType()->isArrayType() &&
                 (variable.getType().isConstQualified() || !scope_.escapes(&variable));
    else if (!variable.getType()->isArrayType() && !variable.getType().isConstQualified())
      add(use, &use);
  }

  const Variables &scope_;
};

} // namespace

bool standsAlone(const Stmt *node, const Variables &scope) {
  const Stmt *parent = scope.parentOf(node);
  if (isa_and_nonnull<FullExpr>(parent))
    return standsAlone(parent, scope);
  const auto *branch = dyn_cast_or_null<IfStmt>(parent);
  const auto *loop = dyn_cast_or_null<ForStmt>(parent);
  return (isa_and_nonnull<CompoundStmt>(parent) &&
          !isa_and_nonnull<StmtExpr>(scope.parentOf(parent))) ||
         (branch && (branch->getThen() == node || branch->getElse() == node)) ||
         (loop && loop->getBody() == node);
}

std::optional<std::vector<Element>> elementsIn(const Stmt *code, const Variables &scope) {
  Finder finder(scope);
  walk(code, [&](const Stmt &node, ArrayRef<const Stmt *>) { return finder.visit(node); });
  return finder.isKnown ? std::optional(std::move(finder.elements)) : std::nullopt;
}

} // namespace lanelint::gpu
