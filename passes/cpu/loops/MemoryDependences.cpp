#include "passes/cpu/loops/MemoryDependences.h"

#include "core/Text.h"

#include <llvm/Analysis/LoopAccessAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace lanelint {

using namespace llvm;
using Kind = MemoryDependence::Kind;

namespace {

/// After how many iterations `a` reaches the address that `b` has now.
std::optional<std::int64_t> lag(const LoopAccess &a, const LoopAccess &b, const LoopView &view) {
  if (!a.walks() || a.step != b.step)
    return std::nullopt;
  ScalarEvolution &evolution = view.evolution;
  const SCEV *gap =
      evolution.getMinusSCEV(evolution.getSCEV(b.pointer), evolution.getSCEV(a.pointer));
  if (isa<SCEVCouldNotCompute>(gap))
    return std::nullopt;
  if (const auto *bytes = dyn_cast<SCEVConstant>(gap); bytes && a.stride) {
    const std::int64_t distance = bytes->getAPInt().getSExtValue();
    return distance % *a.stride == 0 ? std::optional(distance / *a.stride) : std::nullopt;
  }
  // Rows of unknown length.
  for (const std::int64_t rows : {1, -1, 2, -2})
    if (gap == evolution.getMulExpr(a.step, evolution.getConstant(a.step->getType(), rows, true)))
      return rows;
  return std::nullopt;
}

/// Whether what `load` reads goes into `store`: through arithmetic, a branch, or other stores.
bool feeds(const LoopAccess &load, const LoopAccess &store, const LoopView &view) {
  const auto &dominators = view.get<DominatorTreeAnalysis>();
  SetVector<const Instruction *> reached;
  reached.insert(load.instruction);
  for (size_t index = 0; index < reached.size(); ++index) {
    const Instruction *next = reached[index];
    for (const User *user : next->users())
      if (view.loop.contains(cast<Instruction>(user)))
        reached.insert(cast<Instruction>(user));
    const LoopAccess *written = isa<StoreInst>(next) ? view.accessOf(next) : nullptr;
    for (const LoopAccess &access : view.accesses) {
      const auto later = written && !access.writes ? lag(access, *written, view) : std::nullopt;
      const bool controlled = next->isTerminator() && next->getNumSuccessors() > 1 &&
                              any_of(successors(next), [&](auto *way) {
                                return dominators.dominates(BasicBlockEdge(next->getParent(), way),
                                                            access.instruction->getParent());
                              });
      if (controlled || later > 0 || (later == 0 && dominators.dominates(next, access.instruction)))
        reached.insert(access.instruction);
    }
  }
  return reached.contains(store.instruction);
}

std::string chosenArrays(const LoopAccess &store) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(store.pointer, objects);
  std::vector<std::string> names;
  for (const Value *object : objects)
    if (const std::string name = variableName(*object); !name.empty())
      names.push_back(quote(name));
  llvm::sort(names);
  return names.size() > 1 ? listed(names) : "";
}

/// `first` comes before `second` in the body.
MemoryDependence classify(const LoopAccess &first, const LoopAccess &second, const LoopView &view) {
  MemoryDependence found{.store = first.writes ? &first : &second,
                         .other = first.writes ? &second : &first};
  const LoopAccess &store = *found.store;
  const LoopAccess &other = *found.other;
  found.chosen = chosenArrays(store);
  if (const auto distance = lag(other, store, view); distance && *distance != 0) {
    found.distance = std::abs(*distance);
    if (other.writes)
      found.kind = Kind::WriteAfterWrite;
    else if (*distance < 0)
      found.kind = Kind::WriteAfterRead;
    else
      found.kind = feeds(other, store, view) ? Kind::Chain : Kind::ReadAfterWrite;
  } else if (!found.chosen.empty()) {
    found.kind = Kind::ChosenArray;
  } else if (!store.step) {
    found.kind = view.dependsOn(store.pointer, IsaPred<LoadInst>) ? Kind::Indirect : Kind::Unknown;
  } else if (other.isFixed() && store.walks()) {
    found.kind = Kind::FixedElement;
  } else if (store.walks() && store.stride && other.stride == -*store.stride) {
    found.kind = Kind::Crossing;
  }
  return found;
}

} // namespace

std::vector<MemoryDependence> findMemoryDependences(const LoopView &view) {
  const LoopAccessInfo &info = view.get<LoopAccessAnalysis>().getInfo(view.loop);
  std::vector<MemoryDependence> found;
  if (info.canVectorizeMemory())
    return found;
  const MemoryDepChecker &checker = info.getDepChecker();
  using Checked = MemoryDepChecker::Dependence;
  for (const Checked &pair :
       checker.getDependences() ? ArrayRef(*checker.getDependences()) : ArrayRef<Checked>()) {
    const LoopAccess *first = view.accessOf(pair.getSource(checker));
    const LoopAccess *second = view.accessOf(pair.getDestination(checker));
    if (first && second &&
        Checked::isSafeForVectorization(pair.Type) !=
            MemoryDepChecker::VectorizationSafetyStatus::Safe)
      found.push_back(classify(*first, *second, view));
  }
  // A pair of unknown distance may only be listed because a known one already forbids the loop.
  if (any_of(found, [](const MemoryDependence &d) { return d.kind != Kind::Unknown; }))
    erase_if(found, [](const MemoryDependence &d) { return d.kind == Kind::Unknown; });
  // The checker gives up before it lists anything if it cannot bound an address.
  for (const LoopAccess &store : view.accesses)
    if (found.empty() && store.writes && !store.step)
      found.push_back(classify(store, store, view));
  return found;
}

void assumeIndependent(const LoopView &view) {
  LLVMContext &context = view.loop.getHeader()->getContext();
  MDNode *group = MDNode::getDistinct(context, {});
  for (Instruction *instruction : view.instructions())
    if (instruction->mayReadOrWriteMemory())
      instruction->setMetadata(LLVMContext::MD_access_group, group);
  view.loop.setLoopID(makePostTransformationMetadata(
      context, view.loop.getLoopID(), {},
      MDNode::get(context, {MDString::get(context, "llvm.loop.parallel_accesses"), group})));
}

} // namespace lanelint
