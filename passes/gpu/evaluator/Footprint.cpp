#include "passes/gpu/evaluator/Footprint.h"

#include "passes/gpu/evaluator/Evaluator.h"

namespace lanelint {

using namespace llvm;

namespace {

/// A warp that comes back within so many sectors has not moved on.
constexpr double kNearby = 64;

class ReuseWatch : public Observer {
public:
  ReuseWatch(const Program &program, const Target &target)
      : program_(program), sectorShift_(Log2_32(target.sectorBytes)),
        sectorsPerUnit_(std::max(1U, target.rates.dramUnitBytes / target.sectorBytes)),
        runs_(program.blocks.size()), allRuns_(runs_), busiestRuns_(runs_),
        found_{std::vector<Footprint::Access>(program.accesses.size())} {}

  /// Later warps only widen the arrays' ends.
  void leaveBlock() { inBlock_ = false; }

  Footprint take() {
    for (const auto [busiest, all] : zip(busiestRuns_, allRuns_))
      found_.skew.push_back(all > 0 ? busiest * warps_ / all : 1);
    return std::move(found_);
  }

  void startWarp(unsigned /*warp*/, LaneMask /*present*/) override {
    walks_.assign(program_.accesses.size(), {});
    std::ranges::fill(runs_, 0);
  }

  void enter(unsigned block, LaneMask /*active*/, double times) override {
    runs_[block] += times;
    times_ = times;
  }

  void step(unsigned /*block*/, const Program::Step &step, LaneMask active, LaneMask /*sure*/,
            const Executor &registers) override {
    if (step.access == kNone)
      return;
    const MemoryOperation &operation = program_.accesses[step.access].operation;
    const LaneValue &address = registers[step.operands.front()];
    active &= operation.lanes;
    if (active == 0 || address.opaque() || step.origin == Region::Shared ||
        AddressSpace::regionOf(address.bits[firstLane(active)]) != Region::Global)
      return;
    Footprint::Access &access = found_.accesses[step.access];
    const std::uint64_t first = address.bits[firstLane(active)] + operation.offset;
    const std::uint64_t last = address.bits[Log2_64(active)] + operation.offset;
    access.lowest = std::min({access.lowest, first, last});
    access.highest = std::max(access.highest, std::max(first, last) + operation.bytes);
    access.isRelative |= !address.exact();
    if (!inBlock_)
      return;

    // After skipped iterations, what the one before would have touched counts as touched.
    Walk &walk = walks_[step.access];
    const auto moved = static_cast<std::int64_t>(first - std::exchange(walk.last, first));
    if (times_ > 1 && walk.step != 0 && moved != walk.step) {
      Footprint::Access skipped;
      touch(address.bits, active, operation, -walk.step, 0, skipped);
    }
    if (walk.seen && (walk.step == 0 || std::abs(moved) < std::abs(walk.step)) && moved != 0)
      walk.step = moved;
    walk.seen = true;
    touch(address.bits, active, operation, 0, times_, access);
  }

  void endWarp() override {
    if (!inBlock_)
      return;
    ++warps_;
    double work = 0;
    for (const auto [block, runs, all] : zip(program_.blocks, runs_, allRuns_)) {
      work += block.cost * runs;
      all += runs;
    }
    if (work > mostWork_) {
      mostWork_ = work;
      busiestRuns_ = runs_;
    }
  }

private:
  /// How one access moves from request to request in this warp.
  struct Walk {
    std::uint64_t last = 0;
    std::int64_t step = 0;
    bool seen = false;
  };

  /// A unit of DRAM, with a bit for each of its sectors.
  struct Unit {
    std::uint8_t read = 0;
    std::uint8_t written = 0;
    /// The only warp that touches it, or kNone.
    unsigned warp = kNone;
    double clock = 0;
  };

  void touch(const LaneBits &addresses, LaneMask active, const MemoryOperation &operation,
             std::int64_t shift, double weight, Footprint::Access &access) {
    SmallVector<std::uint64_t, kMaxLanes> sectors;
    forEachLane(active, [&](unsigned lane) {
      sectors.push_back((addresses[lane] + operation.offset + shift) >> sectorShift_);
    });
    sort(sectors);
    sectors.erase(unique(sectors), sectors.end());
    const bool writes = operation.op != AccessOp::Load;
    const double before = clock_;
    for (const auto [index, sector] : enumerate(sectors)) {
      const auto [entry, isNew] =
          units_.try_emplace(sector / sectorsPerUnit_, Unit{.warp = warps_});
      Unit &unit = entry->second;
      const unsigned bit = 1U << sector % sectorsPerUnit_;
      const bool continues = index > 0 && sectors[index - 1] / sectorsPerUnit_ == entry->first;
      if (!continues)
        distance_ = before - unit.clock;
      access.requested += weight;
      if (((writes ? unit.written : unit.read | unit.written) & bit) == 0) {
        access.fresh += weight;
        const unsigned readWithIt = isNew ? sectorsPerUnit_ : 0;
        access.fetched += weight * (writes ? 1 : readWithIt);
        clock_ += weight;
      } else if (unit.warp == warps_ && distance_ > kNearby) {
        access.revisited[std::min<size_t>(std::ilogb(distance_), ByDistance().size() - 1)] +=
            static_cast<float>(weight);
        clock_ += weight;
      }
      (writes ? unit.written : unit.read) |= bit;
      unit.warp = unit.warp == warps_ ? warps_ : kNone;
      if (weight > 0 || isNew)
        unit.clock = clock_;
    }
  }

  const Program &program_;
  unsigned sectorShift_;
  unsigned sectorsPerUnit_;
  /// By block of the program: in this warp, in all, and in the busiest.
  std::vector<double> runs_;
  std::vector<double> allRuns_;
  std::vector<double> busiestRuns_;
  Footprint found_;
  std::vector<Walk> walks_;
  DenseMap<std::uint64_t, Unit> units_;
  /// The sectors that the warps have gone through so far.
  double clock_ = 0;
  double distance_ = 0;
  double times_ = 1;
  double mostWork_ = 0;
  unsigned warps_ = 0;
  bool inBlock_ = true;
};

} // namespace

Footprint traceFootprint(const Program &program, const LaunchPoint &launch, const Target &target,
                         std::uint64_t steps) {
  const unsigned warps = divideCeil(volume(launch.block), target.warpSize);
  const Shape typical = sampleWarps(launch, target.warpSize).front().block;
  std::vector<WarpSample> block;
  for (const unsigned warp : seq(warps))
    block.push_back({typical, warp, 1});
  ReuseWatch watch(program, target);
  observeWarps(program, launch, target, block, watch, steps);
  watch.leaveBlock();
  // A guard may keep the very last warp out, but seldom the first of its block too.
  const Shape last{launch.grid[0] - 1, launch.grid[1] - 1, launch.grid[2] - 1};
  observeWarps(program, launch, target, {{last, warps - 1, 1}, {{}, 0, 1}, {last, 0, 1}}, watch,
               std::max(steps, kWarpSteps));
  return watch.take();
}

} // namespace lanelint
