#include "clang-plugin/rewrites/loops/KeepInLocal.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether the statement before or after the loop stores to the element too. Then it may be loaded
/// and stored even if the loop does not run.
bool isStoredBeside(const Expr &element, const Site &site) {
  const auto *block = dyn_cast<CompoundStmt>(site.variables.parentOf(site.loop.loop));
  if (!block || site.variables.jumps)
    return false;
  const auto *const own = llvm::find(block->body(), site.loop.loop);
  const auto stores = [&](const Stmt *statement, const Stmt *first, const Stmt *last) {
    const auto *update = dyn_cast<BinaryOperator>(statement);
    return update && update->isAssignmentOp() &&
           isSame(*update->getLHS(), element, site.variables) &&
           site.context.preprocessing.isMovable({first->getBeginLoc(), last->getEndLoc()});
  };
  return (own != block->body_begin() && stores(own[-1], own[-1], *own)) ||
         (own + 1 != block->body_end() && stores(own[1], *own, own[1]));
}

bool isSum(const Access &store, const Site &site) {
  const auto update = updateOf(site.variables.writerOf(store.expression), site.variables);
  return update && update->operation != BO_Mul;
}

} // namespace

void keepInLocal(Site &site) {
  const Nest &nest = site.nest;
  if (site.finding.rule == kSimdStridedAccess || !site.loop.counter || !site.isPlainLoop())
    return;
  Writer &write = site.write;
  Changes changes;
  std::vector<std::string> names;
  std::string loads;
  std::string stores;
  bool needsGuard = false;
  bool isFloating = false;
  for (const Access &store : nest.accesses) {
    const Expr &element = *store.expression;
    if (store.scalar || !store.writes || store.conditional || store.step < 0 ||
        store.movesWith(site.loop) || !store.type->isArithmeticType() ||
        !nest.isInvariant(&element) ||
        llvm::is_contained(llvm::make_first_range(changes), &element))
      continue;
    const auto isOwn = [&](const Access &other) {
      return !other.scalar && isSame(*other.expression, element, site.variables);
    };
    // It must be read first, and nothing else may see it or move it.
    const Access &first = *llvm::find_if(
        nest.accesses, [&](const Access &other) { return isOwn(other) && !other.assumedFixed; });
    if (first.writes || first.conditional ||
        llvm::any_of(nest.accesses,
                     [&](const Access &other) {
                       return !isOwn(other) && site.dependences.exists(store, other, {});
                     }) ||
        llvm::any_of(nest.accessesIn(&element), [&](const Access *part) {
          return !isOwn(*part) && site.dependences.isOverwritten(*part);
        }))
      return;
    const VarDecl *array = variableOf(store.place.origin);
    const std::string name =
        write.fresh(array ? array->getName() : "local", isSum(store, site) ? "sum" : "value");
    const std::string spelled = write.spell(&element);
    for (const Access &other : llvm::make_filter_range(nest.accesses, isOwn))
      changes.emplace_back(other.expression, name);
    loads += write.declare(element, name, spelled, /*isConst=*/false);
    stores += text("{0} = {1};\n", spelled, name);
    names.push_back(quote(spelled));
    needsGuard |= !isStoredBeside(element, site);
    isFloating |= store.type->isFloatingType();
  }
  if (names.empty())
    return;
  const std::string code =
      loads + Writer::bulk(write.block(write.header(site.loop), write.body(site.loop, changes))) +
      stores;
  if (Candidate *added =
          site.offer(text("keep {0} in {1}", listed(names),
                          names.size() == 1 ? "a local variable" : "local variables"),
                     needsGuard ? write.guarded(site.loop, code) : code))
    added->step->prepares = isFloating;
}

namespace {
const Registered<Rewrite> kRewrite({"keep-in-local", forLoops(keepInLocal), Copied});

} // namespace
} // namespace lanelint::loops
