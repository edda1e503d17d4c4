#include "passes/gpu/rules/MemoryRule.h"

#include "core/Text.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint {
namespace {

/// So few lanes waste little even if each takes a sector or a wavefront of its own.
constexpr double kFewLanes = 2.5;
/// Neighbouring lanes that only start off a sector's edge are worth a word from about double.
constexpr double kStraddleRatio = 1.9;
/// Where data switches lanes off, the true figure is lower by an unknown amount.
constexpr double kMarginUnderData = 2;

/// A library's large struct, such as a generator's state, is not the user's to rearrange.
constexpr std::uint64_t kOpaqueRecordBytes = 32;

/// Of a packed block, as of quantized weights, and of the few bytes that each lane reads from one.
constexpr std::uint64_t kLargestBlock = 512;
constexpr double kFewBytes = 2;

/// Lanes that decode one block together read its other bytes too, from sectors that are in the
/// cache by then, and the block's layout is the point of the format.
bool decodesBlocks(const AccessSummary &access, const Target &target) {
  const std::uint64_t stride = std::abs(LanePattern(access.witness).stride);
  return access.space == Space::Global && access.op == AccessOp::Load && access.figures &&
         access.figures->ideal <= std::max(1.0, kFewBytes * target.warpSize / target.sectorBytes) &&
         !strideRecord(access) && llvm::any_of(access.records, [&](const RecordUse &record) {
           return record.bytes > std::max<std::uint64_t>(stride, 4 * std::uint64_t{access.bytes}) &&
                  record.bytes <= kLargestBlock;
         });
}

bool isCertain(const AccessSummary &access, const Target &target, double threshold) {
  if (const RecordUse *record = strideRecord(access);
      record && (record->inSystemHeader || access.byLibrary) &&
      record->bytes >= kOpaqueRecordBytes + (record->field.empty() ? 0 : 1))
    return false;
  // A few lanes with wide accesses take several phases without any conflict.
  if (access.space == Space::Shared && !hasBankConflict(access.witness, target))
    return false;
  const LanePattern pattern(access.witness);
  if (pattern.even && std::abs(pattern.stride) == access.bytes)
    threshold = std::max(threshold, kStraddleRatio);
  if (access.dataDecidesLanes)
    threshold *= kMarginUnderData;
  // The rest of a long line is mostly of use to the next warp.
  if (access.space == Space::Global && target.finestBytes < target.sectorBytes &&
      globalCost(access.witness, target.finestBytes).ratio() <
          std::max(threshold, std::abs(pattern.stride) <= access.bytes ? kStraddleRatio : 0))
    return false;
  return access.leastRatio >= threshold && !access.doubtful && !access.inLibrary &&
         !decodesBlocks(access, target) && access.meanLanes > kFewLanes;
}

double waste(const AccessSummary *access) {
  const Figures figures = access->figures.value_or(Figures());
  return (figures.actual - figures.ideal) * access->requests;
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

const RecordUse *strideRecord(const AccessSummary &access) {
  const std::uint64_t stride = std::abs(LanePattern(access.witness).stride);
  const auto found = llvm::find_if(access.records, [&](const RecordUse &record) {
    return record.bytes == stride && record.bytes > access.bytes;
  });
  return found == access.records.end() ? nullptr : &*found;
}

std::string action(const AccessSummary &access) {
  // A helper knows a shared array only by the name of a parameter.
  const std::string &array =
      access.shared && access.frames.size() > 1 ? access.shared->name : access.array;
  const char *verb = access.op == AccessOp::Store ? "writing" : "updating";
  return text("{0} {1}", access.op == AccessOp::Load ? "reading" : verb,
              array.empty() ? text("{0} memory", spaceName(access.space)) : quote(array));
}

void MemoryRule::check(const KernelSummary &kernel, const Settings &settings,
                       std::vector<Finding> &findings) const {
  const double threshold = settings.option(name_, "min-ratio");
  // A guessed block that does not fill a warp is more likely a wrong guess.
  const bool trusted =
      kernel.assumptions.empty() || volume(kernel.block) >= kernel.target->warpSize;
  std::map<std::pair<std::string, bool>, std::vector<const AccessSummary *>> groups;
  for (const AccessSummary &access : kernel.accesses)
    if (access.ratio() >= threshold && access.ratio() > 1)
      if (std::string key = cause(access); !key.empty())
        groups[{std::move(key), trusted && isCertain(access, *kernel.target, threshold)}].push_back(
            &access);

  for (auto &[key, accesses] : groups) {
    llvm::stable_sort(accesses, [](const auto *a, const auto *b) { return waste(a) > waste(b); });
    const AccessSummary &worst = *accesses.front();
    Wording wording = word(worst, kernel);
    Finding finding{.rule = name_.str(),
                    .level = key.second ? Level::Warning : Level::Note,
                    .where = worst.where(),
                    .length = worst.site ? worst.site->length : 0,
                    .message = std::move(wording.message),
                    .notes = {std::move(wording.evidence)},
                    .assumptions = worst.assumptions,
                    .severity = worst.ratio(),
                    .facts = std::move(wording.facts),
                    .waste = worst.ratio() - 1,
                    .picture = pictureOf(worst.witness, *kernel.target)};
    if (!worst.unless.empty())
      finding.notes.push_back(worst.unless);
    if (worst.dataDecidesLanes)
      finding.assumptions.emplace_back("every lane is taken to pass the test on its data");
    addContext(finding, kernel, worst.frames);
    finding.notes.push_back(std::move(wording.advice));

    std::set<std::pair<std::string, unsigned>> lines{{finding.where.file, finding.where.line}};
    for (const AccessSummary *other : accesses)
      for (const Location &place : {other->where(), other->frames.front().where})
        if (lines.emplace(place.file, place.line).second)
          finding.related.push_back(place);
    llvm::sort(finding.related);
    findings.push_back(std::move(finding));
  }
}

} // namespace lanelint
