#include "passes/gpu/evaluator/MemoryCost.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace lanelint {
namespace {

using Units = llvm::SmallVector<std::uint64_t, 128>;

/// Visits the sectors or words that some lanes touch. `unitBytes` is a power of two.
void forEachUnit(const WarpRequest &request, LaneMask lanes, unsigned unitBytes, auto visit) {
  const unsigned shift = llvm::Log2_32(unitBytes);
  forEachLane(lanes, [&](unsigned lane) {
    const std::uint64_t first = request.addresses[lane] >> shift;
    const std::uint64_t more =
        ((request.addresses[lane] & (unitBytes - 1)) + request.bytes - 1) >> shift;
    for (std::uint64_t unit = first; unit <= first + more; ++unit)
      visit(unit);
  });
}

/// Each of them once.
Units touchedUnits(const WarpRequest &request, LaneMask lanes, unsigned unitBytes) {
  Units units;
  forEachUnit(request, lanes, unitBytes, [&](std::uint64_t unit) {
    if (units.empty() || units.back() != unit)
      units.push_back(unit);
  });
  if (!llvm::is_sorted(units))
    std::ranges::sort(units);
  units.erase(llvm::unique(units), units.end());
  return units;
}

bool lanesPairUp(const WarpRequest &request, const Target &target) {
  return llvm::any_of(target.loadPairing, [&](unsigned distance) {
    bool paired = true;
    forEachLane(request.active, [&](unsigned lane) {
      const unsigned partner = lane ^ distance;
      paired &= !hasLane(request.active, partner) ||
                request.addresses[partner] == request.addresses[lane];
    });
    return paired;
  });
}

/// The groups of lanes that are served together.
llvm::SmallVector<LaneMask, 8> phasesOf(const WarpRequest &request, const Target &target) {
  const Target::Phases &widths = request.op == AccessOp::Load ? target.phases : target.storePhases;
  auto width = widths.lower_bound(request.bytes);
  if (width == widths.end())
    --width;
  const std::vector<LaneMask> &phases = width->second;
  const bool joined = phases.size() > 1 && request.op == AccessOp::Load &&
                      request.transfer == Transfer::Plain && lanesPairUp(request, target);
  llvm::SmallVector<LaneMask, 8> groups;
  for (size_t phase = 0; phase < phases.size(); phase += joined ? 2 : 1)
    groups.push_back(request.active & (phases[phase] | (joined ? phases[phase + 1] : 0)));
  return groups;
}

unsigned fullestBank(const WarpRequest &request, LaneMask lanes, const Target &target) {
  llvm::SmallVector<llvm::SmallVector<std::uint64_t, 2>, 64> wordsInBank(target.banks);
  size_t most = 0;
  forEachUnit(request, lanes, target.bankBytes, [&](std::uint64_t word) {
    auto &words = wordsInBank[static_cast<unsigned>(word) % target.banks];
    if (!llvm::is_contained(words, word))
      words.push_back(word);
    most = std::max(most, words.size());
  });
  return most;
}

/// By phase.
llvm::SmallVector<unsigned, 8> wavefronts(const WarpRequest &request, const Target &target) {
  llvm::SmallVector<unsigned, 8> counts;
  for (const LaneMask lanes : phasesOf(request, target))
    counts.push_back(fullestBank(request, lanes, target));
  return counts;
}

/// Past the cache, a wavefront moves sectors of one line to one line, all by the same rotation or
/// the same XOR, and with their halves all swapped or none.
unsigned bypassingWavefronts(const WarpRequest &request, const LaneBits &sources,
                             const Target &target) {
  const unsigned sectors = target.lineBytes / target.sectorBytes;
  std::map<std::array<std::uint64_t, 3>, std::pair<unsigned, unsigned>> moves;
  forEachLane(request.active, [&](unsigned lane) {
    const std::uint64_t from = sources[lane];
    const std::uint64_t to = request.addresses[lane];
    auto &[rotations, flips] =
        moves[{from / target.lineBytes, to / target.lineBytes, (from ^ to) % target.sectorBytes}];
    rotations |= 1U << ((to / target.sectorBytes - from / target.sectorBytes) % sectors);
    flips |= 1U << ((to ^ from) / target.sectorBytes % sectors);
  });
  unsigned count = 0;
  for (const auto &[rotations, flips] : llvm::make_second_range(moves))
    count += std::min(llvm::popcount(rotations), llvm::popcount(flips));
  return count;
}

Figures againstBytes(std::uint64_t actual, const WarpRequest &request, unsigned unitBytes) {
  const std::uint64_t needed =
      llvm::divideCeil(std::uint64_t{laneCount(request.active)} * request.bytes, unitBytes);
  return {static_cast<double>(actual), static_cast<double>(std::min(actual, needed))};
}

} // namespace

unsigned copyCost(const WarpRequest &request, const LaneBits &others, const Target &target) {
  const bool bypasses = request.transfer == Transfer::BypassingCopy;
  if (request.space == Space::Global) {
    // Past the cache, a sector is fetched once for each sector that it lands in.
    std::set<std::pair<std::uint64_t, std::uint64_t>> fetches;
    forEachLane(request.active, [&](unsigned lane) {
      fetches.emplace(request.addresses[lane] / target.sectorBytes,
                      bypasses ? others[lane] / target.sectorBytes : 0);
    });
    return fetches.size();
  }
  if (bypasses)
    return bypassingWavefronts(request, others, target);
  // Through the cache, a wavefront is fed by one line.
  unsigned count = 0;
  for (const LaneMask phase : phasesOf(request, target)) {
    std::map<std::uint64_t, LaneMask> lines;
    forEachLane(phase, [&](unsigned lane) {
      lines[others[lane] / target.lineBytes] |= LaneMask{1} << lane;
    });
    for (const LaneMask lanes : llvm::make_second_range(lines))
      count += fullestBank(request, lanes, target);
  }
  return count;
}

Picture pictureOf(const WarpRequest &request, const Target &target) {
  const bool shared = request.space == Space::Shared;
  const Figures cost = requestCost(request, target);
  Picture picture{.kind = shared ? Picture::Kind::Banks : Picture::Kind::Sectors,
                  .lanes = std::vector(target.warpSize, Picture::kIdle),
                  .bytes = request.bytes,
                  .unitBytes = shared ? target.bankBytes : target.sectorBytes,
                  .banks = shared ? target.banks : 0,
                  .actual = static_cast<unsigned>(cost.actual),
                  .ideal = static_cast<unsigned>(cost.ideal)};
  std::uint64_t base = std::numeric_limits<std::uint64_t>::max();
  forEachLane(request.active,
              [&](unsigned lane) { base = std::min(base, request.addresses[lane]); });
  base = llvm::alignDown(base, std::uint64_t{picture.unitBytes} * std::max(picture.banks, 1U));
  // Lanes in different allocations are further apart than a number in JSON may be.
  constexpr std::uint64_t kReach = std::uint64_t{1} << 52;
  forEachLane(request.active, [&](unsigned lane) {
    const std::uint64_t offset = request.addresses[lane] - base;
    picture.lanes[lane] =
        static_cast<std::int64_t>(offset % kReach + offset / kReach * (kReach >> 12));
  });
  if (shared) {
    picture.phases.assign(target.warpSize, Picture::kIdle);
    for (const auto [phase, lanes] : llvm::enumerate(phasesOf(request, target)))
      forEachLane(lanes,
                  [&](unsigned lane) { picture.phases[lane] = static_cast<std::int64_t>(phase); });
  }
  return picture;
}

Picture pictureOf(llvm::ArrayRef<LaneMask> ways, const Target &target) {
  Picture picture{.kind = Picture::Kind::Branch,
                  .lanes = std::vector(target.warpSize, Picture::kIdle),
                  .ideal = 1};
  for (const auto [side, lanes] : llvm::enumerate(ways)) {
    forEachLane(lanes,
                [&](unsigned lane) { picture.lanes[lane] = static_cast<std::int64_t>(side); });
    picture.actual += lanes != 0 ? 1 : 0;
  }
  return picture;
}

bool hasBankConflict(const WarpRequest &request, const Target &target) {
  return llvm::any_of(wavefronts(request, target), [](unsigned count) { return count > 1; });
}

Figures globalCost(const WarpRequest &request, unsigned unitBytes) {
  return againstBytes(touchedUnits(request, request.active, unitBytes).size(), request, unitBytes);
}

Figures requestCost(const WarpRequest &request, const Target &target) {
  if (request.space == Space::Global)
    return globalCost(request, target.sectorBytes);
  const auto counts = wavefronts(request, target);
  Figures cost = againstBytes(llvm::sum_of(counts), request, target.banks * target.bankBytes);
  if (target.idealByPhases)
    cost.ideal = static_cast<double>(counts.size() - llvm::count(counts, 0));
  return cost;
}

} // namespace lanelint
