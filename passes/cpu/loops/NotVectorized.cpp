#include "passes/cpu/loops/NotVectorized.h"

#include "core/Text.h"

namespace lanelint {

using namespace llvm;

namespace {

Obstacle note(std::string message, std::string advice) {
  return {.message = std::move(message),
          .advice = std::move(advice),
          .hasRemedy = false,
          .rule = kSimdNotVectorized};
}

/// A store that is one of several which together fill each step of the loop.
const LoopAccess *unrolledStore(const LoopView &view) {
  for (const LoopAccess &store : view.accesses) {
    const auto siblings = count_if(view.accesses, [&](const LoopAccess &other) {
      return other.writes && other.object == store.object && other.stride == store.stride;
    });
    if (store.writes && siblings > 2 &&
        store.stride == static_cast<std::int64_t>(siblings * store.bytes) && store.site &&
        store.site->records.empty())
      return &store;
  }
  return nullptr;
}

} // namespace

Obstacle explainOtherFailure(const LoopView &view, const VectorizerVerdict &verdict) {
  if (!verdict.unprofitable)
    return note(verdict.reason.empty() ? "the loop is not vectorized"
                                       : "the loop is not vectorized: " + verdict.reason,
                "move what the vectorizer cannot handle to a loop of its own");
  if (const LoopAccess *store = unrolledStore(view))
    return note(text("each iteration stores {0} elements of {1}, and shuffling them would cost "
                     "what vectors gain",
                     store->stride.value_or(0) / static_cast<std::int64_t>(store->bytes),
                     store->arrayName()),
                "if the body was unrolled by hand, write it for one element and leave unrolling to "
                "the compiler");
  for (const LoopAccess &access : view.accesses)
    if (!access.isContiguous() && !access.isFixed())
      return note(text("{0} is not contiguous, and moving it element by element would cost what "
                       "vectors gain",
                       access.name()),
                  "store the elements that the loop uses next to each other");
  for (const Instruction *instruction : view.instructions())
    if (instruction->isIntDivRem())
      return note(
          "the processor divides integers one at a time, so vectors would gain nothing",
          "divide by a constant, or multiply by a reciprocal that is computed before the loop");
  return note("the compiler expects no gain from vectors on this processor",
              "name a newer processor with -march, or use narrower types");
}

} // namespace lanelint
