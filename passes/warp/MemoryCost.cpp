#include "passes/warp/MemoryCost.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

namespace lanelint {
namespace {

using Units = llvm::SmallVector<std::uint64_t, 128>;

/// The distinct sectors or words that some lanes touch. `unitBytes` is a power of two.
Units touchedUnits(const WarpRequest &request, LaneMask lanes, unsigned unitBytes) {
  const unsigned shift = llvm::Log2_32(unitBytes);
  Units units;
  forEachLane(lanes, [&](unsigned lane) {
    const std::uint64_t first = request.addresses[lane] >> shift;
    const std::uint64_t more =
        ((request.addresses[lane] & (unitBytes - 1)) + request.bytes - 1) >> shift;
    for (std::uint64_t unit = first; unit <= first + more; ++unit)
      if (units.empty() || units.back() != unit)
        units.push_back(unit);
  });
  if (!llvm::is_sorted(units))
    llvm::sort(units);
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

/// By phase.
llvm::SmallVector<unsigned, 8> wavefronts(const WarpRequest &request, const Target &target) {
  auto width = target.phases.lower_bound(request.bytes);
  if (width == target.phases.end())
    --width;
  const std::vector<LaneMask> &phases = width->second;
  const bool joined =
      phases.size() > 1 && request.op == AccessOp::Load && lanesPairUp(request, target);
  llvm::SmallVector<unsigned, 8> counts;
  for (size_t phase = 0; phase < phases.size(); phase += joined ? 2 : 1) {
    const LaneMask lanes = request.active & (phases[phase] | (joined ? phases[phase + 1] : 0));
    llvm::SmallVector<unsigned, 64> wordsInBank(target.banks);
    for (const std::uint64_t word : touchedUnits(request, lanes, target.bankBytes))
      ++wordsInBank[static_cast<unsigned>(word) % target.banks];
    counts.push_back(*llvm::max_element(wordsInBank));
  }
  return counts;
}

} // namespace

bool hasBankConflict(const WarpRequest &request, const Target &target) {
  return llvm::any_of(wavefronts(request, target), [](unsigned count) { return count > 1; });
}

Figures requestCost(const WarpRequest &request, const Target &target) {
  const bool global = request.space == Space::Global;
  const std::uint64_t actual =
      global ? touchedUnits(request, request.active, target.sectorBytes).size()
             : llvm::sum_of(wavefronts(request, target));
  const std::uint64_t needed =
      llvm::divideCeil(std::uint64_t{laneCount(request.active)} * request.bytes,
                       global ? target.sectorBytes : target.banks * target.bankBytes);
  return {static_cast<double>(actual), static_cast<double>(std::min(actual, needed))};
}

} // namespace lanelint
