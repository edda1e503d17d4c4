#include "clang-plugin/rewrites/gpu/SharedTile.h"

#include "clang-plugin/ast/Configuration.h"
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

#include <clang/AST/Attr.h>

namespace lanelint {

using namespace clang;
using namespace ast;

namespace {

constexpr double kClearRatio = 1.1;

constexpr std::int64_t kWidestAccess = 16;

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
      anyOf(memberExpr(member(fieldDecl())), cxxOperatorCallExpr(hasOverloadedOperatorName("=")),
            declStmt(unless(has(varDecl(hasType(autoType()))))),
            callExpr(callee(functionDecl(unless(isTemplateInstantiation())))));
  return static_cast<bool>(Match(kFixesType, user, scope.ast));
}

/// `tile[0][k]` with a `k` from memory may well be meant to run on into the other rows.
bool mayLeaveRow(const ArraySubscriptExpr *element, const Variables &scope) {
  const auto *row = dyn_cast<ArraySubscriptExpr>(bare(element->getBase()));
  return row && constantOf(row->getIdx(), scope.ast) &&
         !allOf<ArraySubscriptExpr>(scope.program.resolved(element->getIdx())).empty();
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
  const QualType accessed = accessTypeOf(element, scope);
  if (accessed.isNull() || accessed->isIncompleteType())
    return false;
  tile.widestUse =
      std::max<std::uint64_t>(tile.widestUse, scope.ast.getTypeSizeInChars(accessed).getQuantity());
  return true;
}

bool hasFixedShape(const VarDecl &array, const Variables &scope) {
  for (TypeLoc part = array.getTypeSourceInfo()->getTypeLoc(); part; part = part.getNextTypeLoc())
    if (const auto brackets = part.getAs<ArrayTypeLoc>();
        brackets && !settingsOf(brackets.getSizeExpr(), scope).empty())
      return false;
  return !isConfigurable(array, scope);
}

/// The other shared variables that the kernels around a tile use, each with its function.
std::vector<std::pair<const VarDecl *, const FunctionDecl *>>
neighboursOf(const SharedTile &tile, const RewriteContext &context) {
  CallGraph::Functions kernels;
  kernels.insert_range(gpu::kernelsRunning(*tile.function, context));
  std::vector<std::pair<const VarDecl *, const FunctionDecl *>> found;
  for (const FunctionDecl *function : context.calls.withCallees(std::move(kernels)))
    anyWithin(function->getBody(), [&](const Stmt &part) {
      const VarDecl *other = isa<DeclRefExpr>(part) ? variableOf(&part) : nullptr;
      if (other && other->hasAttr<CUDASharedAttr>() &&
          other->getLocation() != tile.variable->getLocation())
        found.emplace_back(other, function);
      return false;
    });
  return found;
}

/// Whether the shared memory that launches add is known to leave the kernels within the default.
bool knowsDynamicBytes(const SharedTile &tile, const RewriteContext &context) {
  return llvm::all_of(
      gpu::kernelsRunning(*tile.function, context), [&](const FunctionDecl *kernel) {
        return !isVisibleElsewhere(*kernel) &&
               llvm::all_of(context.report.kernels, [&](const KernelRecord &record) {
                 const auto dynamic = record.resources.dynamicSharedBytes;
                 return record.name != displayName(*kernel) ||
                        (dynamic && record.sharedBytes + *dynamic <= gpu::kDefaultSharedBytes);
               });
      });
}

/// Whether one of these kernels now needs more shared memory than it is given. CUDA allows no more
/// static memory than the default, and any dialect's launch may rely on staying within that.
bool outgrowsLaunch(const FixTrial &trial, const std::set<std::string> &kernels, bool isCuda) {
  const auto exceeds = [](const KernelRecord &kernel) {
    return kernel.sharedBytes + kernel.resources.dynamicSharedBytes.value_or(0) >
           gpu::kDefaultSharedBytes;
  };
  return llvm::any_of(trial.after.kernels, [&](const KernelRecord &after) {
    const auto fitted = [&](const KernelRecord &before) {
      return before.name == after.name && !exceeds(before) &&
             before.resources.dynamicSharedBytes == after.resources.dynamicSharedBytes;
    };
    return kernels.contains(after.name) &&
           ((isCuda && after.sharedBytes > gpu::kDefaultSharedBytes) ||
            (exceeds(after) && llvm::any_of(trial.before.kernels, fitted)));
  });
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

} // namespace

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
      if (!word.isIndexed)
        return std::nullopt;
      tile.hasHiddenUses = true;
    }
  return tile.variable ? std::optional(tile) : std::nullopt;
}

std::optional<Candidate> tileCandidate(const SharedTile &tile, std::int64_t growth,
                                       const Finding &finding, const RewriteContext &context,
                                       Fix fix) {
  bool hasDynamicMemory = false;
  for (const auto &[other, function] : neighboursOf(tile, context)) {
    // Code that casts an array to vectors often relies on where the array happens to lie.
    if (growth % kWidestAccess != 0 && context.variablesOf(*function).escapes(other) &&
        context.ast.getDeclAlign(other).getQuantity() < kWidestAccess)
      return std::nullopt;
    hasDynamicMemory |= other->hasExternalStorage();
  }
  if (tile.hasHiddenUses)
    addPromise(fix, "the code that this build leaves out uses its elements one by one");
  if (growth > 0 && hasDynamicMemory && !knowsDynamicBytes(tile, context))
    addPromise(fix, text("every launch leaves room for {0} more bytes of shared memory", growth));
  Candidate made = context.candidate(*tile.function->getBody(), *tile.function, std::move(fix));
  // Two tiles of one kernel can be tried together.
  made.region = context.source.spanOf(tile.variable->getSourceRange());
  std::set<std::string> kernels;
  for (const FunctionDecl *kernel : gpu::kernelsRunning(*tile.function, context))
    kernels.insert(displayName(*kernel));
  made.confirm = [kernels, kernel = finding.function,
                  array = tile.variable->getNameAsString() + "[", scope = made.scope.front(),
                  isCuda = context.dialect ==
                           Dialect::Cuda](const FixTrial &trial) -> std::optional<std::string> {
    double wavefronts = 0;
    std::string gpu;
    for (const AccessRecord &access : trial.after.accesses) {
      if (access.space != Space::Shared || !access.figures ||
          !StringRef(access.expression).contains(array) ||
          !scope.contains(trial.origin(access.where)))
        continue;
      if (access.kernel == kernel && access.figures->ratio() > kClearRatio)
        return std::nullopt;
      if (access.kernel == kernel && access.figures->actual > wavefronts) {
        wavefronts = access.figures->actual;
        gpu = access.gpu;
      }
    }
    const auto bytesIn = [&](const Report &report) {
      const auto found =
          llvm::find_if(report.kernels, [&](const KernelRecord &k) { return k.name == kernel; });
      return found != report.kernels.end() ? found->sharedBytes : 0;
    };
    if (wavefronts == 0 || outgrowsLaunch(trial, kernels, isCuda))
      return std::nullopt;
    const std::uint64_t before = bytesIn(trial.before);
    const std::uint64_t after = bytesIn(trial.after);
    const bool alone =
        llvm::all_of(trial.after.accesses, [&](const AccessRecord &a) { return a.gpu == gpu; });
    return text("{0}, {1} {2} bytes of shared memory",
                counted(wavefronts, "wavefront") +
                    (alone ? "" : " on " + gpu + ", the fewest possible"),
                after == before ? "no" : std::to_string(llvm::AbsoluteDifference(after, before)),
                after < before ? "fewer" : "more");
  };
  return made;
}

} // namespace lanelint
