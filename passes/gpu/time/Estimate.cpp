#include "passes/gpu/time/Estimate.h"

#include <llvm/IR/Instructions.h>
#include <llvm/Support/SaveAndRestore.h>

namespace lanelint {

using namespace llvm;
using Memory = Workload::Access::Memory;
using enum Resource;

namespace {

/// Even in a block that is alone on its processor, some warps work while others wait.
constexpr double kLeastCustomers = 2;

/// The bytes that pass the first cache, and the second, for the whole grid.
struct ArrayTraffic {
  struct Way {
    double used = 0;
    double requested = 0;
    double lines = 0;
    double fresh = 0;
    double fetched = 0;
    double pastL1 = 0;
    double pastL2 = 0;
  };
  Way reads;
  Way writes;
  /// Of what L2 is asked for, the share that comes from DRAM, and the share that L1 passes on.
  double fromDram = 0;
  double kept = 1;
};

class Estimator {
public:
  explicit Estimator(const Workload &workload)
      : load_(workload), target_(*workload.target), rates_(target_.rates),
        warps_(workload.gridBlocks * workload.warpsPerBlock()),
        ownBlocks_(std::ceil(workload.gridBlocks / rates_.processors)),
        resident_(std::min(ownBlocks_, workload.residentBlocks())),
        residentWarps_(resident_ * workload.warpsPerBlock()),
        ownWarps_(ownBlocks_ * workload.warpsPerBlock()), arrays_(workload.arrays.size()) {}

  Estimate run() {
    addInstructions();
    addAccesses();
    addTraffic();
    addLatency();
    cycles_[Dispatch] = load_.chargesBlocks ? load_.gridBlocks * rates_.dispatchCycles : 0;
    // Outside a loop, those of the last wave come all at once, when the other work is done.
    const double lastAtomics = atomicsInLoop_ ? 0 : cycles_[Atomics] * resident_ / ownBlocks_;
    cycles_.time =
        std::max(queueingTime(cycles_[Atomics] - lastAtomics) + lastAtomics, cycles_[Dispatch]);
    const double perMicrosecond = rates_.gigahertz * 1e3;
    for (double &demand : cycles_.demands)
      demand /= perMicrosecond;
    cycles_[LaunchOverhead] = rates_.launchMicroseconds;
    cycles_.time = cycles_.time / perMicrosecond + rates_.launchMicroseconds;
    return cycles_;
  }

private:
  void addInstructions() {
    const double lanes = ownWarps_ * target_.warpSize;
    for (const Workload::Block &block : load_.blocks)
      for (const Workload::Operation &operation : block.operations) {
        cycles_[Issue] += lanes * block.runs * operation.cost.slots / rates_.floatLanes;
        cycles_[IntegerPipe] += lanes * block.runs * operation.cost.integers / rates_.integerLanes;
        cycles_[DoublePipe] += lanes * block.runs * operation.cost.doubles / rates_.doubleLanes;
        cycles_[SpecialPipe] += lanes * block.runs * operation.cost.specials / rates_.specialLanes;
        cycles_[SharedMemory] += ownWarps_ * block.runs * operation.cost.shuffles;
      }
  }

  /// What a warp comes back to after the warps that share a cache of this size have filled it.
  [[nodiscard]] static double evicted(const Workload::Access &access, double sectorsEach) {
    double bytes = 0;
    for (const auto [logarithm, revisited] : enumerate(access.revisitedBytes))
      bytes += revisited *
               std::clamp(static_cast<double>(logarithm) + 1 - std::log2(sectorsEach), 0.0, 1.0);
    return bytes;
  }

  [[nodiscard]] double pastL1(const Workload::Access &access) const {
    const double room =
        std::max(rates_.l1Bytes - resident_ * static_cast<double>(load_.needs.sharedBytes),
                 rates_.l1Bytes / 8);
    return evicted(access, room / target_.sectorBytes / residentWarps_);
  }

  void addAccesses() {
    const double sharers = std::min(warps_, residentWarps_ * rates_.processors);
    std::vector<double> queues(arrays_.size());
    for (const Workload::Access &access : load_.accesses) {
      const bool isAtomic = access.op == AccessOp::Atomic;
      cycles_[access.memory == Memory::Shared ? SharedMemory : L1] += ownWarps_ * access.wavefronts;
      if (access.memory == Memory::Shared && isAtomic)
        cycles_[Atomics] +=
            ownWarps_ * access.requests * access.queued * sharedAtomicCycles(access);
      if (access.memory == Memory::Local && access.op != AccessOp::Load)
        addWrites(access);
      if (access.memory != Memory::Global)
        continue;
      if (isAtomic)
        queues[access.array] += warps_ * access.queued * access.sectorBytes;
      else if (access.op == AccessOp::Store)
        addWrites(access);
      atomicsInLoop_ |= isAtomic && access.requests > 1;
      ArrayTraffic::Way &way =
          access.op == AccessOp::Load ? arrays_[access.array].reads : arrays_[access.array].writes;
      way.used += warps_ * access.usedBytes;
      way.requested += warps_ * access.sectorBytes;
      way.lines += warps_ * access.lines;
      way.fresh += warps_ * access.freshBytes;
      way.fetched += warps_ * access.fetchedBytes;
      way.pastL1 += warps_ * pastL1(access);
      way.pastL2 += warps_ * evicted(access, rates_.l2Bytes / target_.sectorBytes / sharers);
    }
    // The updates of one line queue, and only the lines that the resident warps reach share them.
    for (const auto [bytes, array, traffic] : zip(queues, load_.arrays, arrays_)) {
      const double reached = array.isTable
                                 ? array.bytes
                                 : std::min(array.bytes, traffic.writes.fresh) * sharers / warps_;
      const double sectors = bytes / target_.sectorBytes;
      cycles_[Atomics] = std::max(cycles_[Atomics], sectors * rates_.atomicCycles /
                                                        std::max(1.0, reached / target_.lineBytes));
      cycles_[L2] += sectors / (rates_.atomicSectors * rates_.processors);
    }
  }

  [[nodiscard]] double sharedAtomicCycles(const Workload::Access &access) const {
    return access.instruction->getType()->isFloatingPointTy() ? rates_.sharedFloatAtomicCycles : 1;
  }

  /// Stores pass through the first cache.
  void addWrites(const Workload::Access &access) {
    double cycles = access.sectorBytes / rates_.l2WriteBytes;
    if (access.usedBytes < 0.9 * access.sectorBytes) {
      cycles += access.lines * rates_.l2LineCycles;
      const double unmerged =
          std::clamp(access.lines / access.requests / rates_.mergedLines - 1, 0.0, 1.0);
      if (access.memory == Memory::Global)
        cycles *= std::lerp(access.freshBytes / access.sectorBytes, 1, unmerged);
    }
    cycles_[L2] += ownWarps_ * cycles;
  }

  void addTraffic() {
    double footprint = 0;
    for (const auto [array, traffic] : zip(load_.arrays, arrays_))
      footprint +=
          std::min(array.bytes, std::max(std::min(traffic.reads.fresh, traffic.reads.requested),
                                         std::min(traffic.writes.fresh, traffic.writes.requested)));
    for (const auto [array, traffic] : zip(load_.arrays, arrays_)) {
      const auto &[reads, writes] = std::tie(traffic.reads, traffic.writes);
      double fromL2 = std::min(reads.fresh + reads.pastL1, reads.requested);
      if (array.bytes < rates_.l1Bytes / 4)
        fromL2 = std::min(fromL2, array.bytes * rates_.processors);
      traffic.kept = fromL2 / std::max(reads.fresh + reads.pastL1, 1.0);
      const double lines = reads.lines * fromL2 / std::max(reads.requested, 1.0);
      cycles_[L2] +=
          std::max(fromL2 / rates_.l2ReadBytes, lines * rates_.l2LineCycles) / rates_.processors;
      if (footprint <= rates_.l2Bytes)
        continue;
      const auto moved = [&](const ArrayTraffic::Way &way) {
        const double share = std::min(1.0, way.requested / std::max(way.fresh + way.pastL2, 1.0));
        return std::min(way.fetched * share, array.bytes) + way.pastL2 * share;
      };
      // A sector that is only partly written has to be read first.
      const double read =
          std::max(moved(reads), writes.used < 0.9 * moved(writes) ? moved(writes) : 0);
      traffic.fromDram = std::min(1.0, moved(reads) / std::max(fromL2, 1.0));
      cycles_[Dram] += (read + moved(writes)) / rates_.dramBytes;
    }
  }

  /// `together` requests of one instruction are in flight at once, and the slowest counts.
  [[nodiscard]] double latencyOf(const Workload::Access &access, double together) const {
    const double replays = 2 * access.wavefronts / std::max(access.requests, 1e-9);
    if (access.op == AccessOp::Store ||
        (access.op == AccessOp::Atomic && access.instruction->use_empty() &&
         access.memory == Memory::Global))
      return replays;
    if (access.memory != Memory::Global)
      return rates_.sharedLatency * (access.op == AccessOp::Atomic ? access.queued : 1) + replays;
    if (access.op == AccessOp::Atomic)
      return rates_.l2Latency;
    const ArrayTraffic &traffic = arrays_[access.array];
    const double misses = together * traffic.kept * (access.freshBytes + pastL1(access)) /
                          std::max(access.idealSectorBytes, 1e-9);
    return rates_.l1Latency + replays +
           std::min(1.0, misses) * (rates_.l2Latency - rates_.l1Latency) +
           std::min(1.0, misses * traffic.fromDram) * (dramLatency_ - rates_.l2Latency);
  }

  /// Of one run of a basic block by one warp.
  [[nodiscard]] double latencyOf(const Workload::Block &block) const {
    const double together = block.storesMayOverlap ? 1 : block.unrolled;
    std::vector<double> done(block.operations.size());
    // The same from the loop's phis alone; negative where they do not lead.
    std::vector<double> carried(block.operations.size(), -1);
    double slots = 0;
    double longest = 0;
    double recurrence = 0;
    for (const auto [index, operation] : enumerate(block.operations)) {
      const double own = operation.access == kNone
                             ? operation.cost.latency
                             : latencyOf(load_.accesses[operation.access], together);
      for (const unsigned input :
           concat<const unsigned>(operation.inputs, std::array{operation.barrier, operation.store}))
        if (input != kNone)
          done[index] = std::max(done[index], done[input]);
      done[index] += own;
      for (const unsigned input : operation.inputs)
        if (carried[input] >= 0 && operation.access == kNone)
          carried[index] = std::max(carried[index], carried[input] + own);
      if (isa<PHINode>(operation.instruction))
        carried[index] = 0;
      slots += operation.cost.slots;
      longest = std::max(longest, done[index]);
      recurrence = std::max(recurrence, operation.isCarried ? carried[index] : 0);
    }
    return std::max({slots, recurrence, longest / together});
  }

  [[nodiscard]] double totalLatency() const {
    double lifetime = load_.chargesBlocks ? rates_.blockLatency : 0;
    for (const Workload::Block &block : load_.blocks)
      lifetime += block.longestRuns * latencyOf(block);
    return lifetime * ownBlocks_ / resident_;
  }

  void addLatency() {
    cycles_[Latency] = totalLatency();
    const SaveAndRestore shorter(dramLatency_, dramLatency_ - rates_.dramService);
    inDramBanks_ = cycles_[Latency] - totalLatency();
  }

  [[nodiscard]] double queueingTime(double atomics) const {
    struct Station {
      double demand;
      /// The part of the latency that is spent in it, which makes other customers wait.
      double service = 0;
      double queue = 0;
    };
    std::array stations{Station{std::max({cycles_[Issue], cycles_[IntegerPipe], cycles_[DoublePipe],
                                          cycles_[SpecialPipe]})},
                        Station{cycles_[L1] + cycles_[SharedMemory]},
                        Station{std::max(cycles_[L2], cycles_[Dram]), inDramBanks_},
                        Station{atomics}};
    // The warps of a block start together, and only a loop over memory lets them drift apart.
    const bool inStep =
        load_.hasBarriers || none_of(load_.accesses, [&](const Workload::Access &access) {
          return access.memory == Memory::Global && load_.blocks[access.block].inLoop;
        });
    const auto customers = static_cast<unsigned>(
        inStep ? std::clamp(kLeastCustomers, resident_, residentWarps_) : residentWarps_);
    double time = 0;
    for (unsigned present = 1; present <= customers; ++present) {
      time = cycles_[Latency] - inDramBanks_;
      for (auto &[demand, service, queue] : stations) {
        queue = std::max(service, demand / customers) + demand / customers * queue;
        time += queue;
      }
      for (Station &station : stations)
        station.queue *= present / time;
    }
    return time;
  }

  const Workload &load_;
  const Target &target_;
  const Rates &rates_;
  double warps_;
  /// On the processor that gets the most: its blocks, those of them at one time, and their warps.
  double ownBlocks_;
  double resident_;
  double residentWarps_;
  double ownWarps_;
  std::vector<ArrayTraffic> arrays_;
  double dramLatency_ = rates_.dramLatency;
  double inDramBanks_ = 0;
  bool atomicsInLoop_ = false;
  Estimate cycles_;
};

} // namespace

Resource Estimate::bound() const {
  // The first cache and shared memory are one unit.
  Estimate joined = *this;
  joined[joined[L1] > joined[SharedMemory] ? L1 : SharedMemory] = joined[L1] + joined[SharedMemory];
  return static_cast<Resource>(max_element(joined.demands) - joined.demands.begin());
}

Estimate estimate(const Workload &workload) { return Estimator(workload).run(); }

} // namespace lanelint
