// Declares __restrict the pointer parameters that a loop writes through.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

void plan(Site &site) {
  if (site.finding.rule != kSimdAliasing)
    return;
  std::set<const VarDecl *> marked;
  for (const Access &store : site.nest.accesses)
    for (const Access &other : site.nest.accesses) {
      if (!store.writes || store.scalar || other.scalar || store.place.array == other.place.array)
        continue;
      const Overlap overlap = site.dependences.overlapOf(store, other);
      const VarDecl *pointer = variableOf(store.place.origin);
      if (overlap == Overlap::Never)
        continue;
      if (overlap == Overlap::Maybe || store.place.loaded ||
          !isa_and_nonnull<ParmVarDecl>(pointer) || !pointer->getType()->isPointerType())
        return;
      marked.insert(pointer);
    }
  // The qualifier speaks for the whole function, and for every pointer that it is handed.
  Fix fix{.safety = Safety::Unsafe};
  std::vector<std::string> names;
  for (const ParmVarDecl *parameter : site.variables.function.parameters()) {
    if (!marked.contains(parameter))
      continue;
    const auto name = site.context.source.rangeOf(parameter->getLocation());
    if (!name || parameter->getLocation().isMacroID() ||
        !parameter->getOriginalType()->isPointerType() || site.variables.isNamedInType(parameter) ||
        site.dependences.isSharedByCallers(*parameter))
      return;
    fix.edits.push_back(name->before("__restrict "));
    names.push_back(quote(parameter->getName()));
  }
  fix.title = text(
      "declare {0} __restrict, provided that the function reaches {1} elements in no other way",
      listed(names), names.size() == 1 ? "its" : "their");
  if (!names.empty())
    site.offer(std::move(fix));
}

const Registered<Rewrite> kRewrite({"restrict", forLoops(plan), Promised});

} // namespace
} // namespace lanelint::loops
