#include "passes/gpu/time/Workload.h"

#include "passes/gpu/evaluator/Summary.h"
#include "passes/gpu/time/Schedule.h"

namespace lanelint {

using namespace llvm;
using Memory = Workload::Access::Memory;

namespace {

/// A grid of so many waves hides its start and its end.
constexpr double kFullWaves = 16;
/// Random addresses in 32 banks meet about 3.5 deep, and addresses from data are seldom random.
constexpr double kUnknownConflicts = 2;

/// The first cache has the banks of shared memory.
double bankPasses(WarpRequest request, const Target &target) {
  request.space = Space::Shared;
  return requestCost(request, target).actual;
}

double deepestQueue(const WarpRequest &request) {
  SmallDenseMap<std::uint64_t, unsigned, kMaxLanes> counts;
  unsigned deepest = 1;
  forEachLane(request.active, [&](unsigned lane) {
    deepest = std::max(deepest, ++counts[request.addresses[lane]]);
  });
  return deepest;
}

/// An address that is not known is taken to be coalesced, and to touch new data.
Workload::Access accessOf(const Program::Access &access, const AccessTrace &traced,
                          const Footprint::Access &reuse, double warps, const Target &target) {
  const bool known = traced.doubt == Doubt::None && traced.witness.active != 0;
  Workload::Access made{.instruction = access.instruction,
                        .block = access.block,
                        .memory = traced.space == Space::Shared ? Memory::Shared : Memory::Global,
                        .op = access.operation.op,
                        .requests = traced.requests / warps,
                        .usedBytes = traced.lanes * access.operation.bytes / warps};
  const double dense = std::max(made.requests, made.usedBytes / (target.banks * target.bankBytes));
  if (made.op == AccessOp::Atomic) {
    const double uniformLanes =
        traced.uniformRequests / traced.requests * traced.lanes / traced.requests;
    made.queued = known ? deepestQueue(traced.witness) : std::max(1.0, uniformLanes);
    if (combinesInWarp(*access.instruction) && traced.uniformRequests == traced.requests)
      made.queued = 1;
  }
  if (made.memory == Memory::Shared) {
    made.wavefronts = known ? traced.total.actual / warps : kUnknownConflicts * dense;
    made.idealWavefronts = known ? traced.total.ideal / warps : dense;
    return made;
  }
  made.sectorBytes = known ? traced.total.actual * target.sectorBytes / warps : made.usedBytes;
  made.idealSectorBytes = known ? traced.total.ideal * target.sectorBytes / warps : made.usedBytes;
  // The witness is one request, and the others are taken to be like it.
  const double likeWitness = known ? traced.total.actual / traced.witnessCost.actual / warps : 0;
  const double least = made.requests * target.rates.l1RequestCycles;
  made.lines = known ? globalCost(traced.witness, target.lineBytes).actual * likeWitness : dense;
  made.wavefronts =
      std::max({least, known ? bankPasses(traced.witness, target) * likeWitness : dense,
                made.lines / target.rates.linesPerCycle});
  made.idealWavefronts = std::min(made.wavefronts, std::max(least, dense));
  made.freshBytes = made.fetchedBytes = made.sectorBytes;
  if (traced.gather != Gather::None &&
      traced.shortestStep <= 2 * std::uint64_t{access.operation.bytes}) {
    made.freshBytes = made.fetchedBytes = made.usedBytes;
  } else if (known && reuse.requested > 0) {
    const double scale = made.sectorBytes / reuse.requested;
    made.freshBytes = reuse.fresh * scale;
    made.fetchedBytes = reuse.fetched * scale;
    for (const auto [bytes, sectors] : zip(made.revisitedBytes, reuse.revisited))
      bytes = static_cast<float>(sectors * scale);
  }
  return made;
}

void addAccesses(const KernelSummary &kernel, const Trace &trace, const Footprint &footprint,
                 Workload &workload) {
  struct Ends {
    std::uint64_t lowest;
    std::uint64_t highest;
    unsigned index;
    double freshBytes = 0;
    bool isRelative = false;
  };
  std::map<std::uint64_t, Ends> arrays;
  for (const auto [access, traced, reuse] :
       zip(kernel.memory.program->accesses, trace.accesses, footprint.accesses)) {
    if (traced.requests == 0)
      continue;
    Workload::Access &made = workload.accesses.emplace_back(
        accessOf(access, traced, reuse, trace.warps, *kernel.target));
    if (made.memory != Memory::Global)
      continue;
    const std::uint64_t lowest = std::min(traced.lowest, reuse.lowest);
    const std::uint64_t highest = std::max(traced.highest, reuse.highest);
    Ends &ends = arrays
                     .try_emplace(AddressSpace::objectOf(lowest),
                                  Ends{lowest, highest, static_cast<unsigned>(arrays.size())})
                     .first->second;
    ends = {std::min(ends.lowest, lowest), std::max(ends.highest, highest), ends.index,
            ends.freshBytes + made.freshBytes,
            ends.isRelative || reuse.isRelative || traced.doubt != Doubt::None ||
                traced.gather != Gather::None};
    made.array = ends.index;
  }
  workload.arrays.resize(arrays.size());
  for (const Ends &ends : make_second_range(arrays)) {
    const double bytes =
        ends.isRelative
            ? std::numeric_limits<double>::infinity()
            : static_cast<double>(alignTo(ends.highest - ends.lowest, kernel.target->sectorBytes));
    workload.arrays[ends.index] = {
        bytes, workload.gridBlocks > 1 && bytes < 1.5 * ends.freshBytes * workload.warpsPerBlock()};
  }
}

/// Local memory is interleaved by lane, so lanes with one index are coalesced, and each other index
/// takes a sector of its own.
void addLocalAccesses(const KernelSummary &kernel, Workload &workload) {
  const Target &target = *kernel.target;
  for (const LocalArray &array : kernel.localArrays)
    for (const LocalArray::Use &use : concat<const LocalArray::Use>(array.uses, array.fixedUses)) {
      const Workload::Block &block = workload.blocks[use.block];
      const double used = block.runs * block.lanes * use.bytes;
      const double dense = std::max(block.runs, used / (target.banks * target.bankBytes));
      // Of so many lanes with random indices, so many have one of their own.
      const auto distinct = [&](double lanes) {
        return use.differsByLane ? array.elements * (1 - std::pow(1 - 1 / array.elements, lanes))
                                 : 1;
      };
      const double spread = distinct(target.sectorBytes / 4.0);
      workload.accesses.push_back({.instruction = use.instruction,
                                   .block = use.block,
                                   .memory = Memory::Local,
                                   .op = use.op,
                                   .object = array.object,
                                   .requests = block.runs,
                                   .usedBytes = used,
                                   .sectorBytes = used * spread,
                                   .lines = dense * distinct(block.lanes),
                                   .wavefronts = dense * spread,
                                   .idealWavefronts = dense});
    }
}

} // namespace

void Workload::Access::makeIdeal() {
  wavefronts = idealWavefronts;
  lines = std::min(lines, idealWavefronts);
  sectorBytes = idealSectorBytes;
  fetchedBytes = freshBytes;
}

double Workload::warpsPerBlock() const { return divideCeil(needs.threads, target->warpSize); }

double Workload::residentBlocks() const {
  return std::max(1U, occupancyOf(needs, *target).blocks + extraResidentBlocks);
}

void Workload::regroup(double factor) {
  gridBlocks *= factor;
  for (Block &block : blocks)
    block.runs /= factor;
  for (Access &access : accesses) {
    for (double *amount : {&access.requests, &access.usedBytes, &access.sectorBytes,
                           &access.idealSectorBytes, &access.lines, &access.wavefronts,
                           &access.idealWavefronts, &access.freshBytes, &access.fetchedBytes})
      *amount /= factor;
    for (float &bytes : access.revisitedBytes)
      bytes /= static_cast<float>(factor);
  }
}

void Workload::spreadLoops(double factor) {
  regroup(factor);
  for (Block &block : blocks)
    if (block.inLoop)
      block.longestRuns = std::max(std::min(block.longestRuns, 1.0), block.longestRuns / factor);
    else
      block.runs *= factor;
}

void Workload::recost(function_ref<std::optional<OperationCost>(const Instruction &)> pick) {
  for (Block &block : blocks)
    for (Operation &operation : block.operations)
      operation.cost = pick(*operation.instruction).value_or(operation.cost);
}

Workload Workload::filled() const {
  Workload larger = *this;
  larger.gridBlocks =
      std::max(gridBlocks, kFullWaves * target->rates.processors * residentBlocks());
  for (Array &array : larger.arrays)
    array.bytes *= array.isTable ? 1 : larger.gridBlocks / gridBlocks;
  return larger;
}

Workload workloadOf(const KernelSummary &kernel, const Trace &trace, const Footprint &footprint,
                    double gridBlocks) {
  Workload workload{.target = kernel.target, .gridBlocks = gridBlocks, .needs = kernel.needs};
  for (const auto [block, traced, skew] :
       zip(kernel.memory.program->blocks, trace.blocks, footprint.skew))
    workload.blocks.push_back({.runs = traced.runs / trace.warps,
                               .lanes = traced.meanLanes(),
                               .longestRuns = traced.runs / trace.warps * skew,
                               .inLoop = block.loop != kNone});
  addAccesses(kernel, trace, footprint, workload);
  addLocalAccesses(kernel, workload);
  scheduleOperations(*kernel.memory.program, workload);
  return workload;
}

} // namespace lanelint
