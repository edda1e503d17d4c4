// What one launch asks of the GPU, in the terms of the time model. A rule describes its remedy as a
// change to this, and the two estimates give the gain.
#pragma once

#include "core/Occupancy.h"
#include "passes/gpu/evaluator/Footprint.h"
#include "passes/gpu/evaluator/Operations.h"

namespace lanelint {

struct KernelSummary;

struct Workload {
  /// An instruction of the kernel's memory form. Indices are those of its own basic block.
  struct Operation {
    const llvm::Instruction *instruction = nullptr;
    OperationCost cost;
    llvm::SmallVector<unsigned, 2> inputs;
    /// The barrier, and the store that may overlap it, which it cannot be moved ahead of.
    unsigned barrier = kNone;
    unsigned store = kNone;
    /// Into `accesses`.
    unsigned access = kNone;
    /// It gives a value to the next iteration.
    bool isCarried = false;
  };

  /// Counts are for the mean warp.
  struct Block {
    std::vector<Operation> operations;
    double runs = 0;
    double lanes = 0;
    /// In the warp that finishes last.
    double longestRuns = 0;
    bool inLoop = false;
    /// How many iterations the compiler unrolls into one, and whether their loads can then overlap.
    double unrolled = 1;
    bool storesMayOverlap = false;
  };

  /// Amounts are for the mean warp, over all its requests.
  struct Access {
    enum class Memory : std::uint8_t { Global, Shared, Local };

    const llvm::Instruction *instruction = nullptr;
    unsigned block = 0;
    Memory memory = Memory::Global;
    AccessOp op = AccessOp::Load;
    /// Into `arrays`, for global memory.
    unsigned array = kNone;
    /// For local memory, the variable.
    const llvm::Value *object = nullptr;
    double requests = 0;
    /// What the lanes use, and the sectors that hold it.
    double usedBytes = 0;
    double sectorBytes = 0;
    double idealSectorBytes = 0;
    /// The lines that those sectors lie in.
    double lines = 0;
    /// Passes through the first cache or the banks.
    double wavefronts = 0;
    double idealWavefronts = 0;
    /// As in Footprint::Access, in bytes.
    double freshBytes = 0;
    double fetchedBytes = 0;
    ByDistance revisitedBytes{};
    /// Of an atomic: the updates of one request that go to one address, one after another.
    double queued = 1;

    /// As if the lanes used neighbouring elements.
    void makeIdeal();
  };

  struct Array {
    /// From its lowest address to its highest; infinite if that is not known.
    double bytes = 0;
    /// Every block reads all of it.
    bool isTable = false;
  };

  const Target *target = nullptr;
  std::vector<Block> blocks;
  std::vector<Access> accesses;
  std::vector<Array> arrays;
  double gridBlocks = 1;
  BlockNeeds needs;
  /// That many more share a processor than `needs` allows.
  unsigned extraResidentBlocks = 0;
  bool hasBarriers = false;
  /// False to leave out what it costs to start each block.
  bool chargesBlocks = true;

  [[nodiscard]] double warpsPerBlock() const;
  [[nodiscard]] double residentBlocks() const;

  /// Deals the same work out to `factor` times as many blocks. A warp's latency stays.
  void regroup(double factor);
  /// The same, by sharing out the iterations of the loops, which shortens each warp.
  void spreadLoops(double factor);
  /// Gives the instructions that `pick` accepts another cost.
  void recost(llvm::function_ref<std::optional<OperationCost>(const llvm::Instruction &)> pick);
  /// The same kernel on more data, in a grid that fills the GPU several times over.
  [[nodiscard]] Workload filled() const;
};

using Remedy = std::function<void(Workload &)>;

/// `trace` is of the kernel's memory form.
Workload workloadOf(const KernelSummary &kernel, const Trace &trace, const Footprint &footprint,
                    double gridBlocks);

} // namespace lanelint
