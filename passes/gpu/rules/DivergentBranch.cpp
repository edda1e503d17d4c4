// simt-divergent-branch: the lanes of a warp diverge over real work.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/rules/KernelRule.h"

namespace lanelint {
namespace {

using Kind = Statement::Kind;

bool isLeader(const Divergence &divergence) {
  return !divergence.byData && divergence.activeLanes < 1.5;
}

/// Each step of a loop picks lanes from all over the warp, as `t % (2 * step) == 0` does, where
/// the same work could be packed into few warps.
bool isInterleaved(const Divergence &divergence) {
  return !divergence.byData && divergence.branch.scattered && divergence.branch.shifting;
}

bool isWasteful(const BranchSummary &branch, const Divergence &divergence, double leastWork) {
  if (divergence.wastedShare < kLeastIdleShare)
    return false;
  if (branch.kind == Kind::Loop)
    return divergence.work >= leastWork && !branch.bisects &&
           (divergence.byData ||
            (divergence.efficiency() <= kOneSidedEfficiency &&
             divergence.trips.most - divergence.trips.fewest >= kLeastTripSpread));
  if (divergence.lesserWork >= leastWork / 4)
    return divergence.work >= leastWork && divergence.efficiency() <= kSharedEfficiency;
  if (branch.checksBounds || divergence.efficiency() > kOneSidedEfficiency)
    return false;
  if (isLeader(divergence))
    return branch.containsLoop && divergence.work >= 2 * leastWork &&
           divergence.wastedShare >= kLeastLeaderIdleShare;
  return divergence.work >= (isInterleaved(divergence) ? leastWork / 6 : leastWork);
}

/// "lanes 0, 2, 4, ..." or "lanes 0 to 15".
std::string nameLanes(LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  if (laneCount(lanes) == 1)
    return text("lane {0}", first);
  if (llvm::isShiftedMask_64(lanes))
    return text("lanes {0} to {1}", first, first + laneCount(lanes) - 1);
  constexpr size_t kListed = 4;
  std::vector<std::string> numbers;
  forEachLane(lanes, [&](unsigned lane) { numbers.push_back(std::to_string(lane)); });
  if (numbers.size() <= kListed)
    return "lanes " + listed(numbers);
  return text("lanes {0}, ...", llvm::join(llvm::ArrayRef(numbers).take_front(kListed), ", "));
}

std::string describe(const BranchSummary &branch, const Divergence &divergence) {
  const bool named = branch.statement && !branch.statement->condition.empty();
  const std::string condition = named ? quote(branch.statement->condition) : "this condition";
  if (branch.kind == Kind::Loop)
    return divergence.byData
               ? "the trip count of this loop depends on each lane's data, so a warp waits for its "
                 "slowest lane"
               : text("the lanes of a warp run this loop between {0} and {1} times",
                      rounded(divergence.trips.fewest - 1), rounded(divergence.trips.most - 1));
  if (divergence.byData)
    return text("{0} depends on each lane's data, so {1}", condition,
                divergence.lesserWork > 0 ? "a warp may run every side"
                                          : "some lanes may idle while others work");
  if (isLeader(divergence))
    return text("{0} leaves a loop to one lane while the rest of its warp waits", condition);
  const auto ways =
      llvm::count_if(divergence.branch.witness, [](LaneMask way) { return way != 0; });
  return text(ways > 2 ? "{0} splits a warp {1} ways" : "{0} splits a warp", condition, ways);
}

std::string evidence(const BranchSummary &branch, const Divergence &divergence) {
  if (divergence.byData)
    return branch.kind == Kind::Loop
               ? "how many lanes idle is up to the data; none do if neighbouring lanes agree"
               : text("about {0} instructions hang on it; none are wasted if neighbouring lanes "
                      "agree",
                      rounded(divergence.work));
  std::string lanes = text(
      "{0} of {1} lanes are active, on average, through about {2} instructions",
      rounded(divergence.activeLanes), rounded(divergence.arrivingLanes), rounded(divergence.work));
  if (divergence.busyLanes == 0)
    return lanes;
  return text("{0} {1} the heaviest side: {2}", nameLanes(divergence.busyLanes),
              laneCount(divergence.busyLanes) == 1 ? "takes" : "take", lanes);
}

std::string advise(const BranchSummary &branch, const Divergence &divergence,
                   const KernelSummary &kernel) {
  if (branch.kind == Kind::Loop)
    return "let a whole warp share each item's iterations, or order the items so that neighbours "
           "take about as long";
  if (divergence.byData)
    return "sort or partition the items so that neighbouring threads take the same side";
  if (isLeader(divergence))
    return "spread the loop over the lanes, and combine their results with shuffles";
  if (isInterleaved(divergence))
    return "give the work to the lowest-numbered threads, as in 'if (t < half)', so that whole "
           "warps drop out";
  return text("choose the side by warp, as with '{0} / {1}', and arrange the data to match",
              kernel.words.threadIndex[0], kernel.target->warpSize);
}

void check(const KernelSummary &kernel, std::vector<Finding> &findings) {
  const double leastWork = kernel.settings->option(kSimtDivergentBranch, "min-work");
  // By branch: the finding that speaks for it. The rest of an else-if chain has the same cause.
  std::map<size_t, size_t> reported;
  for (const auto [index, branch] : llvm::enumerate(kernel.branches)) {
    if (!llvm::all_of(branch.divergences, [&](const Divergence &divergence) {
          return isWasteful(branch, divergence, leastWork);
        }))
      continue;
    const auto outer =
        llvm::find_if(branch.enclosing, [&](size_t i) { return reported.contains(i); });
    if (outer != branch.enclosing.end()) {
      Finding &finding = findings[reported[*outer]];
      if (branch.where() != finding.where && !llvm::is_contained(finding.related, branch.where()))
        finding.related.push_back(branch.where());
      continue;
    }
    const Divergence &divergence = branch.divergences.front();
    Finding finding{.where = branch.where(),
                    .length = branch.statement ? branch.statement->length : 0,
                    .message = describe(branch, divergence),
                    .evidence = {evidence(branch, divergence)},
                    .severity = divergence.wastedShare,
                    .waste = divergence.wastedShare /
                             std::max(1 - divergence.wastedShare, 1.0 / kMaxLanes)};
    if (!divergence.branch.witness.empty())
      finding.picture = pictureOf(divergence.branch.witness, *kernel.target);
    addContext(finding, kernel, branch.frames);
    finding.advice.push_back(advise(branch, divergence, kernel));
    reported[index] = findings.size();
    findings.push_back(std::move(finding));
  }
}

const Registered<KernelRule> kRule({kSimtDivergentBranch, check});

} // namespace
} // namespace lanelint
