#include "passes/cpu/loops/Layout.h"

#include "core/Text.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace lanelint {

using namespace llvm;

namespace {
constexpr std::int64_t kCacheLine = 64;
} // namespace

const RecordUse *steppedRecord(const LoopAccess &access) {
  if (!access.site || !access.stride)
    return nullptr;
  const auto size = static_cast<std::uint64_t>(std::abs(*access.stride));
  const auto found = find_if(access.site->records, [&](const RecordUse &record) {
    return record.bytes == size && !record.field.empty();
  });
  return found == access.site->records.end() ? nullptr : &*found;
}

bool isFarStrided(const LoopAccess &access) {
  return access.walks() && !steppedRecord(access) &&
         (!access.stride || std::abs(*access.stride) >= kCacheLine);
}

std::optional<ColumnWalk> findColumnWalk(const LoopView &view) {
  for (const Loop *outer = view.loop.getParentLoop(); outer; outer = outer->getParentLoop()) {
    ColumnWalk walk{outer};
    for (const LoopAccess &access : view.accesses) {
      // Each row has a pointer of its own in an array of arrays.
      const LoopAccess *row = view.accessOf(access.object);
      const auto *element = dyn_cast<GetElementPtrInst>(access.pointer);
      const bool ownRows = row && row->walks() && element && element->getNumIndices() == 1;
      const SCEV *step = view.stepOf(ownRows ? *element->getOperand(1) : *access.pointer, *outer);
      // In a triangular nest the inner loop also starts one row further each time.
      if (step && isFarStrided(access) && step != access.step)
        if (const auto *rest =
                dyn_cast<SCEVConstant>(view.evolution.getMinusSCEV(step, access.step));
            rest && rest->getAPInt().abs() == access.bytes)
          step = rest;
      const auto *constant = dyn_cast_or_null<SCEVConstant>(step);
      const bool along = constant && constant->getAPInt().abs().ule(ownRows ? 1 : access.bytes);
      if ((isFarStrided(access) || ownRows) && along && !constant->isZero())
        walk.helped.push_back(&access);
      else if (access.isContiguous() && !along)
        ++walk.hurt;
    }
    if (!walk.helped.empty())
      return walk;
  }
  return std::nullopt;
}

std::string nameLoopPair(const LoopView &view, const Loop &outer) {
  const SourceMap &source = view.context.source;
  const Statement *a = source.loopAround(source.place(outer.getStartLoc().get()));
  const Statement *b = source.loopAround(source.place(view.loop.getStartLoc().get()));
  return a && b && a != b && !a->counter.empty() && !b->counter.empty()
             ? text("the loops over '{0}' and '{1}'", a->counter, b->counter)
             : "this loop and the one around it";
}

} // namespace lanelint
