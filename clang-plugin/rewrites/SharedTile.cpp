#include "clang-plugin/rewrites/SharedTile.h"

#include "core/Text.h"

namespace lanelint {

using namespace clang;

namespace {

/// No GPU gives a block more without the kernel asking for it at run time.
constexpr std::uint64_t kMostStaticBytes = 48 << 10;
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
  const Stmt *user = next();
  if (const auto *cast = dyn_cast_or_null<ExplicitCastExpr>(user))
    tile.hasWideUses |= cast->isGLValue();
  const auto *address = dyn_cast_or_null<UnaryOperator>(user);
  if (!address || address->getOpcode() != UO_AddrOf)
    return !tile.hasWideUses || !isa_and_nonnull<UnaryOperator>(next());
  // An address may go to an atomic, or be cast and used on the spot.
  for (user = next(); isa_and_nonnull<CastExpr>(user); user = next())
    tile.hasWideUses |= isa<ExplicitCastExpr>(user);
  if (const auto *call = dyn_cast_or_null<CallExpr>(user))
    return call->getDirectCallee() &&
           call->getDirectCallee()->getNameAsString().starts_with("atomic");
  const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
  const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(user);
  const auto *index = subscript ? dyn_cast<IntegerLiteral>(subscript->getIdx()) : nullptr;
  return (unary && unary->getOpcode() == UO_Deref) || (index && index->getValue() == 0);
}

bool noteUses(const Stmt *node, SmallVectorImpl<const Stmt *> &path, SharedTile &tile) {
  if (!node)
    return true;
  if (const auto *use = dyn_cast<DeclRefExpr>(node); use && use->getDecl() == tile.variable)
    return noteUse(llvm::to_vector(llvm::reverse(path)), tile);
  path.push_back(node);
  const bool plain = llvm::all_of(node->children(),
                                  [&](const Stmt *child) { return noteUses(child, path, tile); });
  path.pop_back();
  return plain;
}

} // namespace

std::optional<SharedTile> findTile(const BankConflictFacts &facts, const RewriteContext &context) {
  const auto *variable = dyn_cast_or_null<VarDecl>(context.unit.declarationOf(facts.array.symbol));
  const auto *owner = variable ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
  if (!owner || facts.array.rowElements == 0 || facts.array.crossesRows)
    return std::nullopt;
  // Another instantiation may take a branch that this one leaves out.
  SharedTile tile{variable, owner};
  for (const FunctionDecl *function : context.functions) {
    if (function->getBody()->getBeginLoc() != owner->getBody()->getBeginLoc())
      continue;
    for (const Decl *local : function->decls())
      if (local->getLocation() == variable->getLocation())
        tile.variable = dyn_cast<VarDecl>(local);
    SmallVector<const Stmt *> path;
    if (!noteUses(function->getBody(), path, tile))
      return std::nullopt;
  }
  tile.variable = variable;
  return tile;
}

Candidate tileCandidate(const SharedTile &tile, const Finding &finding,
                        const RewriteContext &context, Fix fix) {
  Candidate made = context.candidate(*tile.function->getBody(), *tile.function, std::move(fix));
  // Two tiles of one kernel can be tried together.
  made.region = context.source.spanOf(tile.variable->getSourceRange());
  made.confirm = [kernel = finding.function, array = tile.variable->getNameAsString() + "[",
                  scope = made.scope.front()](const FixTrial &trial) -> std::optional<std::string> {
    double wavefronts = 0;
    for (const AccessRecord &access : trial.after.accesses) {
      if (access.space != Space::Shared || !access.figures ||
          !StringRef(access.expression).contains(array) ||
          !scope.contains(trial.origin(access.where)))
        continue;
      if (access.kernel == kernel && access.figures->ratio() > kClearRatio)
        return std::nullopt;
      if (access.kernel == kernel)
        wavefronts = std::max(wavefronts, access.figures->actual);
    }
    const auto bytesIn = [&](const Report &report) {
      const auto found =
          llvm::find_if(report.kernels, [&](const KernelRecord &k) { return k.name == kernel; });
      return found != report.kernels.end() ? found->sharedBytes : 0;
    };
    if (wavefronts == 0 || llvm::any_of(trial.after.kernels, [](const KernelRecord &k) {
          return k.sharedBytes > kMostStaticBytes;
        }))
      return std::nullopt;
    const std::uint64_t added = bytesIn(trial.after) - bytesIn(trial.before);
    return text("{0}, {1} more bytes of shared memory", counted(wavefronts, "wavefront"),
                added == 0 ? "no" : std::to_string(added));
  };
  return made;
}

} // namespace lanelint
