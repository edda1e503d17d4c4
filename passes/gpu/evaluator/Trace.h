// What goes into one evaluation of a kernel, and what comes out.
#pragma once

#include "passes/gpu/evaluator/Launch.h"
#include "passes/gpu/evaluator/MemoryCost.h"

#include <limits>
#include <set>

namespace llvm {
class Value;
} // namespace llvm

namespace lanelint {

/// A launch with every choice made.
struct LaunchPoint {
  struct Argument {
    /// Empty where both outcomes of any test on it are to be followed.
    std::optional<long double> value;
    UnknownSet unknowns = 0;
    unsigned bytes = 0;
    /// A pointer that nothing in sight allocates.
    bool mayBeNull = false;
  };

  Shape block{1, 1, 1};
  Shape grid{1, 1, 1};
  std::map<ParameterId, Argument> arguments;
  /// Lets neighbouring lanes differ in y and not in x, to see if swapping the axes would help.
  bool lanesAlongY = false;
};

/// What was taken for granted to give figures to an address that depends on data.
enum class Gather : std::uint8_t {
  None,
  /// The data only picks an element in each lane's own row.
  WithinRows,
  /// The data picks a row, and another for each lane.
  Rows,
};

// Counts are weighted: a sampled iteration stands for those that were skipped.

struct AccessTrace {
  Space space = Space::Global;
  double requests = 0;
  double lanes = 0;
  /// Summed over the requests.
  Figures total;
  /// Why some request had no address; None if all had one.
  Doubt doubt = Doubt::None;
  Gather gather = Gather::None;
  UnknownSet unknowns = 0;
  /// The request that wasted most.
  WarpRequest witness;
  Figures witnessCost;
  /// The least distance by which one lane's address moved from one request to its next.
  std::uint64_t shortestStep = std::numeric_limits<std::uint64_t>::max();
  /// Every bit in which two addresses differed.
  std::uint64_t varyingBits = 0;
  /// Each lane's own data decides whether it takes part.
  bool dataDecidesLanes = false;
  /// Summed: what one side of a copy costs beyond `total`, for how the other side lies.
  double coupledCost = 0;
  /// The ends of all that it touched.
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  /// The requests in which all of several lanes had one address, known or not.
  double uniformRequests = 0;
};

struct Traffic {
  double runs = 0;
  double lanes = 0;

  void add(LaneMask active, double weight) {
    runs += weight;
    lanes += weight * laneCount(active);
  }
  [[nodiscard]] double meanLanes() const { return runs > 0 ? lanes / runs : 0; }
};

struct BlockTrace : Traffic {
  /// By successor, for the runs in which its condition was known.
  std::vector<Traffic> ways;
  /// The runs in which its branch parted the lanes for certain.
  double splits = 0;
  /// The runs in which each lane's own data decided its branch.
  double dataSplits = 0;
  /// The first certain split: the lanes that went each way.
  std::vector<LaneMask> witness;
  /// The same for the first run, split or not.
  std::vector<LaneMask> firstWays;
  /// The runs in which its condition was not known, and the assumed values that went into it.
  double guesses = 0;
  UnknownSet unknowns = 0;
  /// Some split left gaps between the lanes that went one way.
  bool scattered = false;
  /// One warp was split in different ways at different times.
  bool shifting = false;
};

struct LoopTrace {
  /// The fewest and most iterations of a lane, in the warp where they differed most.
  double fewest = 0;
  double most = 0;
};

/// Past this many steps of one warp, every loop is left after its first iteration.
inline constexpr std::uint64_t kWarpSteps = 3000000;

struct Trace {
  /// The warps that were run, each by its weight.
  double warps = 0;
  std::vector<AccessTrace> accesses;
  std::vector<BlockTrace> blocks;
  std::vector<LoopTrace> loops;
  /// An access went past the end of a shared array, so the block shape cannot be right.
  bool overranShared = false;
  /// The shared arrays in which an index left its dimension.
  std::set<const llvm::Value *> crossedRows;
  /// By shared array of several dimensions: how far into a row its accesses reached.
  std::map<const llvm::Value *, std::uint64_t> usedRowBytes;
  /// A product of assumed sizes overflowed.
  bool overflowed = false;
  /// A loop was entered after kWarpSteps.
  bool outOfSteps = false;
};

} // namespace lanelint
