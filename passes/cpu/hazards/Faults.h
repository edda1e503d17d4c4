// The facts of a tail or alignment fault, which its finding and its fix are made from.
#pragma once

#include "passes/source/SourceMap.h"

#include <optional>

namespace lanelint::intrinsics {

/// The memory that a faulty access goes to.
struct Allocation {
  /// Empty if it has no name in the source.
  std::string name;
  /// Its declaration or the call that allocates it; empty where neither is in sight.
  Location where;
  /// "malloc", "std::vector" and so on; empty for a variable or a parameter.
  std::string allocator;
  /// What is promised; 0 where that is up to the caller.
  std::uint64_t alignment = 0;
};

struct Access {
  /// Innermost first.
  llvm::SmallVector<Frame, 2> frames;
  std::uint64_t bytes = 0;
  bool writes = false;
};

/// The size for which a fault shows.
struct Witness {
  /// Empty for a constant.
  std::string name;
  std::uint64_t value = 0;
};

struct TailFault {
  enum class Kind : std::uint8_t { Overrun, Underrun, Wraps, Dropped, Skipped, Repeated, TooWide };
  Kind kind = Kind::Overrun;
  /// The loop, or for `TooWide` the access, and the calls that lead to it.
  llvm::SmallVector<Frame, 2> loop;
  /// The other vector loops over the same array.
  std::vector<Location> siblings;
  Witness bound;
  /// The position of the bound among the parameters, if it is one.
  std::optional<unsigned> parameter;
  /// How much of the bound one trip takes.
  std::uint64_t step = 0;
  Access access;
  Allocation array;
  /// "float", "byte" and so on. `first` and `count` are in these.
  std::string element;
  std::int64_t first = 0;
  std::int64_t count = 0;
  /// The array's length is that of its allocation, and not inferred from the bound.
  bool sizeIsKnown = false;
  /// Some code outside the loop takes part of the array.
  bool hasTail = false;
};

struct AlignmentFault {
  enum class Kind : std::uint8_t {
    /// It is misaligned wherever the array lies.
    Certain,
    /// The allocator or the declaration promises too little.
    Unpromised,
    /// It is misaligned if the caller's pointer is aligned.
    OffContract,
    /// The function tests an address, and the test lets a misaligned one through.
    Untested,
    /// An unaligned access that spans two cache lines every time.
    Straddles,
  };
  Kind kind = Kind::Certain;
  Access access;
  Allocation array;
  std::uint64_t required = 0;
  /// In bytes from the start of the array.
  std::int64_t offset = 0;
  /// The address modulo `required`.
  std::uint64_t residue = 0;
  /// Where the tested pointer starts, modulo `required`.
  std::uint64_t skew = 0;
  std::optional<Witness> size;
};

} // namespace lanelint::intrinsics
