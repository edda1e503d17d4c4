#include "passes/gpu/evaluator/PrivateMemory.h"

namespace lanelint {
namespace {

/// Calls `visit(address, lanes)` once for each address that the active lanes hold.
template <typename Visit> void forEachAddress(const LaneBits &bits, LaneMask active, Visit visit) {
  while (active != 0) {
    const std::uint64_t address = bits[firstLane(active)];
    LaneMask same = 0;
    forEachLane(active, [&](unsigned lane) {
      same |= static_cast<LaneMask>(bits[lane] == address) << lane;
    });
    visit(address, same);
    active &= ~same;
  }
}

} // namespace

void PrivateMemory::store(const LaneValue &address, unsigned bytes, const LaneValue &value,
                          LaneMask active) {
  if (!address.exact()) {
    scrambled_ = std::max({scrambled_, address.doubt, value.doubt});
    return;
  }
  forEachAddress(address.bits, active, [&](std::uint64_t place, LaneMask lanes) {
    // Cells that the store covers no longer hold their value.
    for (auto inner = cells_.upper_bound(place);
         inner != cells_.end() && inner->first < place + bytes;)
      inner = cells_.erase(inner);
    Cell &cell = cells_[place];
    if (cell.bytes != bytes || (cell.written & ~lanes) == 0)
      cell = {.bytes = bytes};
    cell.written |= lanes;
    cell.value.inherit(value);
    forEachLane(lanes, [&](unsigned lane) { cell.value.bits[lane] = value.bits[lane]; });
  });
}

bool PrivateMemory::load(const LaneValue &address, unsigned bytes, LaneMask active,
                         LaneValue &result) const {
  result.reset();
  bool found = false;
  bool whole = address.exact() && scrambled_ == Doubt::None;
  forEachAddress(address.bits, active, [&](std::uint64_t place, LaneMask lanes) {
    const auto after = cells_.upper_bound(place);
    const auto cell = after == cells_.begin() ? cells_.end() : std::prev(after);
    if (cell == cells_.end() || cell->first + cell->second.bytes <= place) {
      whole = false;
      forEachLane(lanes, [&](unsigned lane) { result.bits[lane] = token(place, lane); });
      return;
    }
    found = true;
    // Part of a stored value, read through a cast, is some function of that value.
    const bool fits = cell->first == place && cell->second.bytes == bytes;
    whole &= fits && (lanes & ~cell->second.written) == 0;
    result.inherit(cell->second.value);
    forEachLane(lanes, [&](unsigned lane) {
      const std::uint64_t stored = cell->second.value.bits[lane];
      result.bits[lane] = fits ? stored : token(stored, place);
    });
  });
  if (!whole)
    result.degrade(Knowledge::Opaque, std::max({Doubt::Condition, address.doubt, scrambled_}));
  return found;
}

} // namespace lanelint
