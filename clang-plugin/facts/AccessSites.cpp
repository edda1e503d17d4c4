#include "clang-plugin/facts/AccessSites.h"

#include "clang-plugin/ast/Matchers.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

namespace lanelint {

using namespace clang;

namespace {

std::uint64_t sizeOf(QualType type, const ASTContext &ast) {
  const bool sized = !type.isNull() && !type->isDependentType() && !type->isIncompleteType() &&
                     !type->isPlaceholderType() && !type->containsErrors() &&
                     !type->isFunctionType() && type->isConstantSizeType();
  return sized ? ast.getTypeSizeInChars(type).getQuantity() : 0;
}

/// Whether an lvalue may be in memory. A plain local lives in a register.
bool isInMemory(const Expr &place) {
  const Expr *inner = place.IgnoreParenImpCasts();
  if (const auto *member = dyn_cast<MemberExpr>(inner))
    return member->isArrow() || isInMemory(*member->getBase());
  if (const auto *component = dyn_cast<ExtVectorElementExpr>(inner))
    return component->isArrow() || isInMemory(*component->getBase());
  if (const auto *use = dyn_cast<DeclRefExpr>(inner)) {
    const auto *variable = dyn_cast<VarDecl>(use->getDecl());
    return isa<BindingDecl>(use->getDecl()) ||
           (variable && (variable->getType()->isReferenceType() || !variable->hasLocalStorage() ||
                         use->refersToEnclosingVariableOrCapture()));
  }
  const auto *unary = dyn_cast<UnaryOperator>(inner);
  return inner->isGLValue() && (isa<ArraySubscriptExpr, CallExpr, ExplicitCastExpr>(inner) ||
                                (unary && unary->getOpcode() == UO_Deref));
}

void addRecord(QualType type, const std::string &field, const ASTContext &ast, AccessSite &site) {
  const auto *written = type->getAs<TypedefType>();
  if (written && type->isExtVectorType() && ast.getLangOpts().OpenCL)
    site.records.push_back({written->getDecl()->getNameAsString(), sizeOf(type, ast), field, true});
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record)
    return;
  // HIP's float4 is an instance of a template that nobody spells.
  const TypedefNameDecl *alias = written && record->getName() == "HIP_vector_type"
                                     ? written->getDecl()
                                     : record->getTypedefNameForAnonDecl();
  const std::string name = alias ? alias->getNameAsString() : record->getNameAsString();
  site.records.push_back({name, sizeOf(type, ast), field,
                          ast.getSourceManager().isInSystemHeader(record->getLocation())});
}

/// Walks from an element to the array that holds it, and notes the structs on the way.
void findArray(const Expr &place, const ASTContext &ast, AccessSite &site) {
  bool indexed = false;
  for (const Expr *part = &place; part;) {
    part = part->IgnoreParenCasts();
    const auto *unary = dyn_cast<UnaryOperator>(part);
    const auto *binary = dyn_cast<BinaryOperator>(part);
    const auto *applied = dyn_cast<CXXOperatorCallExpr>(part);
    if (const auto *member = dyn_cast<MemberExpr>(part)) {
      const bool holdsElements = indexed && !member->getType()->isArrayType();
      if (holdsElements || isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()) ||
          (indexed && isa<DeclRefExpr>(member->getBase()->IgnoreParenImpCasts()) &&
           site.array.empty()))
        site.array = spelling(*member, ast);
      if (holdsElements)
        return;
      const QualType owner = member->getBase()->getType();
      addRecord(member->isArrow() ? owner->getPointeeType() : owner,
                member->getMemberDecl()->getNameAsString(), ast, site);
      indexed = member->isArrow();
      part = member->getBase();
    } else if (const auto *component = dyn_cast<ExtVectorElementExpr>(part)) {
      part = component->getBase();
      addRecord(component->isArrow() ? part->getType()->getPointeeType() : part->getType(),
                component->getAccessor().getName().str(), ast, site);
    } else if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(part)) {
      indexed = true;
      part = subscript->getBase();
      // A parameter's extent means nothing, and an array of one element may be a flexible one.
      if (const auto *array = ast.getAsConstantArrayType(part->IgnoreParenImpCasts()->getType());
          array && array->getZExtSize() > 1)
        site.extents[sizeOf(array->getElementType(), ast)] = array->getZExtSize();
    } else if (unary || binary || (applied && applied->getNumArgs() > 0)) {
      indexed = true;
      const bool pointerIsRight = binary && binary->getRHS()->getType()->isPointerType();
      part = cast<Expr>(*std::next(part->child_begin(), applied || pointerIsRight ? 1 : 0));
    } else if (const auto *call = dyn_cast<CXXMemberCallExpr>(part)) {
      indexed = true;
      part = call->getImplicitObjectArgument();
    } else {
      if (const auto *use = dyn_cast<DeclRefExpr>(part); use && site.array.empty())
        site.array = use->getDecl()->getNameAsString();
      return;
    }
  }
}

std::uint64_t claimedAlignment(const Expr &place, const ASTContext &ast) {
  using namespace ast::shapes;
  static const StatementMatcher kCast =
      expr(hasType(hasCanonicalType(pointerType())),
           ignoringParens(expr(anyOf(explicitCastExpr(),
                                     binaryOperator(hasLHS(ignoringParens(explicitCastExpr())))))));
  static const StatementMatcher kThroughCast =
      anyOf(unaryOperator(hasOperatorName("*"), hasUnaryOperand(expr(kCast))),
            arraySubscriptExpr(hasBase(expr(kCast))));
  return place.getType()->isVectorType() && ast::Match(kThroughCast, &place, ast)
             ? ast.getTypeAlignInChars(place.getType()).getQuantity()
             : 0;
}

class Noter {
public:
  Noter(const ASTContext &ast, const Locator &locate, SourceFacts &facts)
      : ast_(ast), locate_(locate), facts_(facts) {}

  void note(const Expr &lvalue, SourceLocation anchor, bool reads, bool writes) {
    if (isInMemory(lvalue))
      add(*lvalue.IgnoreParenImpCasts(), lvalue.getType(), anchor, reads, writes);
  }

  /// The call of an accessor that returns an element by value.
  void noteResult(const CallExpr &call) {
    const FunctionDecl *callee = call.getDirectCallee();
    const auto *body = isa_and_nonnull<CXXMethodDecl>(callee)
                           ? dyn_cast_or_null<CompoundStmt>(callee->getBody())
                           : nullptr;
    if (body && !body->body_empty() && isa<ReturnStmt>(body->body_back()) &&
        !isInLibrary(*callee) && call.isPRValue() && call.getType()->isArithmeticType() &&
        callee->getNumParams() > 0 && !isDeviceSide(ast_.getLangOpts()))
      add(call, call.getType(), call.getExprLoc(), true, false);
  }

  /// A pointer that is handed to a function such as `atomicAdd` or `__ldg`.
  void notePointee(const Expr &pointer, SourceLocation anchor) {
    const auto *address = dyn_cast<UnaryOperator>(pointer.IgnoreParenCasts());
    add(address && address->getOpcode() == UO_AddrOf ? *address->getSubExpr()->IgnoreParens()
                                                     : *pointer.IgnoreParenImpCasts(),
        pointer.getType()->getPointeeType(), anchor, true, true);
  }

private:
  void add(const Expr &place, QualType type, SourceLocation anchor, bool reads, bool writes) {
    AccessSite site{.anchor = locate_(anchor),
                    .begin = locate_(place.getBeginLoc()),
                    .text = spelling(place, ast_),
                    .reads = reads,
                    .writes = writes,
                    .isPointer = type->isPointerType(),
                    .inSystemMacro = ast_.getSourceManager().isInSystemMacro(place.getBeginLoc()),
                    .bytes = sizeOf(type, ast_),
                    .claimedAlignment = claimedAlignment(place, ast_)};
    if (site.bytes != 0 && !isa<MemberExpr>(place))
      site.typeAlignment = ast_.getTypeAlignInChars(type).getQuantity();
    const auto same = [&](const auto &entry) {
      return std::tie(entry.second.text, entry.second.writes, entry.second.bytes) ==
                 std::tie(site.text, site.writes, site.bytes) &&
             !isa<MemberExpr>(place);
    };
    if (!site.anchor || site.text.empty() || site.text.starts_with("*__") ||
        llvm::any_of(llvm::make_range(facts_.accesses.equal_range(site.anchor)), same))
      return;
    const Location end = locate_(Lexer::getLocForEndOfToken(
        place.getEndLoc(), 0, ast_.getSourceManager(), ast_.getLangOpts()));
    if (end.line == site.begin.line && end.column > site.begin.column)
      site.length = end.column - site.begin.column;
    addRecord(type, "", ast_, site);
    findArray(place, ast_, site);
    for (RecordUse &record : site.records)
      if (record.name.empty())
        record.name = site.array + "[]";
    facts_.accesses.emplace(site.anchor, std::move(site));
  }

  const ASTContext &ast_;
  const Locator &locate_;
  SourceFacts &facts_;
};

} // namespace

void noteAccesses(const Expr &expression, const ASTContext &ast, const Locator &locate,
                  SourceFacts &facts) {
  if (expression.isInstantiationDependent() || expression.containsErrors())
    return;
  Noter noter(ast, locate, facts);
  const SourceLocation here = expression.getExprLoc();
  if (const auto *cast = dyn_cast<ImplicitCastExpr>(&expression);
      cast && cast->getCastKind() == CK_LValueToRValue) {
    noter.note(*cast->getSubExpr(), cast->getSubExpr()->IgnoreParens()->getExprLoc(), true, false);
  } else if (const auto *binary = dyn_cast<BinaryOperator>(&expression);
             binary && binary->isAssignmentOp()) {
    noter.note(*binary->getLHS(), here, binary->isCompoundAssignmentOp(), true);
  } else if (const auto *unary = dyn_cast<UnaryOperator>(&expression);
             unary && unary->isIncrementDecrementOp()) {
    noter.note(*unary->getSubExpr(), here, true, true);
  } else if (const auto *copy = dyn_cast<CXXConstructExpr>(&expression)) {
    for (const Expr *argument : copy->arguments())
      if (argument->isGLValue())
        noter.note(*argument, here, true, false);
  } else if (const auto *call = dyn_cast<CallExpr>(&expression)) {
    const auto *applied = dyn_cast<CXXOperatorCallExpr>(call);
    const FunctionDecl *callee = call->getDirectCallee();
    const bool inLibrary = callee && isInLibrary(*callee);
    noter.noteResult(*call);
    if (const auto *method = dyn_cast<CXXMemberCallExpr>(call);
        method && isa_and_nonnull<CXXConversionDecl>(callee))
      noter.note(*method->getImplicitObjectArgument(), here, true, false);
    for (const auto [index, argument] : llvm::enumerate(call->arguments())) {
      const bool assigned = applied && applied->isAssignmentOp() && index == 0;
      const bool isContainer = applied && index == 0 && !assigned && call->isGLValue();
      if (argument->isGLValue() && !isContainer && (applied || inLibrary))
        noter.note(*argument, here, !assigned || applied->getOperator() != OO_Equal, assigned);
      else if (inLibrary && !applied && argument->getType()->isPointerType() &&
               !isa<CXXDefaultArgExpr>(argument))
        noter.notePointee(*argument, here);
    }
  }
}

} // namespace lanelint
