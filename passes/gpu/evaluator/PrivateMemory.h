// The contents of local arrays that could not be turned into registers.
#pragma once

#include "passes/gpu/evaluator/Lanes.h"

#include <map>

namespace lanelint {

class PrivateMemory {
public:
  void clear() {
    cells_.clear();
    scrambled_ = Doubt::None;
  }

  /// From now on any cell may hold anything.
  void forget() { scrambled_ = std::max(scrambled_, Doubt::Condition); }

  void store(const LaneValue &address, unsigned bytes, const LaneValue &value, LaneMask active);

  /// Returns false if no active lane has stored there.
  bool load(const LaneValue &address, unsigned bytes, LaneMask active, LaneValue &result) const;

private:
  struct Cell {
    unsigned bytes = 0;
    LaneMask written = 0;
    LaneValue value;
  };
  std::map<std::uint64_t, Cell> cells_;
  /// Set once a store went to an unknown place: from then on any cell may hold anything.
  Doubt scrambled_ = Doubt::None;
};

} // namespace lanelint
