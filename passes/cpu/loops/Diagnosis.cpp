#include "passes/cpu/loops/Diagnosis.h"

#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/cpu/loops/LoopSlice.h"
#include "passes/cpu/loops/NotVectorized.h"

#include <llvm/Transforms/Utils/Cloning.h>

namespace lanelint {

using namespace llvm;
using Turn = LoopRule::Turn;

namespace {

constexpr size_t kMostObstacles = 4;

/// The answer of the first rule, in their order, that has one.
template <typename Ask> std::optional<Obstacle> firstAnswer(Ask ask) {
  std::optional<Obstacle> first;
  std::pair<Turn, RuleId> firstTurn;
  for (const LoopRule &rule : Registered<LoopRule>::all()) {
    const std::pair turn(rule.turn, rule.id);
    if (first && firstTurn < turn)
      continue;
    if (std::optional<Obstacle> obstacle = ask(rule)) {
      obstacle->rule = rule.id;
      first = std::move(obstacle);
      firstTurn = turn;
    }
  }
  return first;
}

std::optional<Obstacle> findLayoutObstacle(const LoopView &view) {
  return firstAnswer([&](const LoopRule &rule) {
    return rule.turn == Turn::Layout ? rule.explainFailure(view) : std::nullopt;
  });
}

/// What makes vectorizing illegal, by any rule but `skipped`.
std::optional<Obstacle> findLegalityObstacle(const LoopView &view, RuleId skipped = {}) {
  return firstAnswer([&](const LoopRule &rule) {
    return rule.turn == Turn::Layout || rule.id == skipped ? std::nullopt
                                                           : rule.explainFailure(view);
  });
}

/// The obstacles that were lifted from a slice, one after the other, and what came of it.
struct Trail {
  std::vector<Obstacle> obstacles;
  VectorizerVerdict outcome;

  [[nodiscard]] bool legal() const { return outcome.width > 0 || outcome.unprofitable; }
  [[nodiscard]] size_t remedies() const {
    std::set<RuleId> rules;
    for (const Obstacle &obstacle : obstacles)
      rules.insert(obstacle.rule);
    return rules.size();
  }
};

VectorizerVerdict tryVectorizer(Function &slice, FunctionAnalysisManager &analyses,
                                Remarks &remarks) {
  ValueToValueMapTy map;
  const ScratchFunction copy(*CloneFunction(&slice, map), analyses);
  const auto verdicts = remarks.vectorize(*copy, analyses);
  return verdicts.empty() ? VectorizerVerdict() : verdicts.begin()->second;
}

/// Whether a loop has little else in it that could keep it scalar.
bool isPlain(const LoopView &view, const Obstacle &obstacle) {
  constexpr unsigned kMostBlocks = 4;
  return view.loop.getNumBlocks() <= kMostBlocks &&
         all_of(view.accesses, [&](const LoopAccess &access) {
           if (access.walks())
             return access.isContiguous();
           return !access.writes || obstacle.rule == kSimdAliasing ||
                  isa<AllocaInst>(access.object);
         });
}

/// Without experiments, the first obstacle of a plain loop is taken to be the only one.
Trail guessObstacle(const LoopView &view) {
  std::optional<Obstacle> obstacle = findLegalityObstacle(view);
  if (obstacle)
    obstacle->hasRemedy &= isPlain(view, *obstacle);
  return obstacle ? Trail{{std::move(*obstacle)}, {.width = 1}} : Trail();
}

Trail liftObstacles(const LoopView &original, Remarks &remarks, RuleId skippedRule = {}) {
  if (!original.context.experiments)
    return guessObstacle(original);
  FunctionAnalysisManager &analyses = original.context.analyses;
  const ScratchFunction slice = sliceLoop(original.loop, analyses);
  Trail trail;
  while (trail.obstacles.size() < kMostObstacles && !trail.legal()) {
    Loop *loop = loopOfSlice(*slice, analyses);
    if (!loop)
      break;
    const LoopView view(*loop, original.context, &original);
    std::optional<Obstacle> obstacle = findLegalityObstacle(view, skippedRule);
    if (!obstacle)
      break;
    const std::function<void()> lift = std::exchange(obstacle->lift, nullptr);
    trail.obstacles.push_back(std::move(*obstacle));
    if (!trail.obstacles.back().hasRemedy || !lift)
      break;
    lift();
    reoptimize(*slice, analyses);
    trail.outcome = tryVectorizer(*slice, analyses, remarks);
  }
  return trail;
}

} // namespace

Obstacle diagnoseFailure(const LoopView &view, const VectorizerVerdict &verdict, Remarks &remarks) {
  Trail trail = verdict.unprofitable ? Trail{{}, verdict} : liftObstacles(view, remarks);
  if (!trail.obstacles.empty() &&
      all_of(trail.obstacles, [](const Obstacle &o) { return o.yieldsToSwap; }))
    if (auto layout = findLayoutObstacle(view);
        layout && layout->hasRemedy && layout->rule == kSimdStridedAccess) {
      if (trail.obstacles.front().keepsOrder)
        layout->evidence.push_back("in this order of the loops, " +
                                   trail.obstacles.front().message);
      layout->keepsOrder = any_of(trail.obstacles, std::mem_fn(&Obstacle::keepsOrder));
      return *layout;
    }
  if (!trail.obstacles.empty() && !trail.obstacles.back().hasRemedy)
    return trail.obstacles.back();
  // The vectorizer may be able to live with the first obstacle.
  if (trail.remedies() > 1 && trail.legal())
    if (Trail shorter = liftObstacles(view, remarks, trail.obstacles.front().rule);
        shorter.legal() && shorter.outcome.width >= std::min(trail.outcome.width, 1U))
      trail = std::move(shorter);

  const bool layoutFixed = any_of(trail.obstacles, [](const Obstacle &o) { return o.fixesLayout; });
  if (trail.outcome.unprofitable && trail.outcome.width == 0 && !layoutFixed)
    if (auto layout = findLayoutObstacle(view);
        layout && (layout->hasRemedy || trail.obstacles.empty())) {
      // Rearranging the data is a lot to ask for a loop that may stop early or that calls out.
      for (const Obstacle &other : trail.obstacles) {
        layout->evidence.push_back("besides, " + other.message);
        layout->hasRemedy &= other.rule != kSimdControlFlow && other.rule != kSimdCall;
      }
      return *layout;
    }
  if (trail.obstacles.empty())
    return explainOtherFailure(view, verdict);

  Obstacle root = trail.obstacles.front();
  root.keepsOrder = any_of(trail.obstacles, std::mem_fn(&Obstacle::keepsOrder));
  for (const Obstacle &other : drop_begin(trail.obstacles))
    if (other.message != root.message)
      root.caveats.push_back(text("besides, {0}; {1}", other.message, other.advice));
  root.hasRemedy = (trail.outcome.width > 0 || (layoutFixed && trail.legal())) &&
                   trail.remedies() <= kMostRemedies;
  if (trail.outcome.width == 0 && !root.hasRemedy)
    root.caveats.emplace_back(trail.legal()
                                  ? "even so, the compiler would expect no gain from vectors"
                                  : "that alone does not make the loop vectorize");
  return root;
}

std::optional<Obstacle> diagnoseWaste(const LoopView &view) {
  return firstAnswer([&](const LoopRule &rule) {
    return rule.explainWaste ? rule.explainWaste(view) : std::nullopt;
  });
}

} // namespace lanelint
