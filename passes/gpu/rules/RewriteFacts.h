// What the GPU rules leave in Finding::facts for the rewrites. The hazard rules leave their faults.
#pragma once

#include "passes/gpu/evaluator/Summary.h"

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
  /// WMMA reads the array, which rules swizzles out. This padding frees those reads, or is 0.
  std::optional<std::uint64_t> wmmaPadding;
};

/// A block size that would do better.
struct BlockFacts {
  unsigned threads = 0;
  unsigned better = 0;
};

struct LocalArrayFacts {
  std::string name;
  /// Only the counters of loops index it, and some loop's bound is not a constant.
  bool byCounters = false;
  /// With one copy for each thread, it would fit in shared memory.
  bool fitsShared = false;
  /// It holds only constants.
  bool isTable = false;
  /// It is a parameter that is passed by value, and never written.
  bool isParameter = false;
  /// There are several launches, and the block of one is not known.
  bool blockVaries = false;
};

/// The shared memory that a block's copies of an array may take.
inline constexpr std::uint64_t kSharedRoom = 32768;

struct ContentionFacts {
  unsigned warpSize = 0;
  /// In every request that was seen, all lanes had one address.
  bool alwaysUniform = false;
  /// The compiler combines each warp's updates already, so only a block's can be saved.
  bool byBlock = false;
};

/// Each thread should take so many elements.
struct WidthFacts {
  unsigned elements = 0;
  Overlaps overlaps;
};

struct CopyFacts {
  Overlaps overlaps;
};

/// The parameters to qualify, by their numbers.
struct RestrictFacts {
  std::vector<unsigned> readOnly;
};

} // namespace lanelint
