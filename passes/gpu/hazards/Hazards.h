// The faults that a kernel shows at the edges of its launch, each with a witness.
#pragma once

#include "passes/gpu/evaluator/Summary.h"

namespace lanelint {

struct Witness {
  /// "n = 257", for the sizes that matter; empty if all are constants.
  std::string sizes;
  Shape block{};
  Shape thread{};
  /// It rests on something that the code does not state.
  std::vector<std::string> assumptions;
};

/// Surplus threads reach past the end of an array.
struct Overrun {
  AccessSummary access;
  Witness witness;
  std::uint64_t arrayBytes = 0;
  std::uint64_t excessBytes = 0;
  /// The size that the threads outnumber, and on which axis; empty if it is a constant.
  std::string size;
  unsigned axis = 0;
  /// Some test of the index on that axis is there, but lets too much through.
  bool tested = false;
  /// Where the grid fits exactly, the axis has as many threads as the size counts.
  bool hasThreadForEach = false;
  /// The kernel's parameter that is given that number.
  std::optional<unsigned> sizeParameter;
};

/// The grid ends before the data does.
struct DroppedTail {
  /// One of the accesses that are never made.
  AccessSummary access;
  Witness witness;
  unsigned axis = 0;
  unsigned blocks = 0;
  /// The kernel has a guard that would suit a grid that is rounded up.
  bool guarded = false;
};

struct Misalignment {
  AccessSummary access;
  Witness witness;
  std::uint64_t remainder = 0;
  /// The size whose being odd causes it; empty if it happens at any.
  std::string size;
  /// The launch adds this many bytes to the pointer.
  std::int64_t launchOffset = 0;
  /// A shared array that is not declared with the alignment, and lies where it lacks it.
  std::string looseArray;
  /// Nothing shows that such a size is ever meant to be passed.
  bool hypothetical = false;
};

/// A barrier, shuffle or vote that some of the threads it waits for do not reach.
struct SyncFault {
  enum class Kind : std::uint8_t {
    /// The witness thread does not come.
    Absent,
    /// The witness thread comes, but its mask leaves it out.
    Unnamed,
    /// A shuffle reads from a lane that the block does not have.
    NoSuchLane,
    /// Each thread's own data decides whether it comes.
    ByData,
  };
  /// What the absent thread does in its place, from the mildest.
  enum class Instead : std::uint8_t { Ends, Works, Waits };

  Kind kind = Kind::Absent;
  Instead instead = Instead::Ends;
  llvm::SmallVector<Frame, 2> frames;
  /// As the source calls it; empty if that is not known.
  std::string name;
  bool isBarrier = false;
  Witness witness;
  /// A thread that does come.
  Shape other{};
  LaneMask mask = 0;
  LaneMask active = 0;
  /// The threads of the block that come less often than the others.
  unsigned absent = 0;
  /// The branch or loop that parts them, and whether the call is written inside it.
  Location divergence;
  const Statement *statement = nullptr;
  bool nested = false;
  /// The others go on to read what the absent thread should have provided.
  bool readsAbsent = false;
  /// After a barrier, where they do so.
  Location unwrittenRead;
  /// Every thread meets the same number of barriers, in a way that the hardware accepts.
  bool balanced = false;
};

/// Two threads touch one element of shared memory in no order, or one reads what nobody wrote.
struct SharedFault {
  /// In a race, it writes.
  AccessSummary access;
  /// Empty unless it is a race.
  std::optional<AccessSummary> other;
  Witness witness;
  Shape otherThread{};
  std::string array;
  std::int64_t element = 0;
  bool inOneWarp = false;
  /// The barrier after which it happens, or null.
  const llvm::Instruction *barrier = nullptr;
};

/// An access outside a shared or a local array.
struct OutOfBounds {
  AccessSummary access;
  Witness witness;
  std::string array;
  std::int64_t element = 0;
  std::int64_t arrayBytes = 0;
  std::int64_t elementBytes = 1;
  /// The launch gives the size.
  bool isDynamic = false;
};

/// A 32-bit value from which an address is made wraps.
struct IndexOverflow {
  llvm::SmallVector<Frame, 2> frames;
  Witness witness;
  std::int64_t trueValue = 0;
  bool isSigned = false;
};

struct Hazards {
  std::vector<SharedFault> sharedFaults;
  std::vector<OutOfBounds> outOfBounds;
  std::optional<IndexOverflow> overflow;
  std::vector<Overrun> overruns;
  std::vector<DroppedTail> droppedTails;
  std::vector<Misalignment> misalignments;
  std::vector<SyncFault> syncFaults;
  /// Some block was not run to its end, so there may be more.
  bool outOfSteps = false;
};

} // namespace lanelint
