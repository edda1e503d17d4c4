#include "passes/gpu/rules/MemoryRule.h"

#include "core/Text.h"
#include "passes/Thresholds.h"

namespace lanelint {
namespace {

/// Huawei measured threads to take 1.7 times as long with a conflict of so many ways.
constexpr double kCostlyConflict = 4;

/// Lanes that decode one block together read its other bytes too, from sectors that are in the
/// cache by then, and the block's layout is the point of the format.
bool decodesBlocks(const AccessSummary &access, const Target &target) {
  const std::uint64_t stride = std::abs(LanePattern(access.witness).stride);
  return access.space == Space::Global && access.op == AccessOp::Load && access.figures &&
         access.figures->ideal <=
             std::max(1.0, kPackedBytesPerLane * target.warpSize / target.sectorBytes) &&
         !strideRecord(access) && llvm::any_of(access.records, [&](const RecordUse &record) {
           return record.bytes > std::max<std::uint64_t>(stride, 4 * std::uint64_t{access.bytes}) &&
                  record.bytes <= kLargestPackedBlock;
         });
}

bool isCertain(const AccessSummary &access, const Target &target, double threshold) {
  if (const RecordUse *record = strideRecord(access);
      record && (record->inSystemHeader || access.byLibrary) &&
      record->bytes >= kOpaqueRecordBytes + (record->field.empty() ? 0 : 1))
    return false;
  // Bytes of a packed block, at a pitch that was only assumed.
  if (access.op == AccessOp::Load && access.bytes <= kPackedBytesPerLane &&
      !access.records.empty() && !strideRecord(access) && !access.assumptions.empty())
    return false;
  // A few lanes with wide accesses take several phases without any conflict.
  if (access.space == Space::Shared && !hasBankConflict(access.witness, target))
    return false;
  // The gaps are those of idle lanes, so no layout closes them.
  const WarpRequest &request = access.witness;
  const unsigned first = firstLane(request.active);
  const unsigned last = llvm::Log2_64(request.active);
  if (last - first >= laneCount(request.active) &&
      request.addresses[last] - request.addresses[first] ==
          std::uint64_t{last - first} * access.bytes)
    return false;
  const LanePattern pattern(access.witness);
  // Addresses without a pattern, as from a hash or reversed bits, are the algorithm's own.
  if (access.space == Space::Global && pattern.isScattered(access.bytes) && !access.swapHelps)
    return false;
  if (pattern.even && std::abs(pattern.stride) == access.bytes)
    threshold = std::max(threshold, kStraddleRatio);
  if (access.dataDecidesLanes)
    threshold *= kMarginUnderData;
  // The rest of a long line is mostly of use to the next warp.
  if (access.space == Space::Global && target.finestBytes < target.sectorBytes &&
      globalCost(access.witness, target.finestBytes).ratio() <
          std::max(threshold, std::abs(pattern.stride) <= access.bytes ? kStraddleRatio : 0))
    return false;
  return access.leastRatio >= threshold && !access.doubtful &&
         (!access.inLibrary || !libraryAdvice(access).empty()) && !decodesBlocks(access, target) &&
         access.meanLanes > kFewLanes;
}

double waste(const AccessSummary *access) {
  const Figures figures = access->figures.value_or(Figures());
  return (figures.actual - figures.ideal) * access->requests;
}

using Accesses = std::vector<const AccessSummary *>;

/// The cause, whether the waste is certain, and whether it reaches `min-ratio`.
using Group = std::tuple<std::string, bool, bool>;

/// The worst access of each group comes first.
std::map<Group, Accesses> groupByCause(const KernelSummary &kernel, RuleId rule,
                                       std::string (*cause)(const AccessSummary &)) {
  const double threshold = kernel.settings->option(rule, "min-ratio");
  const double least = kernel.settings->isSet(rule, "min-ratio") ? threshold : kLeastRatio;
  // A guessed block that does not fill a warp is more likely a wrong guess.
  const bool trusted = !kernel.blockIsGuessed || volume(kernel.block) >= kernel.target->warpSize;
  std::map<Group, Accesses> groups;
  for (const AccessSummary &access : kernel.accesses) {
    const std::string key = access.ratio() >= least && access.ratio() > 1 ? cause(access) : "";
    const bool isLarge = access.ratio() >= threshold;
    // No pitch that a copy allows does better than an odd number of units.
    const bool isBest =
        crossesCopiedRows(access, kernel) &&
        LanePattern(access.witness).stride / kernel.target->sharedUnitBytes % 2 == 1;
    if (!key.empty())
      groups[{key,
              trusted && !isBest && isCertain(access, *kernel.target, isLarge ? threshold : least),
              isLarge}]
          .push_back(&access);
  }
  for (Accesses &accesses : llvm::make_second_range(groups))
    llvm::stable_sort(accesses, [](const auto *a, const auto *b) { return waste(a) > waste(b); });
  return groups;
}

const Location &placeOf(const AccessSummary &access) {
  return access.helperFrames > 0 ? access.frames[access.helperFrames].where : access.where();
}

Finding describe(const KernelSummary &kernel, const Accesses &accesses, AccessWording wording,
                 bool certain) {
  const AccessSummary &worst = *accesses.front();
  Finding finding{.level = certain ? Level::Warning : Level::Note,
                  .where = placeOf(worst),
                  .length = worst.site && worst.helperFrames == 0 ? worst.site->length : 0,
                  .message = std::move(wording.message),
                  .evidence = {std::move(wording.evidence)},
                  .advice = {std::move(wording.advice)},
                  .assumptions = worst.assumptions,
                  .severity = worst.ratio(),
                  .facts = std::move(wording.facts),
                  .picture = pictureOf(worst.witness, *kernel.target),
                  .op = worst.op};
  if (!worst.unless.empty())
    finding.evidence.push_back(worst.unless);
  if (worst.dataDecidesLanes)
    finding.assumptions.emplace_back("every lane is taken to pass the test on its data");
  addContext(finding, kernel, llvm::ArrayRef(worst.frames).drop_front(worst.helperFrames));

  std::set<std::pair<std::string, unsigned>> lines{{finding.where.file, finding.where.line}};
  for (const AccessSummary *other : accesses)
    for (const Location &place : {placeOf(*other), other->where(), other->frames.front().where})
      if (lines.emplace(place.file, place.line).second)
        finding.related.push_back(place);
  llvm::sort(finding.related);
  return finding;
}

/// Swapping the axes changes every access, and not always to its ideal.
Remedy swapAxes(const Workload &swapped) {
  llvm::DenseMap<const llvm::Instruction *, const Workload::Access *> changed;
  for (const Workload::Access &access : swapped.accesses)
    changed[access.instruction] = &access;
  return [changed](Workload &workload) {
    for (Workload::Access &access : workload.accesses)
      if (const Workload::Access *other = changed.lookup(access.instruction);
          other && access.memory == Workload::Access::Memory::Global) {
        const unsigned array = access.array;
        access = *other;
        access.array = array;
      }
  };
}

Remedy makeIdeal(const Accesses &accesses) {
  llvm::DenseSet<const llvm::Instruction *> instructions;
  for (const AccessSummary *access : accesses)
    instructions.insert_range(access->instructions);
  // The remedy for lanes that each walk a stretch is to share it, which takes more threads.
  const bool shares = accesses.front()->space == Space::Global && accesses.front()->lanesWalk;
  return [instructions, shares](Workload &workload) {
    double trips = 1;
    for (Workload::Access &access : workload.accesses)
      if (instructions.contains(access.instruction)) {
        access.makeIdeal();
        trips = std::max(trips, workload.blocks[access.block].runs);
      }
    const double room = workload.filled().gridBlocks / workload.gridBlocks;
    if (shares)
      workload.spreadLoops(std::max(1.0, std::min({trips / workload.target->warpSize, room,
                                                   1.0 * workload.target->warpSize})));
  };
}

} // namespace

LanePattern::LanePattern(const WarpRequest &request) {
  llvm::SmallVector<std::uint64_t, kMaxLanes> addresses;
  forEachLane(request.active, [&](unsigned lane) { addresses.push_back(request.addresses[lane]); });
  if (addresses.size() > 1)
    stride = static_cast<std::int64_t>(addresses[1] - addresses[0]);
  for (run = 1; run < addresses.size(); ++run)
    if (addresses[run] - addresses[run - 1] != addresses[1] - addresses[0]) {
      even = false;
      jump = static_cast<std::int64_t>(addresses[run] - addresses[0]);
      break;
    }
}

llvm::StringRef libraryAdvice(const AccessSummary &access) {
  if (access.space == Space::Global && access.isInside("LoadDirectBlocked"))
    return "have the block load with BLOCK_LOAD_WARP_TRANSPOSE, or with BLOCK_LOAD_STRIPED if the "
           "order of a thread's items does not matter";
  if (access.space == Space::Global && access.isInside("StoreDirectBlocked"))
    return "have the block store with BLOCK_STORE_WARP_TRANSPOSE";
  return "";
}

const RecordUse *strideRecord(const AccessSummary &access) {
  const std::uint64_t stride = std::abs(LanePattern(access.witness).stride);
  const auto found = llvm::find_if(access.records, [&](const RecordUse &record) {
    return record.bytes == stride && record.bytes > access.bytes;
  });
  return found == access.records.end() ? nullptr : &*found;
}

bool crossesCopiedRows(const AccessSummary &access, const KernelSummary &kernel) {
  const LanePattern pattern(access.witness);
  const std::int64_t unit = kernel.target->sharedUnitBytes;
  return kernel.given->entry && access.space == Space::Shared && pattern.even &&
         pattern.stride > unit && pattern.stride % unit == 0 &&
         (!access.shared || access.shared->bytes == 0);
}

std::string action(const AccessSummary &access, const KernelSummary &kernel) {
  // A helper knows an array only by the name of a parameter.
  std::string array =
      access.helperFrames > 0 && !access.callersArray.empty() ? access.callersArray : access.array;
  if (access.shared && access.frames.size() > 1)
    array = access.shared->name;
  const char *verb = access.op == AccessOp::Store ? "writing" : "updating";
  const char *memory = access.space == Space::Shared ? kernel.words.sharedMemory : "global memory";
  return text("{0} {1}", access.op == AccessOp::Load ? "reading" : verb,
              array.empty() ? memory : quote(array));
}

KernelRule memoryRule(RuleId id, std::string (*cause)(const AccessSummary &),
                      AccessWording (*word)(const AccessSummary &, const KernelSummary &)) {
  return {id, [=](const KernelSummary &kernel, KernelFindings &findings) {
            for (const auto &[group, accesses] : groupByCause(kernel, id, cause)) {
              const auto &[key, isSure, isLarge] = group;
              const AccessSummary &worst = *accesses.front();
              Prospect prospect{worst.swapHelps ? swapAxes(*kernel.swappedWorkload)
                                                : makeIdeal(accesses),
                                isLarge};
              // The time model, with NVIDIA's rates, would call this harmless on an Ascend.
              if (kernel.given->entry && !kernel.launchIsDoubtful && worst.space == Space::Shared &&
                  isSure && worst.ratio() >= kCostlyConflict)
                prospect.remedy = nullptr;
              findings.add(describe(kernel, accesses, word(worst, kernel), isSure), prospect);
            }
          }};
}

} // namespace lanelint
