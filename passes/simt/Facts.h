// What the GPU rules leave in Finding::facts for the rewrites. The hazard rules leave their faults.
#pragma once

#include "passes/warp/Summary.h"

namespace lanelint {

/// The column becomes `column ^ (row / rowsPerStep % steps * unit)`.
struct Swizzle {
  /// The length that the rows must have. In an array of one dimension, a row is just that many.
  std::uint64_t rowElements = 0;
  std::uint64_t rowsPerStep = 1;
  std::uint64_t steps = 0;
  std::uint64_t unit = 1;
};

/// The layouts in which the worst request of every access to an array is free of conflicts.
struct BankConflictFacts {
  SharedArray array;
  /// The elements to add to each row, least first.
  std::vector<std::uint64_t> paddings;
  /// The least of them would let fewer blocks share a processor.
  bool paddingCostsOccupancy = false;
  std::vector<Swizzle> swizzles;
};

} // namespace lanelint
