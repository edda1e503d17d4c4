// simd-aliasing: a possible overlap stops vectorization.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/cpu/loops/LoopRule.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/IR/MDBuilder.h>

namespace lanelint {

using namespace llvm;

namespace {

constexpr unsigned kMostNamedReloads = 4;

/// Whether the two may overlap although the source names different things.
bool mayOverlap(const LoopAccess &a, const LoopAccess &b, const LoopView &view) {
  const bool namedApart = a.site && b.site && a.site->array != b.site->array;
  const auto anywhere = [](const LoopAccess &access) {
    return access.isFixed() ? MemoryLocation::get(access.instruction)
                            : MemoryLocation::getBeforeOrAfter(access.pointer,
                                                               access.instruction->getAAMetadata());
  };
  return (a.object != b.object || (namedApart && a.isFixed() != b.isFixed())) &&
         !view.get<AAManager>().isNoAlias(anywhere(a), anywhere(b));
}

/// The loads, and what is computed from them, that would be the same in every iteration if no
/// store could reach them. In execution order.
SmallVector<Instruction *> steadyValues(const LoopView &view) {
  SmallVector<Instruction *> steady;
  for (Instruction *instruction : view.instructions()) {
    const LoopAccess *load = isa<LoadInst>(instruction) ? view.accessOf(instruction) : nullptr;
    const bool rewritten = load && any_of(view.accesses, [&](const LoopAccess &store) {
                             return store.writes && store.object == load->object &&
                                    (store.pointer == load->pointer ||
                                     (!store.isFixed() && !mayOverlap(*load, store, view)));
                           });
    if ((load || isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction)) && !rewritten &&
        all_of(instruction->operand_values(), [&](const Value *operand) {
          return view.loop.isLoopInvariant(operand) || is_contained(steady, operand);
        }))
      steady.push_back(instruction);
  }
  return steady;
}

/// Promises what `__restrict` on every pointer would.
void separateObjects(const LoopView &view) {
  LLVMContext &context = view.loop.getHeader()->getContext();
  MDBuilder builder(context);
  MDNode *domain = builder.createAnonymousAliasScopeDomain();
  MapVector<PointerIntPair<const Value *, 1, bool>, Metadata *> scopes;
  const auto keyOf = [](const LoopAccess &a) {
    return PointerIntPair<const Value *, 1, bool>(a.object, a.isFixed());
  };
  for (const LoopAccess &access : view.accesses)
    scopes.try_emplace(keyOf(access), builder.createAnonymousAliasScope(domain));
  for (const LoopAccess &access : view.accesses) {
    SmallVector<Metadata *> others;
    for (const auto &[key, scope] : scopes)
      if (key != keyOf(access))
        others.push_back(scope);
    access.instruction->setMetadata(LLVMContext::MD_alias_scope,
                                    MDNode::get(context, scopes[keyOf(access)]));
    access.instruction->setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
  }
}

const LoopAccess *overlapping(const LoopAccess &access, const LoopView &view) {
  const LoopAccess *found = nullptr;
  for (const LoopAccess &other : view.accesses)
    if ((access.writes || other.writes) && mayOverlap(access, other, view) &&
        (!found || (found->isFixed() && !other.isFixed())))
      found = &other;
  return found;
}

/// A bound or a pointer that has to be read again after each store.
std::optional<Obstacle> findReload(const LoopView &view) {
  const SmallVector<Instruction *> steady = steadyValues(view);
  SmallVector<BasicBlock *> exiting;
  view.loop.getExitingBlocks(exiting);
  std::optional<Obstacle> found;
  std::set<std::string> victims;
  for (const Instruction *instruction : steady) {
    const LoopAccess *load = view.accessOf(instruction);
    const LoopAccess *store = load ? overlapping(*load, view) : nullptr;
    if (!store)
      continue;
    // The optimizer may have moved the load to the end of the iteration before.
    const auto isLoad = [&](const Value *value) {
      const auto *phi = dyn_cast<PHINode>(value);
      return value == instruction || (phi && is_contained(phi->incoming_values(), instruction));
    };
    const bool bounds =
        any_of(exiting, [&](BasicBlock *b) { return view.dependsOn(b->getTerminator(), isLoad); });
    const bool addresses = any_of(
        view.accesses, [&](const LoopAccess &a) { return view.dependsOn(a.pointer, isLoad); });
    const bool isHandedOn =
        any_of(view.loop.getHeader()->phis(), [&](const PHINode &phi) { return isLoad(&phi); });
    if (!bounds && !addresses && !isHandedOn)
      continue;
    const SourceMap &source = view.context.source;
    const CallSite *call = source.call(source.place(*instruction));
    const bool inLibrary =
        source.userFrame(instruction->getDebugLoc()) != instruction->getDebugLoc();
    std::string victim = load->name();
    // Inside an accessor, the member's name alone does not say whose it is.
    const auto frames = source.frames(instruction->getDebugLoc());
    if (const CallSite *outer =
            frames.size() > 1 && !inLibrary ? source.call(frames[1].where) : nullptr;
        outer && !outer->object.empty() && load->site && load->site->text == load->site->array)
      victim = quote(outer->object + "." + load->site->text);
    std::string advice = text("copy {0} to a local variable", victim);
    if (inLibrary && call && !call->object.empty()) {
      victim =
          text(addresses ? "where '{0}' keeps its elements" : "the size of '{0}'", call->object);
      advice = text("take the {0} of '{1}' into a local variable", addresses ? "data()" : "size()",
                    call->object);
    }
    if (victims.insert(victim).second && found && victims.size() <= kMostNamedReloads)
      found->advice += ", and " + advice;
    if (found)
      continue;
    found = Obstacle{
        .message = text("the store to {0} may change {1}", store->name(), victim),
        .advice = "before the loop, " + advice,
        .evidence = {
            bounds || addresses
                ? text("so it is read again in each iteration, and the {0} not known in advance",
                       addresses ? "addresses are" : "trip count is")
                : "so it is read again in each iteration, and handed on to the next"}};
    if (store->bytes == 1)
      found->evidence.emplace_back("a store of a char may change an object of any type");
  }
  if (found)
    found->lift = [steady, &view] {
      for (Instruction *instruction : steady)
        instruction->moveBefore(view.loop.getLoopPreheader()->getTerminator()->getIterator());
    };
  return found;
}

/// A running value that lives in memory, because some other access may look at it.
std::optional<Obstacle> findPinnedScalar(const LoopView &view) {
  for (const LoopAccess &store : view.accesses)
    if (const LoopAccess *other =
            store.writes && store.isFixed() ? overlapping(store, view) : nullptr;
        other && !isa<AllocaInst>(store.object))
      return Obstacle{
          .message =
              text("{0} may be {1}, so every iteration must store it", other->name(), store.name()),
          .advice = text("keep {0} in a local variable, and store it after the loop", store.name()),
          .lift = [&view] { separateObjects(view); }};
  return std::nullopt;
}

/// A sum in one element of an array, beside reads of the same array that stay clear of it for all
/// that the compiler can tell. Whether they do is for the rewrites to prove.
std::optional<Obstacle> findSumInSameArray(const LoopView &view) {
  for (const LoopAccess &store : view.accesses) {
    const auto walksBeside = [&](const LoopAccess &a) {
      return !a.writes && a.object == store.object && a.isContiguous();
    };
    const auto other = find_if(view.accesses, walksBeside);
    if (store.writes && store.isFixed() && other != view.accesses.end() &&
        view.loop.getNumBlocks() == 1 &&
        none_of(view.accesses,
                [&](const LoopAccess &a) {
                  return a.writes && !a.isFixed() && a.object == store.object;
                }) &&
        view.dependsOn(store.instruction, [&](const Value *v) { return v == other->instruction; }))
      return Obstacle{
          .message = text(
              "the compiler cannot tell that {0} is never {1}, so every iteration must store that",
              other->name(), store.name()),
          .advice = text("if the bounds keep them apart, keep {0} in a local variable, and store "
                         "it after the loop",
                         store.name()),
          .lift = [&view] { separateObjects(view); }};
  }
  return std::nullopt;
}

/// An overlap that cannot be ruled out by a test before the loop.
std::optional<Obstacle> findUncheckable(const LoopView &view) {
  const LoopAccessInfo &info = view.get<LoopAccessAnalysis>().getInfo(view.loop);
  const bool many = info.getNumRuntimePointerChecks() >= kManyOverlapChecks;
  if (info.canVectorizeMemory() && !many)
    return std::nullopt;
  for (const LoopAccess &access : view.accesses) {
    const bool unbounded = !access.step || (!access.stride && access.writes);
    const LoopAccess *other = unbounded || many ? overlapping(access, view) : nullptr;
    if (!other)
      continue;
    const LoopAccess &store = other->writes ? *other : access;
    // One of several arrays is chosen, which `__restrict` would not change.
    if (isa<PHINode, SelectInst>(store.object) && !view.loop.isLoopInvariant(store.object))
      continue;
    const LoopAccess &partner = other->writes ? access : *other;
    return Obstacle{
        .message = text("the store to {0} may overlap {1}", store.name(), partner.name()),
        .advice = text("if they never overlap, declare {0} __restrict", store.arrayName()),
        .evidence = {many ? text("ruling that out would take {0} tests before the loop",
                                 info.getNumRuntimePointerChecks())
                          : text("the range of {0} is not known, so no test before the loop can "
                                 "rule that out",
                                 access.name())},
        .lift = [&view] { separateObjects(view); }};
  }
  return std::nullopt;
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  for (const auto find : {findReload, findPinnedScalar, findSumInSameArray, findUncheckable})
    if (auto obstacle = find(view)) {
      obstacle->yieldsToSwap = find == findPinnedScalar || find == findSumInSameArray;
      // The table behind a macro such as `toupper` is not the user's to hoist.
      obstacle->hasRemedy = none_of(
          view.accesses, [](const LoopAccess &a) { return a.site && a.site->inSystemMacro; });
      return obstacle;
    }
  return std::nullopt;
}

const Registered<LoopRule> kRule({kSimdAliasing, LoopRule::Turn::Aliasing, explainFailure});

} // namespace
} // namespace lanelint
