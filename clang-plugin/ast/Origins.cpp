#include "clang-plugin/ast/Origins.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"

#include <clang/AST/Attr.h>

namespace lanelint::ast {

using namespace clang;

namespace {

constexpr unsigned kDeepestCaller = 3;

/// Without the conversions that keep an address in its object.
const Expr *withoutPointerCasts(const Expr *expression) {
  for (;;) {
    expression = expression->IgnoreParens();
    const auto *conversion = dyn_cast<CastExpr>(expression);
    if (conversion ? !llvm::is_contained({CK_NoOp, CK_BitCast, CK_LValueBitCast, CK_LValueToRValue,
                                          CK_ArrayToPointerDecay, CK_DerivedToBase,
                                          CK_UncheckedDerivedToBase, CK_AddressSpaceConversion},
                                         conversion->getCastKind())
                   : !isa<FullExpr>(expression))
      return expression;
    expression = cast<Expr>(*expression->child_begin());
  }
}

/// Whether it may be made to point into another array.
bool isRedirected(const VarDecl *pointer, const Variables &scope) {
  const auto redirects = [&](const Expr *use) {
    const Expr *writer = scope.writerOf(use);
    return writer ? assignmentOf(writer) != nullptr : scope.isWrite(use);
  };
  return pointer->getType()->isPointerType() &&
         (!scope.isScalar(pointer) || llvm::any_of(scope.usesIn(pointer, nullptr), redirects));
}

/// Whether a vector may swap or give away its elements after a pointer to them was taken.
bool mayLoseElements(const Expr *origin, const Variables &scope) {
  const CXXRecordDecl *record = origin->getType()->getAsCXXRecordDecl();
  if (!isContainer(origin->getType()) || !isNamed(record, {"vector"}))
    return false;
  const VarDecl *variable = variableOf(origin);
  if (variable && (!variable->hasLocalStorage() || !scope.hiddenUsesOf(variable).empty()))
    return true;
  using namespace shapes;
  static const StatementMatcher kKeepsElements =
      anyOf(cxxOperatorCallExpr(hasOverloadedOperatorName("[]")),
            memberExpr(member(hasAnyName("data", "size", "empty", "begin", "end"))));
  return anyWithin(scope.function.getBody(), [&](const Stmt &node) {
    if (!isa<DeclRefExpr, MemberExpr>(node) || !isSame(cast<Expr>(node), *origin, scope))
      return false;
    const Stmt *user = scope.parentOf(&node);
    while (isa_and_nonnull<ImplicitCastExpr, ParenExpr>(user) &&
           !cast<Expr>(user)->getType().isConstQualified())
      user = scope.parentOf(user);
    const bool isConst =
        cast<Expr>(node).getType().isConstQualified() || isa_and_nonnull<ImplicitCastExpr>(user);
    return !isConst && !Match(kKeepsElements, user, scope.ast);
  });
}

/// What a call passes for the parameter or the object that an origin lies in.
const Expr *argumentFor(const Expr *origin, const CallExpr &call, const Variables &caller) {
  origin = withoutMembers(origin);
  const unsigned skipped =
      isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(call.getDirectCallee()) ? 1 : 0;
  const auto *parameter = dyn_cast_or_null<ParmVarDecl>(variableOf(origin));
  if (parameter && parameter->getFunctionScopeIndex() + skipped < call.getNumArgs())
    origin = call.getArg(parameter->getFunctionScopeIndex() + skipped);
  else if (isa<CXXThisExpr>(origin) && isa<CXXMemberCallExpr>(call))
    origin = cast<CXXMemberCallExpr>(call).getImplicitObjectArgument();
  return originOf(origin, caller);
}

/// A local object may hold a pointer that it was made from.
bool mayHold(const Expr *holder, const Expr *other, const Variables &scope) {
  holder = withoutMembers(holder);
  const VarDecl *object = variableOf(holder);
  return object && provenanceOf(holder, scope) == Provenance::Local &&
         object->getType()->isRecordType() && !isContainer(object->getType()) &&
         (holder != other || !isa<DeclRefExpr>(other));
}

bool overlapInCallers(const Expr *a, const Expr *b, const Variables &scope, unsigned depth) {
  return llvm::any_of(scope.program.calls.callsOf(scope.function), [&](const Reference &site) {
    const auto *call = dyn_cast<CallExpr>(site.site);
    if (!call)
      return false;
    const Variables &caller = scope.program.variablesOf(*site.user);
    const Expr *left = argumentFor(a, *call, caller);
    const Expr *right = argumentFor(b, *call, caller);
    if (isSame(*left, *right, caller) && isSame(*a, *b, scope))
      return mayHold(left, nullptr, caller);
    return isSameOrigin(left, right, caller) || mayHold(left, right, caller) ||
           mayHold(right, left, caller) ||
           (depth < kDeepestCaller && overlapInCallers(left, right, caller, depth + 1));
  });
}

/// Whether the function runs only through the calls that the AST has.
bool hasOnlyCallsInSight(const Variables &scope) {
  const FunctionDecl &function = scope.function;
  const CallGraph &calls = scope.program.calls;
  std::vector<SourceLocation> names;
  for (const Reference &reference : calls.referencesTo(function))
    if (reference.kind == Reference::Kind::Name)
      names.push_back(reference.site->getBeginLoc());
  return !names.empty() && names.size() == calls.callsOf(function).size() &&
         function.getIdentifier() && !isa<CXXMethodDecl>(function) && !isKernel(function) &&
         !isVisibleElsewhere(function) && !function.hasAttr<UsedAttr>() &&
         !hasHiddenUses(function, names, scope.program);
}

bool apartInCallers(const Expr *a, const Expr *b, const Variables &scope, unsigned depth) {
  using enum Provenance;
  const auto isPassed = [&](const Expr *origin) {
    return provenanceOf(origin, scope) == Parameter && variableOf(origin);
  };
  // A name for a global means the same in the caller.
  const auto isNamed = [&](const Expr *origin) {
    return provenanceOf(origin, scope) == Global && !variableOf(origin)->hasLocalStorage();
  };
  if (depth > kDeepestCaller || (!isPassed(a) && !isNamed(a)) || (!isPassed(b) && !isNamed(b)) ||
      !hasOnlyCallsInSight(scope))
    return false;
  return llvm::all_of(scope.program.calls.callsOf(scope.function), [&](const Reference &site) {
    const auto *call = dyn_cast<CallExpr>(site.site);
    const Variables &caller = scope.program.variablesOf(*site.user);
    if (!call || !caller.parentOf(call) ||
        !scope.program.preprocessing.isSameInEveryBuild(call->getSourceRange(), caller.start))
      return false;
    const Expr *left = argumentFor(a, *call, caller);
    const Expr *right = argumentFor(b, *call, caller);
    const Provenance high = std::max(provenanceOf(left, caller), provenanceOf(right, caller));
    return !isSameOrigin(left, right, caller) &&
           (high <= Global || apartInCallers(left, right, caller, depth + 1));
  });
}

} // namespace

const Expr *withoutMembers(const Expr *origin) {
  while (const auto *member = dyn_cast<MemberExpr>(origin))
    origin = withoutPointerCasts(member->getBase());
  return origin;
}

const Expr *originOf(const Expr *expression, const Variables &scope) {
  using namespace shapes;
  const Expr *node = withoutPointerCasts(expression);
  static const auto kPointer = expr(hasType(hasCanonicalType(pointerType()))).bind("from");
  static const StatementMatcher kMovedPointer = anyOf(
      binaryOperator(hasAnyOperatorName("+", "-"), hasType(hasCanonicalType(pointerType())),
                     hasEitherOperand(kPointer)),
      unaryOperator(hasAnyOperatorName("&", "++", "--"), hasUnaryOperand(expr().bind("from"))));
  static const StatementMatcher kElement =
      anyOf(unaryOperator(hasOperatorName("*"), hasUnaryOperand(kPointer)),
            arraySubscriptExpr(hasBase(kPointer)),
            cxxOperatorCallExpr(
                hasOverloadedOperatorName("[]"),
                callee(cxxMethodDecl(ofClass(hasAnyName("::std::vector", "::std::array")))),
                hasArgument(0, expr().bind("from"))));
  // A pointer that is read from an array is not derived from that array.
  const bool isLoaded = node->isGLValue() && node->getType()->isPointerType();
  const Expr *from = containerOf(*node, {"data"});
  from = from ? from : Match(kMovedPointer, node, scope.ast).get("from");
  from = from || isLoaded ? from : Match(kElement, node, scope.ast).get("from");
  if (from)
    return originOf(from, scope);

  const VarDecl *alias = isa<DeclRefExpr>(node) ? variableOf(node) : nullptr;
  if (!scope.scopeOf(alias) || !alias->hasLocalStorage() || !alias->hasInit() ||
      !alias->getType()->isPointerOrReferenceType() || alias->getType().isRestrictQualified() ||
      isRedirected(alias, scope) || mentions(alias->getInit(), alias) ||
      scope.program.preprocessing.isConfigurable(alias->getLocation(), scope.start) ||
      !scope.program.preprocessing.isSameInEveryBuild(alias->getSourceRange(), scope.start))
    return node;
  const Expr *origin = originOf(alias->getInit(), scope);
  return !isContainer(alias->getType()) && mayLoseElements(origin, scope) ? node : origin;
}

Provenance provenanceOf(const Expr *origin, const Variables &scope) {
  using enum Provenance;
  if (isa<CXXThisExpr>(origin))
    return Parameter;
  if (const FunctionDecl *callee = calleeOf(origin))
    return callee->hasAttr<RestrictAttr>() ? Local : Unknown;
  if (const auto *member = dyn_cast<MemberExpr>(origin)) {
    const Provenance owner = provenanceOf(originOf(member->getBase(), scope), scope);
    return owner == Local || owner == Unknown ? Unknown : Outside;
  }
  const VarDecl *variable = isa<DeclRefExpr>(origin) ? variableOf(origin) : nullptr;
  if (!variable || variable->hasAttr<AliasAttr>() || variable->hasAttr<AsmLabelAttr>() ||
      scope.program.preprocessing.isConfigurable(variable->getLocation(), scope.start))
    return Unknown;
  const QualType type = variable->getType();
  // In another build it may be a pointer or a reference.
  const TypeSourceInfo *written = variable->getTypeSourceInfo();
  const bool hasBrackets =
      written && written->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>();
  const bool mayDiffer = !hasBrackets && !configurableTypeOf(*variable, scope).empty();
  if (mayDiffer && (type->isArrayType() || (type->isRecordType() && !isContainer(type))))
    return Unknown;
  // All the arrays of dynamic shared memory start at one address.
  if (variable->hasAttr<CUDASharedAttr>() && variable->hasExternalStorage())
    return Unknown;
  if (!variable->hasLocalStorage())
    return type->isPointerOrReferenceType() ? Outside : Global;
  // A lambda may be handed a pointer into what it captures.
  if (!type->isPointerOrReferenceType())
    return variable->getDeclContext() == &scope.function ? Local : Global;
  if (isRedirected(variable, scope) || variable->getDeclContext() != &scope.function)
    return Unknown;
  if (type.isRestrictQualified() &&
      scope.program.preprocessing.macroInDeclaration(*variable, scope.start).empty())
    return Restricted;
  return isa<ParmVarDecl>(variable) ? Parameter : Unknown;
}

bool isSameOrigin(const Expr *a, const Expr *b, const Variables &scope) {
  // A function that returns `void *` is taken for an allocator, though only the attribute proves it
  // one.
  const bool allocates =
      isa<CXXNewExpr>(a) ||
      (calleeOf(a) && (calleeOf(a)->hasAttr<RestrictAttr>() || a->getType()->isVoidPointerType()));
  return allocates ? a == b : isSame(*a, *b, scope);
}

bool callersKeepApart(const Expr *a, const Expr *b, const Variables &scope) {
  return apartInCallers(a, b, scope, 0);
}

bool callersMayOverlap(const Expr *a, const Expr *b, const Variables &scope) {
  return overlapInCallers(a, b, scope, 0);
}

} // namespace lanelint::ast
