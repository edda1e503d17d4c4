// simd-reduction: floating-point order, a minimum or maximum, or a conditional sum stops
// vectorization.
#include "core/Text.h"
#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/LoopSlice.h"
#include "passes/cpu/loops/Recurrences.h"

#include <llvm/IR/Operator.h>

namespace lanelint {

using namespace llvm;
using Kind = Recurrence::Kind;

namespace {

bool isReduction(const Recurrence &recurrence) {
  return !recurrence.store && is_contained({Kind::Sum, Kind::Product, Kind::Extreme, Kind::Position,
                                            Kind::BestIndex, Kind::FloatCounter},
                                           recurrence.kind);
}

Obstacle explainOrder(const Recurrence &sum, const LoopView &view) {
  const bool adds = sum.kind == Kind::Sum;
  const std::string variable = StringRef(sum.name).trim('\'').str();
  const bool isName = all_of(variable, [](char c) { return isAlnum(c) || c == '_'; });
  const bool inLibrary =
      view.context.source.userFrame(view.loop.getStartLoc()) != view.loop.getStartLoc();
  std::string advice =
      view.context.gcc ? text("put '#pragma omp simd reduction({0}:{1})' before the loop and build "
                              "with -fopenmp-simd",
                              adds ? "+" : "*", isName ? variable : "total")
                       : "start the loop's body with '#pragma clang fp reassociate(on)'";
  if (inLibrary)
    advice = "write the loop out, and " + advice;
  else if (view.context.gcc && !isName)
    advice = "accumulate in a local 'total', " + advice;
  if (sum.conditional)
    advice =
        text("{0} in place of the condition, and {1}", adds ? "add 0" : "multiply by 1", advice);
  return {.message = text(
              "the {0}floating-point {1} in {2} must be taken in order, which stops vectorization",
              sum.conditional ? "conditional " : "", adds ? "sum" : "product", sum.name),
          .advice = "if that is acceptable, " + advice,
          .evidence = {"vectors would combine the terms in another order, and round differently"},
          .keepsOrder = true,
          .yieldsToSwap = true};
}

Obstacle explainExtreme(const Recurrence &extreme, ArrayRef<Recurrence> all, const LoopView &view) {
  const char *what = extreme.isMaximum ? "maximum" : "minimum";
  const char *function = extreme.isMaximum ? "fmax" : "fmin";
  std::vector<std::string> positions;
  for (const Recurrence &other : all)
    if (other.kind == Kind::Position)
      positions.push_back(other.name);
  const auto in = [](StringRef name) { return name.starts_with('\'') ? " in " + name.str() : ""; };
  if (!positions.empty())
    return {text("keeping the {0}{1} together with its position{2} stops vectorization", what,
                 in(extreme.name), in(listed(positions))),
            text("find the {0} in one loop, and its position in a second", what)};
  if (!extreme.phi->getType()->isFloatingPointTy())
    return {text("the way that the {0} in {1} is kept stops vectorization", what, extreme.name),
            text("use std::{0} on values of one type", extreme.isMaximum ? "max" : "min")};
  if (any_of(all, [&](const Recurrence &r) {
        return r.kind == Kind::Extreme && r.isMaximum != extreme.isMaximum;
      }))
    function = "fmin and fmax";
  return {.message = text(
              "the floating-point {0} in {1} is kept by a comparison, which stops vectorization",
              what, extreme.name),
          .advice = view.context.gcc
                        ? "if neither matters, build with -ffinite-math-only -fno-signed-zeros"
                        : text("if neither matters, use {0}", function),
          .evidence = {
              "with NaNs or zeros of both signs, the order of the comparisons decides the result"}};
}

/// In `if (v < low) low = v; else if (v > high) high = v;`, the extreme that waits for the other's
/// test.
std::optional<Obstacle> explainElse(ArrayRef<Recurrence> all, const LoopView &view) {
  for (const Recurrence &first : all)
    for (const Recurrence &second : all)
      if (first.kind == Kind::Extreme && second.kind == Kind::Extreme &&
          first.isMaximum != second.isMaximum &&
          view.dependsOn(second.phi->getIncomingValueForBlock(view.loop.getLoopLatch()),
                         [&](const Value *v) { return v == first.phi; }))
        return Obstacle{.message = text("{0} is tested only where {1} stays, which ties the two "
                                        "together and stops vectorization",
                                        second.name, first.name),
                        .advice = "if the minimum starts no higher than the maximum, no value is a "
                                  "new one of both: drop the 'else'",
                        .lift = [second, &view] {
                          second.phi->getIncomingValueForBlock(view.loop.getLoopLatch())
                              ->replaceAllUsesWith(Constant::getNullValue(second.phi->getType()));
                        }};
  return std::nullopt;
}

void allowAnyOrder(ArrayRef<Recurrence> all, const LoopView &view) {
  for (Instruction *instruction : view.instructions())
    if (isa<FPMathOperator>(instruction))
      instruction->setFast(true);
  BasicBlock *latch = view.loop.getLoopLatch();
  for (const Recurrence &recurrence : all) {
    Value *next = recurrence.phi->getIncomingValueForBlock(latch);
    if (recurrence.kind == Kind::Position) {
      // It is left to a second loop, which needs the extreme even if nothing else does.
      next->replaceAllUsesWith(Constant::getNullValue(next->getType()));
    } else if (recurrence.kind == Kind::Extreme) {
      for (BasicBlock *exit : successors(latch))
        if (!view.loop.contains(exit) && exit->getSinglePredecessor())
          keepAlive(*next, exit->getTerminator()->getIterator());
    } else if (recurrence.kind == Kind::BestIndex) {
      recurrence.phi->replaceUsesWithIf(Constant::getNullValue(next->getType()), [](Use &use) {
        return !isa<SelectInst, PHINode>(use.getUser());
      });
    }
  }
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  std::vector<Recurrence> all = findRecurrences(view);
  erase_if(all, [](const Recurrence &recurrence) { return !isReduction(recurrence); });
  if (all.empty())
    return std::nullopt;
  if (std::optional<Obstacle> tied = explainElse(all, view))
    return tied;
  const Recurrence &first = all.front();
  Obstacle obstacle;
  if (first.kind == Kind::Extreme)
    obstacle = explainExtreme(first, all, view);
  else if (first.kind == Kind::BestIndex)
    obstacle = {
        text("comparing with the element at {0}, the best position so far, stops vectorization",
             first.name),
        "find the minimum or maximum in one loop, and its position in a second"};
  else if (first.kind == Kind::FloatCounter)
    obstacle = {
        text("{0} is advanced by repeated floating-point addition, which stops vectorization",
             first.name),
        "compute it from the loop's counter, as start + i * step; it will round differently"};
  else
    obstacle = explainOrder(first, view);

  std::vector<std::string> others;
  for (const Recurrence &other : drop_begin(all))
    if (other.kind != Kind::Position && other.name != first.name &&
        !is_contained(others, other.name))
      others.push_back(other.name);
  if (!others.empty())
    obstacle.evidence.push_back(text("the loop also accumulates {0}", listed(others)));
  obstacle.lift = [all, &view] { allowAnyOrder(all, view); };
  return obstacle;
}

const Registered<LoopRule> kRule({kSimdReduction, LoopRule::Turn::Reduction, explainFailure});

} // namespace
} // namespace lanelint
