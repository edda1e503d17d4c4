#include "clang-plugin/rewrites/gpu/SharedTile.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/ast/Threads.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

/// The nearest expression around a node that is no parenthesis or implicit conversion.
const Stmt *userOf(const Stmt *node, const Variables &scope) {
  do
    node = scope.parentOf(node);
  while (isa_and_nonnull<ParenExpr, ImplicitCastExpr>(node));
  return node;
}

/// Null unless the use has a subscript for each dimension.
const ArraySubscriptExpr *elementAt(const Expr *use, const Variables &scope) {
  const ArraySubscriptExpr *element = nullptr;
  do
    use = element = dyn_cast_or_null<ArraySubscriptExpr>(userOf(use, scope));
  while (element && element->getType()->isArrayType());
  return element;
}

/// The type as which an element is accessed on the spot, through its address or a cast; null if the
/// address may lead anywhere else.
QualType accessTypeOf(const ArraySubscriptExpr *element, const Variables &scope) {
  using namespace shapes;
  const auto address = expr(ignoringParenCasts(unaryOperator(
      hasOperatorName("&"), hasUnaryOperand(ignoringParens(expr(equalsNode(element)))))));
  const StatementMatcher access =
      anyOf(explicitCastExpr(hasSourceExpression(ignoringParenImpCasts(equalsNode(element)))),
            unaryOperator(hasOperatorName("*"), hasUnaryOperand(address)),
            arraySubscriptExpr(hasBase(address), hasIndex(expr(constant(0)))),
            callExpr(hasArgument(0, address)));
  const Stmt *user = userOf(element, scope);
  while (isa_and_nonnull<Expr>(user) && !Match(access, user, scope.ast))
    user = userOf(user, scope);
  // Another build may cast to a wider type.
  for (const Stmt *step = element; user && step != scope.parentOf(user);
       step = scope.parentOf(step))
    if (isa<ExplicitCastExpr>(step) &&
        configurableTypesOf(step, scope) != configurableTypesOf(element, scope))
      return {};
  if (const auto *call = dyn_cast_or_null<CallExpr>(user))
    return isAtomic(calleeOf(call)) ? call->getArg(0)->getType()->getPointeeType() : QualType();
  const auto *wide = dyn_cast_or_null<Expr>(user);
  return wide && wide->isGLValue() && !wide->getType()->isArrayType() &&
                 scope.usageOf(wide) != Usage::Escapes
             ? wide->getType()
             : QualType();
}

/// Whether it only reads or sets fields, or copies the element to or from a named type.
bool hidesElementType(const ArraySubscriptExpr *element, const Variables &scope) {
  const Stmt *user = userOf(element, scope);
  if (isa_and_nonnull<CXXConstructExpr>(user))
    user = userOf(user, scope);
  using namespace shapes;
  static const StatementMatcher kFixesType =
      anyOf(memberExpr(member(fieldDecl())), declStmt(unless(has(varDecl(hasType(autoType()))))),
            callExpr(unless(cxxOperatorCallExpr()),
                     callee(functionDecl(unless(isTemplateInstantiation())))));
  if (const auto *applied = dyn_cast_or_null<CXXOperatorCallExpr>(user)) {
    const Stmt *next = userOf(applied, scope);
    return calleeOf(applied) && calleeOf(applied)->isTrivial() &&
           !isa_and_nonnull<Expr>(isa_and_nonnull<FullExpr>(next) ? scope.parentOf(next) : next);
  }
  return static_cast<bool>(Match(kFixesType, user, scope.ast));
}

/// `tile[0][k]` with a `k` from memory may well be meant to run on into the other rows.
bool mayLeaveRow(const ArraySubscriptExpr *element, const Variables &scope) {
  const auto *row = dyn_cast<ArraySubscriptExpr>(bare(element->getBase()));
  return row && constantOf(row->getIdx(), scope.ast) &&
         !allOf<ArraySubscriptExpr>(scope.program.resolved(element->getIdx())).empty();
}

/// The leading dimension of the WMMA call that an element's address goes to; null if there is none.
const Expr *leadingDimensionAt(const ArraySubscriptExpr *element, const Variables &scope) {
  const Stmt *address = userOf(element, scope);
  const auto *call = isa_and_nonnull<UnaryOperator>(address)
                         ? dyn_cast_or_null<CallExpr>(userOf(address, scope))
                         : nullptr;
  const auto *row = scope.ast.getAsConstantArrayType(bare(element->getBase())->getType());
  if (!row || !call || call->getNumArgs() < 3 ||
      !isNamed(calleeOf(call), {"load_matrix_sync", "store_matrix_sync"}) ||
      !isInLibrary(*calleeOf(call)) || !isa<ArraySubscriptExpr>(bare(element->getBase())))
    return nullptr;
  return constantOf(call->getArg(2), scope.ast) == row->getSExtSize() ? call->getArg(2) : nullptr;
}

bool noteUse(const Expr *use, const Variables &scope, SharedTile &tile) {
  const ArraySubscriptExpr *element = elementAt(use, scope);
  if (!element || mayLeaveRow(element, scope))
    return false;
  tile.elements.push_back(element);
  const bool escapes = scope.usageOf(element) == Usage::Escapes;
  tile.showsElementType |= escapes || !hidesElementType(element, scope);
  if (!escapes)
    return true;
  if (const Expr *length = leadingDimensionAt(element, scope)) {
    // WMMA needs rows that are a multiple of 16 bytes long.
    constexpr std::uint64_t kRowAlignment = 16;
    tile.leadingDimensions.push_back(length);
    tile.widestUse = std::max(tile.widestUse, kRowAlignment);
    return true;
  }
  const QualType accessed = accessTypeOf(element, scope);
  if (accessed.isNull() || accessed->isIncompleteType())
    return false;
  tile.widestUse =
      std::max<std::uint64_t>(tile.widestUse, scope.ast.getTypeSizeInChars(accessed).getQuantity());
  return true;
}

/// OpenCL's are not mangled, and are called "kernel.name".
const VarDecl *variableNamed(StringRef symbol, const RewriteContext &context) {
  if (context.dialect != Dialect::OpenCl)
    return dyn_cast_or_null<VarDecl>(context.unit.declarationOf(symbol));
  for (const FunctionDecl *function : context.functions)
    for (const Decl *local : function->decls())
      if (const auto *variable = dyn_cast<VarDecl>(local);
          variable && variable->getType().getAddressSpace() == LangAS::opencl_local &&
          symbol == text("{0}.{1}", function->getName(), variable->getName()))
        return variable;
  return nullptr;
}

unsigned rankOf(const VarDecl &array) {
  unsigned rank = 0;
  for (QualType type = array.getType(); type->isArrayType();
       type = type->getAsArrayTypeUnsafe()->getElementType())
    ++rank;
  return rank;
}

} // namespace

bool hasFixedShape(const VarDecl &array, const Variables &scope) {
  for (TypeLoc part = array.getTypeSourceInfo()->getTypeLoc(); part; part = part.getNextTypeLoc())
    if (const auto brackets = part.getAs<ArrayTypeLoc>();
        brackets && !settingsOf(brackets.getSizeExpr(), scope).empty())
      return false;
  return !isConfigurable(array, scope);
}

ArrayTypeLoc lastDimension(const VarDecl &variable) {
  ArrayTypeLoc last;
  for (TypeLoc part = variable.getTypeSourceInfo()->getTypeLoc(); part;
       part = part.getNextTypeLoc())
    if (const auto array = part.getAs<ArrayTypeLoc>())
      last = array;
  return last;
}

std::optional<SharedTile> findTile(const BankConflictFacts &facts, const RewriteContext &context) {
  const auto *symbol = variableNamed(facts.array.symbol, context);
  if (!symbol || facts.array.crossesRows)
    return std::nullopt;
  // Each instantiation has its own copy, and may take branches that the others leave out.
  SharedTile tile;
  std::map<SourceLocation, std::pair<Word, size_t>> hidden;
  size_t instances = 0;
  for (const FunctionDecl *function :
       context.functionsAt(context.source.placeOf(symbol->getLocation())))
    for (const DeclStmt *statement : allOf<DeclStmt>(function->getBody()))
      for (const Decl *local : statement->decls()) {
        const auto *variable = dyn_cast<VarDecl>(local);
        if (!variable || variable->getLocation() != symbol->getLocation() ||
            variable->getLexicalDeclContext() != function)
          continue;
        const Variables &scope = context.variablesOf(*function);
        tile.variable = variable;
        tile.function = function;
        tile.declaration = statement;
        tile.hasOneShape &= hasFixedShape(*variable, scope);
        if (!llvm::all_of(scope.usesIn(variable, nullptr),
                          [&](const Expr *use) { return noteUse(use, scope, tile); }) ||
            (tile.widestUse > 0 && isConfigurable(*variable, scope) &&
             tile.widestUse != facts.array.elementBytes))
          return std::nullopt;
        ++instances;
        for (const Word &word : scope.hiddenUsesOf(variable))
          ++hidden.try_emplace(word.spelled, word, 0).first->second.second;
      }
  for (const auto &[word, count] : llvm::make_second_range(hidden))
    if (count >= instances) {
      if (word.subscripts < rankOf(*tile.variable))
        return std::nullopt;
      tile.hasHiddenUses = true;
    }
  return tile.variable ? std::optional(tile) : std::nullopt;
}

} // namespace lanelint
