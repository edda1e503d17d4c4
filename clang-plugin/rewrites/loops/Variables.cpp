#include "clang-plugin/rewrites/loops/Variables.h"

#include "clang-plugin/facts/Ast.h"

#include <clang/Basic/Builtins.h>

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr unsigned kDeepestCall = 4;

bool isNamed(const NamedDecl *named, ArrayRef<StringRef> names) {
  return named && named->getIdentifier() && llvm::is_contained(names, named->getName());
}

bool isPlainAssignment(const Stmt *statement) {
  const auto *binary = dyn_cast_or_null<BinaryOperator>(statement);
  return binary && binary->getOpcode() == BO_Assign;
}

} // namespace

const VarDecl *variableOf(const Expr *expression) {
  const auto *name =
      expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

bool isSame(const Expr &a, const Expr &b, const ASTContext &ast) {
  llvm::FoldingSetNodeID left;
  llvm::FoldingSetNodeID right;
  a.IgnoreParenImpCasts()->Profile(left, ast, /*Canonical=*/true);
  b.IgnoreParenImpCasts()->Profile(right, ast, /*Canonical=*/true);
  return left == right;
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

bool isPure(const CallExpr &call, const ASTContext &ast, unsigned depth) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || depth > kDeepestCall || isa<CXXMemberCallExpr, CXXOperatorCallExpr>(call) ||
      !llvm::all_of(call.arguments(),
                    [](const Expr *e) { return e->getType()->isArithmeticType(); }))
    return false;
  if (const unsigned builtin = callee->getBuiltinID())
    return ast.BuiltinInfo.isConst(builtin) ||
           (ast.BuiltinInfo.isConstWithoutErrnoAndExceptions(builtin) &&
            !ast.getLangOpts().MathErrno) ||
           ast.BuiltinInfo.isConstWithoutExceptions(builtin);
  if (callee->isInStdNamespace() && isNamed(callee, {"min", "max", "clamp"}))
    return true;
  if (!callee->hasBody() || callee->getReturnType()->isReferenceType() ||
      llvm::any_of(callee->parameters(),
                   [](const ParmVarDecl *p) { return !p->getType()->isArithmeticType(); }))
    return false;
  return !anyWithin(callee->getBody(), [&](const Stmt &node) {
    if (const auto *inner = dyn_cast<CallExpr>(&node))
      return !isPure(*inner, ast, depth + 1);
    if (const auto *name = dyn_cast<DeclRefExpr>(&node))
      return name->getType().isVolatileQualified() ||
             (variableOf(name) && !variableOf(name)->hasLocalStorage() &&
              !name->getType().isConstQualified());
    if (const auto *unary = dyn_cast<UnaryOperator>(&node))
      return unary->getOpcode() == UO_Deref;
    return !isa<CompoundStmt, ReturnStmt, IfStmt, DeclStmt, BinaryOperator, ConditionalOperator,
                CastExpr, ParenExpr, IntegerLiteral, FloatingLiteral, MaterializeTemporaryExpr,
                ExprWithCleanups>(node);
  });
}

std::vector<const Stmt *> statementsOf(const Stmt *body) {
  if (const auto *block = dyn_cast<CompoundStmt>(body))
    return {block->body_begin(), block->body_end()};
  return {body};
}

Variables::Variables(const FunctionDecl &owner) : function(owner), parents_(owner.getBody()) {
  llvm::append_range(named_, function.parameters());
  anyWithin(function.getBody(), [&](const Stmt &node) {
    jumps |= isa<LabelStmt, SwitchCase>(node);
    if (const auto *name = dyn_cast<DeclRefExpr>(&node)) {
      named_.push_back(name->getDecl());
      if (const VarDecl *variable = variableOf(name))
        uses_[variable].push_back(name);
    } else if (const auto *member = dyn_cast<MemberExpr>(&node)) {
      named_.push_back(member->getMemberDecl());
    } else if (const auto *declaration = dyn_cast<DeclStmt>(&node)) {
      for (const Decl *declared : declaration->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declared)) {
          declarations_[variable] = declaration;
          named_.push_back(variable);
        }
    }
    return false;
  });
}

bool Variables::isWithin(const Stmt *node, const Stmt *outer) const {
  while (node && node != outer)
    node = parentOf(node);
  return node != nullptr;
}

std::vector<const Expr *> Variables::usesIn(const VarDecl *variable, const Stmt *outer) const {
  std::vector<const Expr *> found;
  if (const auto entry = uses_.find(variable); entry != uses_.end())
    llvm::copy_if(entry->second, std::back_inserter(found),
                  [&](const Expr *use) { return !outer || isWithin(use, outer); });
  return found;
}

const Expr *Variables::writerOf(const Expr *use) const {
  const Stmt *parent = parents_.getParentIgnoreParens(use);
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(parent))
    return unary->isIncrementDecrementOp() ? unary : nullptr;
  const auto *binary = dyn_cast_or_null<BinaryOperator>(parent);
  return binary && binary->isAssignmentOp() && binary->getLHS()->IgnoreParens() == use ? binary
                                                                                       : nullptr;
}

bool Variables::isWrite(const Expr *use) const { return writerOf(use) != nullptr; }

bool Variables::isWrittenIn(const VarDecl *variable, const Stmt *outer) const {
  return llvm::any_of(usesIn(variable, outer), [&](const Expr *use) { return isWrite(use); });
}

bool Variables::isDeclaredIn(const VarDecl *variable, const Stmt *outer) const {
  const auto entry = declarations_.find(variable);
  return entry != declarations_.end() && isWithin(entry->second, outer);
}

bool Variables::hasName(StringRef name) const {
  return llvm::any_of(named_, [&](const NamedDecl *named) { return isNamed(named, {name}); });
}

bool Variables::escapes(const Expr *use) const {
  const Stmt *parent = parents_.getParentIgnoreParens(use);
  if (const Expr *writer = writerOf(use))
    return writer->isGLValue() && isa_and_nonnull<DeclStmt, CallExpr, UnaryOperator>(
                                      parents_.getParentIgnoreParens(writer));
  if (const auto *cast = dyn_cast_or_null<CastExpr>(parent))
    return cast->getCastKind() == CK_NoOp
               ? escapes(cast)
               : cast->getCastKind() != CK_LValueToRValue && cast->getCastKind() != CK_ToVoid;
  if (const auto *choice = dyn_cast_or_null<ConditionalOperator>(parent))
    return writerOf(choice) || escapes(choice);
  if (const auto *call = dyn_cast_or_null<CallExpr>(parent))
    return !isPure(*call, function.getASTContext()) || escapes(call);
  return !isa_and_nonnull<UnaryExprOrTypeTraitExpr>(parent);
}

bool Variables::isScalar(const VarDecl *variable) const {
  if (!variable || !variable->hasLocalStorage() || !variable->getType()->isScalarType() ||
      variable->getType().isVolatileQualified())
    return false;
  return variable->getType().isConstQualified() ||
         (variable->getDeclContext() == &function &&
          llvm::none_of(usesIn(variable, nullptr), [&](const Expr *use) { return escapes(use); }));
}

const Expr *Variables::definitionOf(const VarDecl *variable) const {
  const auto entry = declarations_.find(variable);
  if (entry == declarations_.end() || !variable->getInit() || !isScalar(variable) ||
      isWrittenIn(variable, nullptr))
    return nullptr;
  const Stmt *scope = parentOf(entry->second);
  const bool changes = anyWithin(variable->getInit(), [&](const Stmt &node) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&node)) {
      const VarDecl *used = variableOf(name);
      return used && !used->getType()->isArrayType() && !name->isNonOdrUse() &&
             (used == variable || !isScalar(used) || isWrittenIn(used, scope));
    }
    if (const auto *unary = dyn_cast<UnaryOperator>(&node))
      return unary->getOpcode() == UO_Deref;
    return !isa<BinaryOperator, CastExpr, ParenExpr, IntegerLiteral>(node);
  });
  return changes ? nullptr : variable->getInit();
}

const Expr *Variables::valueBefore(const VarDecl *variable, const Stmt *loop) const {
  const auto *block = dyn_cast_or_null<CompoundStmt>(parentOf(loop));
  const Expr *value = nullptr;
  if (!block || jumps || !isScalar(variable))
    return nullptr;
  for (const Stmt *statement : block->body()) {
    if (statement == loop)
      break;
    if (isPlainAssignment(statement) &&
        variableOf(cast<BinaryOperator>(statement)->getLHS()) == variable)
      value = usesIn(variable, statement).size() == 1 ? cast<BinaryOperator>(statement)->getRHS()
                                                      : nullptr;
    else if (isWrittenIn(variable, statement))
      value = nullptr;
    else if (isa<DeclStmt>(statement) && isDeclaredIn(variable, statement))
      value = variable->getInit();
  }
  return value;
}

bool Variables::isDeadAfter(const VarDecl *variable, const Stmt *loop) const {
  if (!variable || isDeclaredIn(variable, loop))
    return true;
  const auto isReset = [&](const Stmt *use) {
    for (const Stmt *outer = use; outer && !isWithin(loop, outer); outer = parentOf(outer))
      if (const auto *other = dyn_cast<ForStmt>(outer);
          other && isPlainAssignment(other->getInit()) &&
          variableOf(cast<BinaryOperator>(other->getInit())->getLHS()) == variable &&
          usesIn(variable, other->getInit()).size() == 1)
        return !jumps;
    return false;
  };
  return isScalar(variable) && llvm::all_of(usesIn(variable, nullptr), [&](const Expr *use) {
           return isWithin(use, loop) || isPlainAssignment(writerOf(use)) || isReset(use);
         });
}

bool Variables::isRedirected(const VarDecl *pointer) const {
  return pointer->getType()->isPointerType() &&
         (!isScalar(pointer) || llvm::any_of(usesIn(pointer, nullptr), [&](const Expr *use) {
           return isPlainAssignment(writerOf(use));
         }));
}

const Expr *Variables::originOf(const Expr *expression) const {
  const Expr *bare = expression->IgnoreParenCasts();
  const Expr *inner = containerOf(*bare, {"data"});
  const VarDecl *variable = variableOf(bare);
  // A pointer that is read from an array is not derived from that array.
  const bool loaded = bare->isGLValue() && bare->getType()->isPointerType();
  if (const auto *binary = dyn_cast<BinaryOperator>(bare); binary && binary->isAdditiveOp())
    inner = binary->getLHS()->getType()->isPointerType() ? binary->getLHS() : binary->getRHS();
  else if (const auto *unary = dyn_cast<UnaryOperator>(bare);
           unary && (!loaded || unary->getOpcode() != UO_Deref))
    inner = unary->getSubExpr();
  else if (const auto *element = dyn_cast<ArraySubscriptExpr>(bare); element && !loaded)
    inner = element->getBase();
  else if (const auto *call = dyn_cast<CXXOperatorCallExpr>(bare);
           call && !loaded && isContainer(call->getArg(0)->getType()))
    inner = call->getArg(0);
  else if (declarations_.contains(variable) && variable->hasLocalStorage() &&
           variable->getType()->isPointerOrReferenceType() && !isRedirected(variable) &&
           !variable->getType().isRestrictQualified() &&
           usesIn(variable, variable->getInit()).empty())
    inner = variable->getInit();
  return inner ? originOf(inner) : bare;
}

} // namespace lanelint::loops
