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

/// Whether there is anything to rearrange. Bounds checks, searches, the ragged end of a strided
/// loop and a leader that only stores a result are as they have to be.
bool hasRemedy(const BranchSummary &branch, const Divergence &divergence) {
  if (divergence.wastedShare < kLeastIdleShare)
    return false;
  if (branch.kind == Kind::Loop)
    return !branch.bisects && (divergence.byData ||
                               divergence.trips.most - divergence.trips.fewest >= kLeastTripSpread);
  if (divergence.lesserWork >= kLeastSideWork)
    return true;
  return !branch.checksBounds && (divergence.work >= kLeastSideWork || isInterleaved(divergence)) &&
         (!isLeader(divergence) || branch.containsLoop);
}

bool hasWork(const BranchSummary &branch, const Divergence &divergence, double leastWork) {
  if (branch.kind == Kind::Loop || divergence.lesserWork >= kLeastSideWork)
    return divergence.work >= leastWork;
  if (isLeader(divergence))
    return divergence.work >= 2 * leastWork;
  return divergence.work >= (isInterleaved(divergence) ? leastWork / 6 : leastWork);
}

/// Packs the work that depends on the branch into whole warps.
Remedy packLanes(const BranchSummary &branch, const KernelSummary &kernel) {
  const Divergence &divergence = branch.divergences.front();
  // The steps of a tree follow one another in its first warp, however the lanes are picked.
  const bool isTree = isInterleaved(divergence);
  const auto decides = [&branch, &kernel](const llvm::Instruction &each) {
    return branch.statement && branch.statement->head.contains(kernel.source->place(each));
  };
  return [&branch, isTree, decides, lanes = divergence.arrivingLanes](Workload &workload) {
    std::vector<double> shares;
    for (Workload::Block &block : workload.blocks) {
      const auto inside = llvm::count_if(block.operations, [&](const Workload::Operation &each) {
        return branch.positions.contains(positionOf(*each.instruction));
      });
      shares.push_back(2 * static_cast<size_t>(inside) > block.operations.size()
                           ? std::min(1.0, block.lanes / lanes)
                           : 1);
      block.runs *= shares.back();
      block.lanes /= shares.back();
      block.longestRuns *= isTree ? 1 : shares.back();
    }
    for (Workload::Access &access : workload.accesses) {
      const double dense = access.usedBytes / (workload.target->banks * workload.target->bankBytes);
      access.wavefronts =
          std::max(access.wavefronts * shares[access.block], std::min(access.wavefronts, dense));
      access.requests *= shares[access.block];
    }
    if (isTree)
      workload.recost([&](const llvm::Instruction &each) {
        return each.isIntDivRem() && decides(each) ? std::optional(OperationCost()) : std::nullopt;
      });
  };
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

void check(const KernelSummary &kernel, KernelFindings &findings) {
  const double leastWork = kernel.settings->option(kSimtDivergentBranch, "min-work");
  // By branch: the finding that speaks for it. The rest of an else-if chain has the same cause.
  std::map<size_t, size_t> reported;
  for (const auto [index, branch] : llvm::enumerate(kernel.branches)) {
    const bool isLarge = llvm::all_of(branch.divergences, [&](const Divergence &each) {
      return hasWork(branch, each, leastWork);
    });
    if (!llvm::all_of(branch.divergences,
                      [&](const Divergence &each) { return hasRemedy(branch, each); }) ||
        (!isLarge && kernel.settings->isSet(kSimtDivergentBranch, "min-work")))
      continue;
    const auto outer =
        llvm::find_if(branch.enclosing, [&](size_t i) { return reported.contains(i); });
    if (outer != branch.enclosing.end()) {
      Finding &finding = findings.all[reported[*outer]];
      if (branch.where() != finding.where && !llvm::is_contained(finding.related, branch.where()))
        finding.related.push_back(branch.where());
      continue;
    }
    const Divergence &divergence = branch.divergences.front();
    Finding finding{.level = divergence.byData ? Level::Note : Level::Warning,
                    .where = branch.where(),
                    .length = branch.statement ? branch.statement->length : 0,
                    .message = describe(branch, divergence),
                    .evidence = {evidence(branch, divergence)},
                    .severity = divergence.wastedShare};
    if (!divergence.branch.witness.empty())
      finding.picture = pictureOf(divergence.branch.witness, *kernel.target);
    addContext(finding, kernel, branch.frames);
    finding.advice.push_back(advise(branch, divergence, kernel));
    const bool isWorthANote = isLarge && divergence.efficiency() <= kMostActiveShare;
    if (isWorthANote)
      reported[index] = findings.all.size();
    findings.add(std::move(finding),
                 {divergence.byData ? nullptr : packLanes(branch, kernel), isWorthANote});
  }
}

const Registered<KernelRule> kRule({kSimtDivergentBranch, check});

} // namespace
} // namespace lanelint
