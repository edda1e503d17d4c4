// simd-strided-access: the inner loop walks across rows.
#include "core/Text.h"
#include "passes/cpu/loops/Layout.h"
#include "passes/cpu/loops/LoopRule.h"

namespace lanelint {

using namespace llvm;

namespace {

Obstacle describe(ArrayRef<const LoopAccess *> accesses) {
  const auto *const store =
      find_if(accesses, [](const LoopAccess *access) { return access->writes; });
  const LoopAccess &chief = **(store != accesses.end() ? store : accesses.begin());
  Obstacle obstacle{
      .message =
          text("{0} walks across rows: it moves {1} in each iteration and uses {2}", chief.name(),
               chief.stride ? text("{0} bytes", std::abs(*chief.stride)) : "a whole row",
               chief.stride ? std::to_string(chief.bytes) : "one element"),
      .evidence =
          {"each element comes from a cache line of its own, and vectors must gather them one "
           "by one"},
      .where = chief.where,
      .length = chief.site ? chief.site->length : 0};
  for (const LoopAccess *other : accesses)
    obstacle.related.push_back(other->where);
  return obstacle;
}

Obstacle describe(const ColumnWalk &walk, const LoopView &view) {
  Obstacle obstacle = describe(walk.helped);
  obstacle.hasRemedy = walk.helped.size() > walk.hurt;
  obstacle.advice =
      obstacle.hasRemedy
          ? text("swap {0}, if no iteration depends on their order",
                 nameLoopPair(view, *walk.outer))
          : text("swapping {0} would make other accesses strided: work in small tiles instead",
                 nameLoopPair(view, *walk.outer));
  return obstacle;
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  if (const auto walk = findColumnWalk(view))
    return describe(*walk, view);
  std::vector<const LoopAccess *> strided;
  for (const LoopAccess &access : view.accesses)
    if (isFarStrided(access))
      strided.push_back(&access);
  if (strided.empty())
    return std::nullopt;
  Obstacle obstacle = describe(strided);
  obstacle.hasRemedy = false;
  obstacle.advice = "store the elements that the loop uses next to each other";
  return obstacle;
}

/// A loop with an unknown row length is vectorized only for a length of 1, which it never has.
std::optional<Obstacle> explainWaste(const LoopView &view) {
  const auto walk = findColumnWalk(view);
  if (!walk || walk->hurt > 0)
    return std::nullopt;
  return describe(*walk, view);
}

const Registered<LoopRule> kRule({kSimdStridedAccess, LoopRule::Turn::Layout, explainFailure,
                                  explainWaste});

} // namespace
} // namespace lanelint
