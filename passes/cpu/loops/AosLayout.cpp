// simd-aos-layout: the loop uses a small part of each struct.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/cpu/loops/Layout.h"
#include "passes/cpu/loops/LoopRule.h"

namespace lanelint {

using namespace llvm;

namespace {

/// The accesses to one array of structs.
struct RecordWalk {
  const RecordUse *record = nullptr;
  std::vector<const LoopAccess *> accesses;
  std::uint64_t usedBytes = 0;

  [[nodiscard]] double ratio() const {
    return static_cast<double>(record->bytes) / static_cast<double>(usedBytes);
  }
};

std::optional<RecordWalk> mostWasteful(const LoopView &view) {
  std::optional<RecordWalk> worst;
  for (const LoopAccess &access : view.accesses) {
    RecordWalk walk{steppedRecord(access)};
    if (!walk.record)
      continue;
    std::set<std::int64_t> used;
    const auto size = static_cast<std::int64_t>(walk.record->bytes);
    for (const LoopAccess &other : view.accesses) {
      const auto distance = view.evolution.computeConstantDifference(
          view.evolution.getSCEV(other.pointer), view.evolution.getSCEV(access.pointer));
      if (!distance)
        continue;
      walk.accesses.push_back(&other);
      for (std::int64_t byte = 0; std::cmp_less(byte, other.bytes); ++byte)
        used.insert(mod(distance->getSExtValue() + byte, size));
    }
    walk.usedBytes = used.size();
    if (!worst || walk.ratio() > worst->ratio())
      worst = walk;
  }
  return worst;
}

std::optional<Obstacle> describe(const LoopView &view, bool vectorized) {
  const auto walk = mostWasteful(view);
  const double threshold = view.context.settings.option(kSimdAosLayout, "min-ratio");
  if (!walk || walk->ratio() < threshold * (vectorized ? kMarginWhenVectorized : 1) ||
      (vectorized && walk->record->bytes <= kSmallRecord))
    return std::nullopt;
  const LoopAccess &chief =
      **min_element(walk->accesses, [](const LoopAccess *a, const LoopAccess *b) {
        return std::pair(!a->site, a->where) < std::pair(!b->site, b->where);
      });
  Obstacle obstacle{.message = text("the loop uses {0} of the {1} bytes of each '{2}'",
                                    walk->usedBytes, walk->record->bytes, walk->record->name),
                    .where = chief.where,
                    .length = chief.site ? chief.site->length : 0};
  std::vector<std::string> fields;
  for (const LoopAccess *access : walk->accesses) {
    obstacle.related.push_back(access->where);
    if (const RecordUse *record = steppedRecord(*access);
        record && !is_contained(fields, quote(record->field)))
      fields.push_back(quote(record->field));
  }
  obstacle.evidence = {"the other bytes pass through the cache unused, and vectors must gather the "
                       "values one by one"};
  obstacle.advice = text(fields.size() == 1 ? "keep {0} in an array of its own"
                                            : "keep {0} in arrays of their own",
                         listed(fields));
  return obstacle;
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  return describe(view, /*vectorized=*/false);
}

std::optional<Obstacle> explainWaste(const LoopView &view) {
  return describe(view, /*vectorized=*/true);
}

const Registered<LoopRule> kRule({kSimdAosLayout, LoopRule::Turn::Layout, explainFailure,
                                  explainWaste});

} // namespace
} // namespace lanelint
