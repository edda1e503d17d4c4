#include "clang-plugin/rewrites/gpu/SharedTile.h"

#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint {

using namespace clang;

namespace {

constexpr double kClearRatio = 1.1;

/// Judges one use of the array by the expressions around it, innermost first.
bool noteUse(ArrayRef<const Stmt *> parents, SharedTile &tile) {
  const auto next = [&] {
    parents = parents.drop_while(llvm::IsaPred<ParenExpr>);
    return parents.empty() ? nullptr : parents.consume_front();
  };
  const ArraySubscriptExpr *element = nullptr;
  while (!element || element->getType()->isArrayType()) {
    if (!isa_and_nonnull<ImplicitCastExpr>(next()))
      return false;
    element = dyn_cast_or_null<ArraySubscriptExpr>(next());
    if (!element)
      return false;
  }
  tile.elements.push_back(element);
  const ASTContext &ast = tile.variable->getASTContext();
  const auto widen = [&](const Expr &wide) {
    tile.widestUse = std::max<std::uint64_t>(tile.widestUse,
                                             ast.getTypeSizeInChars(wide.getType()).getQuantity());
  };
  const Stmt *user = next();
  while (isa_and_nonnull<ImplicitCastExpr>(user) && cast<ImplicitCastExpr>(user)->isGLValue())
    user = next();
  // A reference or a function might go on from the element to its neighbours.
  if (const auto *call = dyn_cast_or_null<CallExpr>(user)) {
    const auto *applied = dyn_cast<CXXOperatorCallExpr>(call);
    tile.passesElements |= !applied || applied->getOperator() != OO_Equal;
    return applied || (call->getDirectCallee() && ast.getSourceManager().isInSystemHeader(
                                                      call->getDirectCallee()->getLocation()));
  }
  if (const auto *wide = dyn_cast_or_null<ExplicitCastExpr>(user); wide && wide->isGLValue()) {
    widen(*wide);
    return !isa_and_nonnull<UnaryOperator, DeclStmt>(next());
  }
  const auto *address = dyn_cast_or_null<UnaryOperator>(user);
  if (!address || address->getOpcode() != UO_AddrOf)
    return !isa_and_nonnull<DeclStmt, UnaryExprOrTypeTraitExpr>(user);
  // An address may go to an atomic, or be cast and used on the spot.
  tile.passesElements = true;
  for (user = next(); isa_and_nonnull<CastExpr>(user);)
    user = next();
  if (const auto *call = dyn_cast_or_null<CallExpr>(user))
    return call->getDirectCallee() &&
           call->getDirectCallee()->getNameAsString().starts_with("atomic");
  const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
  const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(user);
  const auto *index = subscript ? dyn_cast<IntegerLiteral>(subscript->getIdx()) : nullptr;
  if ((!unary || unary->getOpcode() != UO_Deref) && (!index || index->getValue() != 0))
    return false;
  widen(*cast<Expr>(user));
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
  bool plain = true;
  for (const FunctionDecl *function :
       context.functionsAt(context.source.placeOf(symbol->getLocation())))
    for (const DeclStmt *statement : syntax::allOf<DeclStmt>(function->getBody()))
      for (const Decl *local : statement->decls()) {
        const auto *variable = dyn_cast<VarDecl>(local);
        if (!variable || variable->getLocation() != symbol->getLocation() ||
            variable->getLexicalDeclContext() != function)
          continue;
        tile.variable = variable;
        tile.function = function;
        tile.declaration = statement;
        // Other files may instantiate a header's template in other sizes.
        tile.hasOneShape &= ASTContext::hasSameType(variable->getType(), symbol->getType()) &&
                            (!function->isTemplateInstantiation() ||
                             context.ast.getSourceManager().isInMainFile(variable->getLocation()));
        syntax::walk(function->getBody(), [&](const Stmt &part, ArrayRef<const Stmt *> parents) {
          if (isa<DeclRefExpr>(part) && cast<DeclRefExpr>(part).getDecl() == variable)
            plain &= noteUse(parents, tile);
          // A branch that no instantiation takes would be left behind.
          tile.hasOneShape &= !isa<IfStmt>(part) || !cast<IfStmt>(part).isConstexpr();
          return true;
        });
      }
  return plain && tile.variable ? std::optional(tile) : std::nullopt;
}

Candidate tileCandidate(const SharedTile &tile, const Finding &finding,
                        const RewriteContext &context, Fix fix) {
  Candidate made = context.candidate(*tile.function->getBody(), *tile.function, std::move(fix));
  // Two tiles of one kernel can be tried together.
  made.region = context.source.spanOf(tile.variable->getSourceRange());
  made.confirm = [kernel = finding.function, array = tile.variable->getNameAsString() + "[",
                  scope = made.scope.front(), isCuda = context.dialect == Dialect::Cuda](
                     const FixTrial &trial) -> std::optional<std::string> {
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
    if (wavefronts == 0 ||
        (gpu::passesStaticLimit(trial.after) && (isCuda || !gpu::passesStaticLimit(trial.before))))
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
