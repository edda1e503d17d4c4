// Adds the term that waits for the previous iteration last, so that the others are added meanwhile.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr double kAdditionCycles = 3;
constexpr double kInstructionsPerCycle = 4;
constexpr double kLeastGain = 1.3;

struct Term {
  const Expr *value;
  bool isSubtracted;
};

/// The terms of a floating-point sum that has one type throughout, in the order of their addition.
std::vector<Term> termsOf(const Expr *sum) {
  const auto *binary = dyn_cast<BinaryOperator>(sum);
  if (!binary || !binary->isAdditiveOp() || !sum->getType()->isRealFloatingType())
    return {{sum, false}};
  std::vector<Term> terms = termsOf(binary->getLHS());
  terms.push_back({binary->getRHS(), binary->getOpcode() == BO_Sub});
  return terms;
}

void plan(Site &site) {
  if (site.finding.rule != kSimdDependence || !site.isPlainLoop())
    return;
  Writer &write = site.write;
  for (const Stmt *step : site.loop.steps) {
    const BinaryOperator *assignment = assignmentOf(step);
    if (!assignment || write.hasComment(step) || site.nest.accessesIn(assignment->getLHS()).empty())
      continue;
    const Access &store = *site.nest.accessesIn(assignment->getLHS()).back();
    std::vector<Term> terms = termsOf(assignment->getRHS());
    const auto waits = [&](const Term &term) {
      return llvm::any_of(site.nest.accessesIn(term.value), [&](const Access *read) {
        return read->scalar == store.scalar && read->place.array == store.place.array &&
               site.dependences.exists(store, *read, Direction::Later, /*within=*/1);
      });
    };
    // Terms of other types would be added in those types once they came first.
    const auto isPlain = [&](const Term &term) {
      return haveSameType(*bare(term.value), *assignment->getLHS(), site.variables) &&
             llvm::none_of(site.nest.accessesIn(term.value), std::mem_fn(&Access::writes));
    };
    if (terms.size() < 3 || llvm::count_if(terms, waits) != 1 || !llvm::all_of(terms, isPlain))
      continue;
    const auto waiting = llvm::find_if(terms, waits);
    const auto additions = std::min<size_t>(terms.end() - waiting, terms.size() - 1);
    const double gain = kAdditionCycles * static_cast<double>(additions) /
                        std::max(kAdditionCycles, costOf(site.loop.body) / kInstructionsPerCycle);
    std::rotate(waiting, waiting + 1, terms.end());
    if (gain < kLeastGain || terms.front().isSubtracted)
      continue;
    std::string sum = write.spell(terms.front().value);
    for (const Term &term : llvm::drop_begin(terms))
      sum += (term.isSubtracted ? " - " : " + ") + write.spell(term.value);
    if (Candidate *added =
            site.offer(text("add {0} last", quote(write.spell(terms.back().value))),
                       write.block(write.header(site.loop),
                                   write.body(site.loop, {{assignment->getRHS(), sum}})),
                       kChangesRounding))
      added->confirm = [additions](const FixTrial &) {
        return text("each iteration waits for one addition, in place of {0}", additions);
      };
  }
}

const Registered<Rewrite> kRewrite({"shorten-chain", forLoops(plan), Promised});

} // namespace
} // namespace lanelint::loops
