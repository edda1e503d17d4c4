#include "passes/cpu/loops/GccCauses.h"

#include "core/Text.h"
#include "passes/cpu/loops/WrappingCounter.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Clang drops the test for a negative argument where it can see that there is none.
std::optional<Obstacle> findErrno(const LoopView &view) {
  const SourceMap &source = view.context.source;
  for (const Instruction *instruction : view.instructions())
    if (const auto *call = dyn_cast<IntrinsicInst>(instruction);
        call && call->getIntrinsicID() == Intrinsic::sqrt) {
      const CallSite *site = source.call(source.place(*call));
      return Obstacle{
          .message = text("the call to {0} may set errno, which stops GCC from vectorizing",
                          quote(site ? site->callee : "sqrt")),
          .advice = "build with -fno-math-errno, if nothing reads errno after a math call",
          .rule = kSimdCall};
    }
  return std::nullopt;
}

std::optional<Obstacle> findTrap(const LoopView &view) {
  const bool chooses =
      view.loop.getNumBlocks() > 1 || any_of(view.instructions(), IsaPred<SelectInst>);
  if (!chooses || none_of(view.instructions(), [](const Instruction *each) {
        return isa<FCmpInst, FPToSIInst>(each) ||
               (isa<BinaryOperator, CallInst>(each) && each->getType()->isFloatingPointTy());
      }))
    return std::nullopt;
  return Obstacle{
      .message = "floating-point work under a condition stops GCC from vectorizing",
      .advice =
          "build with -fno-trapping-math, if nothing tests or traps floating-point exceptions",
      .evidence = {"vectors compute both branches, and under its default, -ftrapping-math, GCC "
                   "takes the extra work for a possible trap"},
      .facts = MayTrap(),
      .rule = kSimdControlFlow};
}

std::optional<Obstacle> findTooManyTests(const LoopView &view, unsigned most) {
  std::set<std::pair<const Value *, const Value *>> pairs;
  const auto anywhere = [](const LoopAccess &access) {
    return MemoryLocation::getBeforeOrAfter(access.pointer, access.instruction->getAAMetadata());
  };
  std::vector<std::string> written;
  for (const LoopAccess &store : view.accesses)
    for (const LoopAccess &other : view.accesses)
      if (store.writes && store.object != other.object &&
          !view.get<AAManager>().isNoAlias(anywhere(store), anywhere(other))) {
        pairs.insert(std::minmax(store.object, other.object));
        if (!is_contained(written, store.arrayName()))
          written.push_back(store.arrayName());
      }
  if (pairs.size() <= most)
    return std::nullopt;
  return Obstacle{
      .message =
          text("the stores to {0} may overlap the other arrays, which stops GCC from vectorizing",
               listed(written)),
      .advice = "if they never overlap, put '#pragma GCC ivdep' before the loop, or use __restrict "
                "pointers",
      .evidence = {text(
          "ruling that out would take {0} tests before the loop, and GCC makes at most {1}",
          pairs.size(), most)},
      .rule = kSimdAliasing};
}

} // namespace

Obstacle explainGccFailure(const LoopView &view, const GccVerdicts::Verdict &verdict,
                           const GccVerdicts &gcc) {
  Obstacle other{.message = "GCC does not vectorize this loop, although Clang does",
                 .hasRemedy = false,
                 .rule = kSimdNotVectorized};
  if (gcc.cheapCostModel) {
    other.advice = "at -O2 GCC vectorizes few loops: build with -O3, or add -ftree-vectorize "
                   "-fvect-cost-model=dynamic";
    return other;
  }
  std::optional<Obstacle> found;
  if (verdict.meetsBranch && gcc.setsErrno)
    found = findErrno(view);
  if (!found && verdict.meetsBranch && gcc.mayTrap)
    found = findTrap(view);
  if (!found)
    found = findWrappingCounter(view);
  if (!found)
    found = findTooManyTests(view, gcc.mostOverlapTests);
  other.message += verdict.reason.empty() ? "" : ": " + verdict.reason;
  other.advice = "simplify the body, or build this file with Clang";
  if (found)
    found->lift = nullptr;
  return found.value_or(other);
}

} // namespace lanelint
