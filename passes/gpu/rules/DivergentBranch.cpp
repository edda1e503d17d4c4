// simt-divergent-branch: the lanes of a warp part ways over real work.
#include "core/Text.h"
#include "passes/gpu/rules/KernelRule.h"

namespace lanelint {
namespace {

constexpr llvm::StringLiteral kRule = "simt-divergent-branch";
using Kind = Statement::Kind;

/// The share of a kernel's work that must be lost, and the larger one for a lone leader.
constexpr double kLeastWaste = 0.08;
constexpr double kLeastLeaderWaste = 0.25;
/// The share of lanes that may be active in the work, with work on several sides and on one.
constexpr double kSharedEfficiency = 0.75;
constexpr double kOneSidedEfficiency = 0.6;
/// Trip counts that differ by less are the ragged end of a strided loop.
constexpr double kLeastTripSpread = 4;

bool isLeader(const Parting &parting) { return !parting.byData && parting.activeLanes < 1.5; }

/// Each step of a loop picks lanes from all over the warp, as `t % (2 * step) == 0` does, where
/// the same work could be packed into few warps.
bool isInterleaved(const Parting &parting) {
  return !parting.byData && parting.branch.scattered && parting.branch.shifting;
}

bool isWasteful(const BranchSummary &branch, const Parting &parting, double leastWork) {
  if (parting.wastedShare < kLeastWaste)
    return false;
  if (branch.kind == Kind::Loop)
    return parting.work >= leastWork && !branch.bisects &&
           (parting.byData || (parting.efficiency() <= kOneSidedEfficiency &&
                               parting.trips.most - parting.trips.fewest >= kLeastTripSpread));
  if (parting.lesserWork >= leastWork / 4)
    return parting.work >= leastWork && parting.efficiency() <= kSharedEfficiency;
  if (branch.checksBounds || parting.efficiency() > kOneSidedEfficiency)
    return false;
  if (isLeader(parting))
    return branch.containsLoop && parting.work >= 2 * leastWork &&
           parting.wastedShare >= kLeastLeaderWaste;
  return parting.work >= (isInterleaved(parting) ? leastWork / 6 : leastWork);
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

std::string describe(const BranchSummary &branch, const Parting &parting) {
  const bool named = branch.statement && !branch.statement->condition.empty();
  const std::string condition = named ? quote(branch.statement->condition) : "this condition";
  if (branch.kind == Kind::Loop)
    return parting.byData
               ? "the trip count of this loop depends on each lane's data, so a warp waits for its "
                 "slowest lane"
               : text("the lanes of a warp run this loop between {0} and {1} times",
                      rounded(parting.trips.fewest - 1), rounded(parting.trips.most - 1));
  if (parting.byData)
    return text("{0} depends on each lane's data, so {1}", condition,
                parting.lesserWork > 0 ? "a warp may run every side"
                                       : "some lanes may idle while others work");
  if (isLeader(parting))
    return text("{0} leaves a loop to one lane while the rest of its warp waits", condition);
  const auto ways = llvm::count_if(parting.branch.witness, [](LaneMask way) { return way != 0; });
  return text(ways > 2 ? "{0} splits a warp {1} ways" : "{0} splits a warp", condition, ways);
}

std::string evidence(const BranchSummary &branch, const Parting &parting) {
  if (parting.byData)
    return branch.kind == Kind::Loop
               ? "how many lanes idle is up to the data; none do if neighbouring lanes agree"
               : text("about {0} instructions hang on it; none are wasted if neighbouring lanes "
                      "agree",
                      rounded(parting.work));
  std::string lanes =
      text("{0} of {1} lanes are active, on average, through about {2} instructions",
           rounded(parting.activeLanes), rounded(parting.arrivingLanes), rounded(parting.work));
  if (parting.busyLanes == 0)
    return lanes;
  return text("{0} {1} the heaviest side: {2}", nameLanes(parting.busyLanes),
              laneCount(parting.busyLanes) == 1 ? "takes" : "take", lanes);
}

std::string advise(const BranchSummary &branch, const Parting &parting, const Target &target) {
  if (branch.kind == Kind::Loop)
    return "let a whole warp share each item's iterations, or order the items so that neighbours "
           "take about as long";
  if (parting.byData)
    return "sort or partition the items so that neighbouring threads take the same side";
  if (isLeader(parting))
    return "spread the loop over the lanes, and combine their results with shuffles";
  if (isInterleaved(parting))
    return "give the work to the lowest-numbered threads, as in 'if (t < half)', so that whole "
           "warps drop out";
  return text("choose the side by warp, as with 'threadIdx.x / {0}', and arrange the data to match",
              target.warpSize);
}

class DivergentBranch : public KernelRule {
public:
  void check(const KernelSummary &kernel, const Settings &settings,
             std::vector<Finding> &findings) const override {
    const double leastWork = settings.option(kRule, "min-work");
    // By branch: the finding that speaks for it. The rest of an else-if chain has the same cause.
    std::map<size_t, size_t> reported;
    for (const auto [index, branch] : llvm::enumerate(kernel.branches)) {
      if (!llvm::all_of(branch.partings, [&](const Parting &parting) {
            return isWasteful(branch, parting, leastWork);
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
      const Parting &parting = branch.partings.front();
      Finding finding{.rule = kRule.str(),
                      .where = branch.where(),
                      .length = branch.statement ? branch.statement->length : 0,
                      .message = describe(branch, parting),
                      .notes = {evidence(branch, parting)},
                      .severity = parting.wastedShare,
                      .waste =
                          parting.wastedShare / std::max(1 - parting.wastedShare, 1.0 / kMaxLanes)};
      if (!parting.branch.witness.empty())
        finding.picture = pictureOf(parting.branch.witness, *kernel.target);
      addContext(finding, kernel, branch.frames);
      finding.notes.push_back(advise(branch, parting, *kernel.target));
      reported[index] = findings.size();
      findings.push_back(std::move(finding));
    }
  }
};

const KernelRules::Add<DivergentBranch> kRegistration(kRule, "");

} // namespace
} // namespace lanelint
