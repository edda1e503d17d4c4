// simd-dependence: one iteration needs another, through memory or through a variable.
#include "core/Text.h"
#include "passes/cpu/loops/Layout.h"
#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/MemoryDependences.h"
#include "passes/cpu/loops/Recurrences.h"

namespace lanelint {

using namespace llvm;

namespace {

std::string iterationsAgo(std::uint64_t distance) {
  return distance == 1 ? "the previous iteration wrote"
                       : text("was written {0} iterations earlier", distance);
}

/// A true recurrence down a column vectorizes across the columns.
Obstacle explainChain(const std::string &read, const LoopAccess &store, std::uint64_t distance,
                      const LoopView &view) {
  Obstacle obstacle{
      .message = text("{0} reads what {1}", read, iterationsAgo(distance)),
      .evidence = {text("{0} is computed from it, so the iterations form a chain with distance {1}",
                        store.name(), distance)}};
  const auto walk = findColumnWalk(view.original());
  obstacle.hasRemedy =
      walk && walk->helped.size() > walk->hurt &&
      any_of(walk->helped, [&](const LoopAccess *a) { return a->site == store.site; });
  obstacle.fixesLayout = obstacle.hasRemedy;
  const bool alone = count_if(view.accesses, [](const LoopAccess &a) { return a.writes; }) == 1;
  if (walk && obstacle.hasRemedy)
    obstacle.advice = text("swap {0}, so that the inner loop runs across independent chains",
                           nameLoopPair(view.original(), *walk->outer));
  else
    obstacle.advice =
        alone ? "it is sequential as written: run several independent chains side by side"
              : "the chain is sequential; any heavy work that is not part of it can go in a loop "
                "of its own";
  return obstacle;
}

Obstacle explain(const Recurrence &recurrence, const LoopView &view) {
  using Kind = Recurrence::Kind;
  const std::string &name = recurrence.name;
  if (recurrence.store && recurrence.kind != Kind::Carried)
    return explainChain(name, *recurrence.store, 1, view);
  if (recurrence.store)
    return {text("{0} reads what the previous iteration wrote", name),
            text("put the store to {0} first, or in a loop of its own", recurrence.store->name())};
  const auto sequential = [](std::string message, std::string advice) {
    return Obstacle{std::move(message), std::move(advice), /*hasRemedy=*/false};
  };
  switch (recurrence.kind) {
  case Kind::Carried:
    return {text("{0} carries a value over from the previous iteration", name),
            "peel off the first iteration, and compute the value again from the counter"};
  case Kind::GrowingCounter:
    return sequential(
        text("{0} advances by a step that grows in each iteration", name),
        "compute it from the loop's counter, and let the inner loop run along memory");
  case Kind::ConditionalCounter:
    return sequential(
        text("{0} advances only in some iterations, so each depends on all before it", name),
        "compute the values in a loop of their own, and pack them in a second");
  case Kind::RunningTotal:
    return sequential(text("{0} is a running total that each iteration uses", name),
                      "it is sequential as written; a plain prefix sum can be computed in blocks");
  case Kind::Latch:
    return sequential(
        text("{0} keeps its value from an earlier iteration unless a condition replaces it", name),
        "set it in every iteration, or fill an array with it in a loop of its own");
  default:
    return sequential(text("{0} is computed from its own value in the previous iteration", name),
                      "it is sequential as written: run several independent chains side by side");
  }
}

Obstacle explain(const MemoryDependence &dependence, const LoopView &view) {
  using Kind = MemoryDependence::Kind;
  const std::string other = dependence.other->name();
  const std::string store = dependence.store->name();
  const std::uint64_t distance = dependence.distance;
  const std::string later =
      distance == 1 ? "the next iteration" : text("the iteration {0} later", distance);
  switch (dependence.kind) {
  case Kind::Chain:
    return explainChain(other, *dependence.store, distance, view);
  case Kind::ReadAfterWrite:
    return {.message = text("{0} reads what {1}", other, iterationsAgo(distance)),
            .advice = "put that store first, or in a loop of its own",
            .evidence = {text(
                "the store to {0} comes later in the body, at distance {1}, and does not need it",
                store, distance)}};
  case Kind::WriteAfterRead:
    return {.message =
                text("{0} must be read before {1} overwrites it as {2}", other, later, store),
            .advice =
                text("read {0} into a local at the top of the body, or swap the statements", other),
            .evidence = {
                text("the store comes first in the body, so a vector of stores would run ahead by "
                     "distance {0}",
                     distance)}};
  case Kind::WriteAfterWrite:
    return {text("{0} overwrites, as {1}, what {2} stored", later, store, other),
            "swap the two stores, or make the one that is overwritten only in the last iteration"};
  case Kind::FixedElement:
    return {
        text("{0} is an element that the store to {1} may overwrite on the way", other, store),
        text("read it before the loop, and split the loop at the iteration that overwrites it")};
  case Kind::Crossing:
    return {text("{0} and the store to {1} run towards each other, so later iterations read what "
                 "earlier ones wrote",
                 other, store),
            "split the loop where the two meet",
            /*hasRemedy=*/!dependence.other->writes &&
                count_if(view.accesses, [&](const LoopAccess &a) {
                  return a.writes && a.object == dependence.store->object;
                }) == 1};
  case Kind::Indirect:
    return {text("two iterations may store to the same element of {0} through {1}",
                 dependence.store->arrayName(), store),
            "compute the indices in a loop of their own, or keep several copies and merge them",
            /*hasRemedy=*/false,
            /*evidence=*/{"the index comes from data, so a vector of updates could lose some"}};
  case Kind::ChosenArray:
    return {text("the stores to {0} were merged into one with a chosen address, which hides that "
                 "the iterations are independent",
                 dependence.chosen),
            "store to each array in a loop of its own, or store to both with a select"};
  case Kind::Unknown:
    break;
  }
  return {text("{0} may be an element that another iteration stores as {1}", other, store),
          "if they never meet, reach them through two __restrict pointers",
          /*hasRemedy=*/false,
          /*evidence=*/{"the distance between them is not a constant"}};
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  const std::vector<Recurrence> recurrences = findRecurrences(view);
  std::vector<Obstacle> found;
  for (const Recurrence &recurrence : recurrences)
    if (recurrence.kind != Recurrence::Kind::ReusedLoad)
      found.push_back(explain(recurrence, view));
  for (const MemoryDependence &dependence : findMemoryDependences(view)) {
    found.push_back(explain(dependence, view));
    // The row pointers of an array of arrays look like an index array.
    found.back().yieldsToSwap = dependence.kind == MemoryDependence::Kind::Indirect;
  }
  if (found.empty())
    return std::nullopt;
  // An obstacle with no remedy keeps the loop scalar, whatever is done about the others.
  const auto lasting = find_if(found, [](const Obstacle &o) { return !o.hasRemedy; });
  Obstacle obstacle = lasting != found.end() ? *lasting : found.front();
  obstacle.lift = [recurrences, &view] {
    for (const Recurrence &recurrence : recurrences)
      cut(recurrence, view);
    assumeIndependent(view);
  };
  return obstacle;
}

const Registered<LoopRule> kRule({kSimdDependence, LoopRule::Turn::Dependence, explainFailure});

} // namespace
} // namespace lanelint
