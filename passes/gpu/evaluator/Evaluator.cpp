#include "passes/gpu/evaluator/Evaluator.h"

#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

namespace {

/// A loop whose trip count is unknown is run this often, and taken to run twice as often.
constexpr unsigned kUnknownIterations = 8;
/// A loop that halves or doubles its way to the end is through after this many iterations.
constexpr unsigned kUnsampledIterations = 12;

/// Whether the lanes that went one way have other active lanes between them.
bool hasGaps(LaneMask part, LaneMask active) {
  const LaneMask span =
      maskTrailingOnes<LaneMask>(Log2_64(part) + 1) & maskTrailingZeros<LaneMask>(firstLane(part));
  return (span & active) != part;
}

/// Executes in reverse post-order with each loop as one unit, so that lanes rejoin as early as
/// they can. On an unknown condition the lanes take both ways at once.
class Evaluator {
public:
  Evaluator(const Program &program, const LaunchPoint &launch, const Target &target, Trace &trace,
            Observer *observer = nullptr)
      : program_(program), trace_(trace), observer_(observer),
        registers_(program, launch, target, trace), blocks_(program.blocks.size()),
        unknownExit_(program.loops.size()), leaving_(program.loops.size()),
        left_(program.loops.size()) {}

  void runWarp(const WarpSample &sample) {
    warpStart_ = steps_;
    scale_ = sample.weight;
    trace_.warps += sample.weight;
    for (BlockState &block : blocks_) {
      block.waiting = 0;
      block.lastSplit = 0;
      block.sure = 0;
    }
    blocks_.front().waiting = registers_.startWarp(sample.block, sample.warp);
    blocks_.front().chance = 1;
    blocks_.front().sure = blocks_.front().waiting;
    if (observer_)
      observer_->startWarp(sample.warp, blocks_.front().waiting);
    runBody(program_.body, kNone);
  }

  void finish() {
    trace_.overflowed = registers_.overflowed();
    for (const auto [access, traced] : zip(program_.accesses, trace_.accesses))
      traced.dataDecidesLanes = blocks_[access.block].underLaneData;
  }

  [[nodiscard]] std::uint64_t steps() const { return steps_; }

private:
  struct BlockState {
    /// The lanes that have arrived.
    LaneMask waiting = 0;
    /// Those that come here however the unknown conditions turn out.
    LaneMask sure = 0;
    /// How likely the warp is to come here, given unknown conditions on the way.
    double chance = 0;
    double lastChance = 1;
    LaneMask lastSplit = 0;
    bool branchesOnLaneData = false;
    bool underLaneData = false;
  };

  void runBody(ArrayRef<unsigned> body, unsigned loop) {
    for (const unsigned index : body) {
      if (blocks_[index].waiting == 0)
        continue;
      if (program_.blocks[index].loop == loop)
        runBlock(index);
      else
        runLoop(program_.blocks[index].loop);
    }
  }

  void runLoop(unsigned index) {
    const Program::Loop &loop = program_.loops[index];
    BlockState &header = blocks_[loop.header];
    const LaneMask entered = header.waiting;
    const double chance = header.chance;
    const double scale = scale_;
    LoopSampler sampler(program_, loop, registers_);
    LoopTrace trips;
    double stride = 1;
    unknownExit_[index] = false;
    for (unsigned run = 0; header.waiting != 0; ++run) {
      const bool unknownEnd = unknownExit_[index] && !sampler.endInSight();
      const bool spent = steps_ - warpStart_ > kWarpSteps;
      trace_.outOfSteps |= spent && run == 0;
      leaving_[index] = spent || run + 1 >= limit(loop, sampler, unknownEnd);
      header.chance = chance;
      scale_ = scale * (unknownEnd ? 2 : stride);
      trips.most += stride;
      if (header.waiting == entered)
        trips.fewest = trips.most;
      left_[index] = 0;
      runBody(loop.body, index);
      if (leaving_[index]) {
        if (observer_ && header.waiting != 0)
          observer_->shorten(index, (header.waiting & ~left_[index]) != 0
                                        ? Observer::Shortcut::LostLanes
                                        : Observer::Shortcut::EndedEarly);
        header.waiting = 0;
        header.sure = 0;
      }
      if (header.waiting != 0)
        stride = static_cast<double>(sampler.advance(header.waiting, run + 1));
      if (observer_ && program_.goal == Program::Goal::Hazards && header.waiting != 0 && stride > 1)
        doubtSkipped(index);
    }
    leaving_[index] = false;
    scale_ = scale;
    LoopTrace &widest = trace_.loops[index];
    if (trips.most - trips.fewest > widest.most - widest.fewest)
      widest = trips;
  }

  /// A witness must not rest on a value that the skipped iterations would have changed.
  void doubtSkipped(unsigned loop) {
    observer_->shorten(loop, Observer::Shortcut::Skipped);
    registers_.forgetPrivateMemory();
    for (const Program::Phi &phi : program_.blocks[program_.loops[loop].header].phis)
      if (!phi.affine)
        registers_[phi.slot + 1].degrade(
            integerWidth(*phi.node->getType()) > 1 ? Knowledge::Relative : Knowledge::Opaque,
            Doubt::Condition);
  }

  /// The most iterations to run. Lanes that leave one by one each take a few of their own.
  static unsigned limit(const Program::Loop &loop, const LoopSampler &sampler, bool unknownEnd) {
    if (sampler.endInSight())
      return 4 * loop.quota;
    return unknownEnd ? std::min(loop.quota, kUnknownIterations)
                      : std::max(loop.quota, kUnsampledIterations);
  }

  void runBlock(unsigned index) {
    const Program::Block &block = program_.blocks[index];
    BlockState &state = blocks_[index];
    const LaneMask active = std::exchange(state.waiting, 0);
    if (block.dominator != kNone)
      state.chance = std::min(state.chance, blocks_[block.dominator].lastChance);
    state.lastChance = state.chance;
    const double weight = scale_ * state.chance;
    trace_.blocks[index].add(active, weight);
    steps_ += block.steps.size() + block.phis.size() + 1;

    for (const Program::Phi &phi : block.phis)
      registers_[phi.slot] = registers_[phi.slot + 1];
    sure_ = std::exchange(state.sure, 0) & active;
    if (observer_)
      observer_->enter(index, active, scale_);
    for (const Program::Step &step : block.steps) {
      registers_.run(step, active, weight);
      if (observer_)
        observer_->step(index, step, active, sure_, registers_);
    }
    if (observer_ && block.condition != kNone)
      observer_->decide(index, registers_[block.condition], active);

    if (block.condition == kNone) {
      for (const Program::Edge &edge : block.edges)
        follow(index, edge, active, state.lastChance);
    } else if (!registers_[block.condition].exact()) {
      takeEveryWay(index, active, weight);
    } else {
      branch(index, active, weight);
    }
  }

  [[nodiscard]] bool leavesLoop(const Program::Block &block, const Program::Edge &edge) const {
    return block.loop != kNone &&
           !program_.loops[block.loop].loop->contains(program_.blocks[edge.to].block);
  }

  void takeEveryWay(unsigned index, LaneMask active, double weight) {
    const Program::Block &block = program_.blocks[index];
    const LaneValue &condition = registers_[block.condition];
    const bool uniform = isUniform(condition.bits, active);
    trace_.blocks[index].guesses += weight;
    const bool exits =
        any_of(block.edges, [&](const Program::Edge &edge) { return leavesLoop(block, edge); });
    if (exits)
      unknownExit_[block.loop] = true;
    const bool sameTrips =
        exits && program_.loops[block.loop].fixedDistance &&
        program_.loops[block.loop].exitTest == block.block->getTerminator()->getOperand(0);
    if (!uniform && !sameTrips &&
        (condition.doubt == Doubt::LaneData ||
         (condition.doubt < Doubt::GroupData && block.awaitsResult)))
      trace_.blocks[index].dataSplits += weight;
    if (!uniform && condition.doubt >= Doubt::GroupData &&
        !std::exchange(blocks_[index].branchesOnLaneData, true))
      for (const unsigned member : program_.regionOf(index))
        blocks_[member].underLaneData = true;
    if (block.rejoin != kNone)
      blocks_[block.rejoin].sure |= sure_;
    sure_ = 0;
    const double ways = uniform && !exits ? static_cast<double>(block.edges.size()) : 1;
    for (const Program::Edge &edge : block.edges)
      follow(index, edge, active, blocks_[index].lastChance / ways);
  }

  void branch(unsigned index, LaneMask active, double weight) {
    const Program::Block &block = program_.blocks[index];
    const LaneValue &condition = registers_[block.condition];
    const auto *choice = dyn_cast<SwitchInst>(block.block->getTerminator());
    SmallVector<LaneMask, 4> ways(block.edges.size());
    forEachLane(active, [&](unsigned lane) {
      const std::uint64_t value = condition.bits[lane];
      ways[choice ? caseOf(*choice, block, value) : unsigned{value == 0}] |= LaneMask{1} << lane;
    });
    if (!is_contained(ways, active))
      recordSplit(index, ways, active, weight);
    trace_.blocks[index].unknowns |= condition.unknowns;
    if (trace_.blocks[index].firstWays.empty())
      trace_.blocks[index].firstWays.assign(ways.begin(), ways.end());
    trace_.blocks[index].ways.resize(ways.size());
    for (const auto [edge, lanes, traffic] : zip(block.edges, ways, trace_.blocks[index].ways)) {
      traffic.add(lanes, lanes != 0 ? weight : 0);
      // In a last iteration that is forced, the lanes that would go on leave as well.
      const bool forced = leavesLoop(block, edge) && leaving_[block.loop] && lanes != active;
      if (lanes != 0 || forced)
        follow(index, edge, forced ? active : lanes, blocks_[index].lastChance, forced);
    }
  }

  /// The first edge to the block that a switch picks, so that cases with one body count as one.
  static unsigned caseOf(const SwitchInst &choice, const Program::Block &block,
                         std::uint64_t value) {
    unsigned picked = 0;
    for (const auto &label : choice.cases())
      if (label.getCaseValue()->getValue() == value)
        picked = label.getSuccessorIndex();
    return find_if(block.edges,
                   [&](const auto &edge) { return edge.to == block.edges[picked].to; }) -
           block.edges.begin();
  }

  void recordSplit(unsigned index, ArrayRef<LaneMask> ways, LaneMask active, double weight) {
    BlockTrace &traced = trace_.blocks[index];
    (program_.blocks[index].awaitsResult ? traced.dataSplits : traced.splits) += weight;
    if (traced.witness.empty())
      traced.witness = ways;
    traced.scattered |=
        all_of(ways, [&](LaneMask way) { return way == 0 || hasGaps(way, active); });
    const LaneMask first = *find_if(ways, [](LaneMask way) { return way != 0; });
    const LaneMask before = std::exchange(blocks_[index].lastSplit, first);
    traced.shifting |= before != 0 && before != first;
  }

  /// Sends lanes along an edge. `early` says that they leave a loop before its true end.
  void follow(unsigned from, const Program::Edge &edge, LaneMask lanes, double chance,
              bool early = false) {
    BlockState &next = blocks_[edge.to];
    const LaneMask twice = next.waiting & lanes;
    const bool perLane = blocks_[from].branchesOnLaneData || blocks_[from].underLaneData;
    for (const auto [phi, slot] : zip(program_.blocks[edge.to].phis, edge.incoming)) {
      LaneValue &gathered = registers_[phi.slot + 1];
      const LaneValue &incoming = registers_[slot];
      if (next.waiting == 0) {
        gathered = incoming;
      } else {
        gathered.inherit(incoming);
        forEachLane(lanes & ~twice,
                    [&](unsigned lane) { gathered.bits[lane] = incoming.bits[lane]; });
        if (twice != 0)
          LaneArithmetic::either(gathered, incoming, twice, *phi.node->getType(), perLane);
      }
      if (early)
        gathered.degrade(integerWidth(*phi.node->getType()) > 1 ? Knowledge::Relative
                                                                : Knowledge::Opaque,
                         Doubt::Condition);
    }
    if (next.waiting == 0)
      next.chance = chance;
    else
      next.chance = twice != 0 ? next.chance + chance : std::max(next.chance, chance);
    next.waiting |= lanes;
    // A loop that is cut short might yet have been left by another way.
    const Program::Block &block = program_.blocks[from];
    if (!early || block.rejoin == edge.to)
      next.sure |= lanes & sure_;
    if (observer_ && leavesLoop(block, edge))
      left_[block.loop] |= lanes;
  }

  const Program &program_;
  Trace &trace_;
  Observer *observer_;
  Executor registers_;
  std::vector<BlockState> blocks_;
  /// By loop, for its current run: an exit's condition was unknown; this is its last iteration.
  std::vector<bool> unknownExit_;
  std::vector<bool> leaving_;
  /// By loop: the lanes that have left in this iteration.
  std::vector<LaneMask> left_;
  /// Of the block that is running.
  LaneMask sure_ = 0;
  /// How many iterations and warps the current ones stand for.
  double scale_ = 1;
  std::uint64_t steps_ = 0;
  std::uint64_t warpStart_ = 0;
};

Trace emptyTrace(const Program &program) {
  return {.accesses = std::vector<AccessTrace>(program.accesses.size()),
          .blocks = std::vector<BlockTrace>(program.blocks.size()),
          .loops = std::vector<LoopTrace>(program.loops.size())};
}

} // namespace

void observeWarps(const Program &program, const LaunchPoint &launch, const Target &target,
                  ArrayRef<WarpSample> warps, Observer &observer, std::uint64_t steps) {
  Trace trace = emptyTrace(program);
  Evaluator evaluator(program, launch, target, trace, &observer);
  for (; !warps.empty() && evaluator.steps() <= steps; observer.endWarp())
    evaluator.runWarp(warps.consume_front());
}

BlockEnd observeBlock(const Program &program, const LaunchPoint &launch, const Target &target,
                      const Shape &block, Observer &observer, std::uint64_t &steps) {
  Trace trace = emptyTrace(program);
  Evaluator evaluator(program, launch, target, trace, &observer);
  const unsigned warps = divideCeil(volume(launch.block), target.warpSize);
  // The last warp is the likeliest to be at fault.
  for (unsigned warp = warps; warp-- > 0;) {
    if (steps == 0)
      return BlockEnd::OutOfSteps;
    const std::uint64_t before = evaluator.steps();
    evaluator.runWarp({block, warp, 1});
    evaluator.finish();
    steps -= std::min(steps, evaluator.steps() - before);
    if (trace.overflowed)
      return BlockEnd::Overflowed;
    if (evaluator.steps() - before > kWarpSteps)
      return BlockEnd::OutOfSteps;
    observer.endWarp();
  }
  return BlockEnd::Finished;
}

Trace traceLaunch(const Program &program, const LaunchPoint &launch, const Target &target,
                  std::uint64_t steps) {
  Trace trace = emptyTrace(program);
  Evaluator evaluator(program, launch, target, trace);
  for (const WarpSample &sample : sampleWarps(launch, target.warpSize)) {
    evaluator.runWarp(sample);
    if (evaluator.steps() > steps)
      break;
  }
  evaluator.finish();
  return trace;
}

} // namespace lanelint
