// What the evaluator found out about one launch of a kernel. Every SIMT rule reads this.
#pragma once

#include "core/Occupancy.h"
#include "core/Settings.h"
#include "core/Vocabulary.h"
#include "passes/gpu/evaluator/Trace.h"
#include "passes/source/SourceMap.h"

#include <llvm/ADT/DenseSet.h>

namespace lanelint {

/// An array in shared memory.
struct SharedArray {
  std::string name;
  std::uint64_t address = 0;
  /// Of the last dimension; 0 unless there are at least two.
  std::uint64_t rowElements = 0;
  std::uint64_t elementBytes = 0;
  /// Its name in the IR.
  std::string symbol;
  /// Some index runs past the end of a row into the next.
  bool crossesRows = false;
  /// Of the whole array; 0 for dynamic shared memory.
  std::uint64_t bytes = 0;
  /// How far into a row any access was seen to reach.
  std::uint64_t usedRowBytes = 0;
};

/// All the instructions that one access in the source has become.
struct AccessSummary {
  /// Innermost first, and not empty.
  llvm::SmallVector<Frame, 2> frames;
  /// As SourceMap::helperFrames.
  unsigned helperFrames = 0;
  /// The functions of system headers that it lies in, innermost first.
  llvm::SmallVector<llvm::StringRef, 0> libraryCalls;
  const AccessSite *site = nullptr;
  /// The array by the name that the caller of those helpers has for it; may be empty.
  std::string callersArray;
  /// What it indexes, by the source's name.
  std::string array;
  std::optional<SharedArray> shared;
  /// The structs that its address steps through.
  std::vector<RecordUse> records;
  Space space = Space::Global;
  AccessOp op = AccessOp::Load;
  unsigned bytes = 0;
  double requests = 0;
  double meanLanes = 0;
  std::optional<Figures> figures;
  /// Why there are no figures.
  std::string reason;
  WarpRequest witness;
  /// The assumed values that the address depends on.
  std::vector<std::string> assumptions;
  bool dataDecidesLanes = false;
  /// A library both picks the element and makes the access.
  bool inLibrary = false;
  /// A library makes the access, whoever computes the index.
  bool byLibrary = false;
  /// Each lane goes on to the neighbouring element in its next request.
  bool lanesWalk = false;
  Gather gather = Gather::None;
  Transfer transfer = Transfer::Plain;
  /// As AccessTrace::coupledCost, for one request. The rules leave it out.
  double coupledCost = 0;
  llvm::SmallVector<const llvm::Instruction *, 2> instructions;

  // The rest is worked out only for an access that costs more than its ideal.

  /// The least ratio over the other sizes and block shapes that were tried.
  double leastRatio = 0;
  /// Under which assumption the waste vanishes, as a sentence; empty if under none.
  std::string unless;
  /// That assumption is as likely as the one that was made.
  bool doubtful = false;
  /// It and the kernel as a whole would cost less with the lanes running along y.
  bool swapHelps = false;

  [[nodiscard]] const Location &where() const { return site ? site->begin : frames.front().where; }
  [[nodiscard]] bool isInside(llvm::StringRef libraryFunction) const {
    return llvm::any_of(libraryCalls, [&](llvm::StringRef name) {
      return name.split('<').first == libraryFunction;
    });
  }
  [[nodiscard]] double ratio() const { return figures ? figures->ratio() : 1; }
};

/// How a branch or loop behaved in one scenario. Work is counted in instructions of a warp.
struct Divergence {
  /// By each lane's own data, in which case no lanes can be counted.
  bool byData = false;
  /// The work that hangs on it, each time that a warp comes to it.
  double work = 0;
  /// The part of that on all but the heaviest side.
  double lesserWork = 0;
  /// The lanes that are active in that work, on average, and that were before it.
  double activeLanes = 0;
  double arrivingLanes = 0;
  /// The idle part of that work, as a share of the whole kernel's.
  double wastedShare = 0;
  /// The lanes that took the heaviest side in the first split.
  LaneMask busyLanes = 0;
  BlockTrace branch;
  LoopTrace trips;

  [[nodiscard]] double efficiency() const {
    return arrivingLanes > 0 ? activeLanes / arrivingLanes : 1;
  }
};

/// A branch or a loop at which the lanes of a warp diverge.
struct BranchSummary {
  llvm::SmallVector<Frame, 2> frames;
  const Statement *statement = nullptr;
  Statement::Kind kind = Statement::Kind::If;
  /// It compares an index with a limit.
  bool checksBounds = false;
  bool containsLoop = false;
  /// A loop that halves a range, and so takes about as long for every lane.
  bool bisects = false;
  /// The summaries of the branches and loops that it lies in.
  std::vector<size_t> enclosing;
  /// In the usual scenario, then in each rival that reached it.
  std::vector<Divergence> divergences;
  /// The `positionOf` each instruction that depends on it.
  llvm::DenseSet<std::uint64_t> positions;

  [[nodiscard]] const Location &where() const {
    return statement ? statement->where : frames.front().where;
  }
};

/// An array of a thread's own that lies in local memory.
struct LocalArray {
  struct Use {
    const llvm::Instruction *instruction;
    /// Into Program::blocks of the memory form.
    unsigned block;
    AccessOp op;
    unsigned bytes;
    bool differsByLane = false;
    AccessSummary access;
  };

  const llvm::Value *object = nullptr;
  std::uint64_t bytes = 0;
  double elements = 0;
  /// Only the counters of loops index it.
  bool byCounters = false;
  /// Those that keep it out of registers, and those with a constant index.
  std::vector<Use> uses;
  std::vector<Use> fixedUses;
};

/// A copy between the host and what a kernel's parameter points to.
struct ArgumentCopy {
  const HostCopy *copy;
  ParameterId pointer;
  double bytes;
};

struct Hazards;
struct Program;
struct Workload;

/// A form of the kernel with its usual scenario, for the rules about how code is built.
struct KernelForm {
  const Program *program = nullptr;
  const Trace *trace = nullptr;
};

struct KernelSummary {
  std::string name;
  const Target *target = nullptr;
  Shape block{};
  /// Static only.
  std::uint64_t sharedBytes = 0;
  /// "with the 32x32 block launched at a.cu:14", or how the shape was arrived at.
  std::string blockPhrase;
  /// No launch, attribute or setting gives the block, and `assumptions` says so.
  bool blockIsGuessed = false;
  std::vector<std::string> assumptions;
  std::vector<AccessSummary> accesses;
  std::vector<BranchSummary> branches;
  /// Unset if no launch is in sight.
  Location launch;
  const Hazards *hazards = nullptr;
  /// The block as the host writes it, if that is a constant, even one that no GPU takes.
  std::optional<Shape> askedBlock;
  /// The same for each side of the grid.
  std::array<std::optional<double>, 3> askedGrid;
  /// As Launch::doubtful.
  bool launchIsDoubtful = false;
  /// The assumed sizes that decide trip counts.
  std::vector<std::string> assumedTrips;

  const KernelFacts *facts = nullptr;
  /// What the host says of the launch.
  const Launch *given = nullptr;
  const SourceMap *source = nullptr;
  const Settings *settings = nullptr;
  Vocabulary words;
  KernelForm control;
  KernelForm memory;
  /// The blocks of the grid, if the host fixes their number.
  std::optional<double> gridBlocks;
  std::optional<Assembly> assembly;
  Resources resources;
  Intensity intensity;
  /// As far as it is known.
  BlockNeeds needs;
  std::vector<LocalArray> localArrays;
  /// Those in the same loop of the host as the launch, or like it in none.
  std::vector<ArgumentCopy> copies;
  const Workload *workload = nullptr;
  /// With the lanes along y; null unless that helps some access.
  const Workload *swappedWorkload = nullptr;
};

} // namespace lanelint
