#include "passes/gpu/hazards/Probe.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

/// An axis of up to this many blocks is run whole.
constexpr unsigned kShortAxis = 3;

/// Whether its branch compares a value from memory by size, which a flag seldom is.
bool testsLoadedNumber(const BasicBlock &block) {
  const auto *test = dyn_cast<CmpInst>(block.getTerminator()->getOperand(0));
  return test && !test->isEquality() && any_of(test->operand_values(), [](const Value *side) {
           return isa<LoadInst>(side) && !mayBePrivate(*getLoadStorePointerOperand(side));
         });
}

class Watches : public Observer {
public:
  Watches(const Program &program, const LaunchPoint &launch, const Target &target, Probe &probe)
      : program_(program), launch_(launch), target_(target), probe_(probe),
        memory_(program, launch), shared_(program, target), underParameter_(program.blocks.size()) {
    for (const Instruction &instruction : instructions(program.function))
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        waits_ |= classifyCall(*call).waits != Builtin::Waits::Nobody;
  }

  void run(const Shape &block, std::uint64_t &steps) {
    first_.block = block;
    shared_.startBlock(block);
    if (waits_)
      syncs_.emplace(program_, volume(launch_.block), target_.warpSize);
    const BlockEnd end = observeBlock(program_, launch_, target_, block, *this, steps);
    probe_.complete = end == BlockEnd::Finished;
    probe_.outOfSteps = end == BlockEnd::OutOfSteps && !probe_.refused;
    const Instruction *unwrittenRead = probe_.complete ? shared_.endBlock() : nullptr;
    if (!syncs_)
      return;
    if (probe_.complete)
      syncs_->endBlock(unwrittenRead);
    for (SyncEvidence &evidence : syncs_->evidence()) {
      evidence.fault.witness.block = block;
      probe_.syncs.push_back(std::move(evidence));
    }
  }

  [[nodiscard]] const MemoryWatch &memory() const { return memory_; }
  [[nodiscard]] const SharedWatch &shared() const { return shared_; }

  void startWarp(unsigned warp, LaneMask present) override {
    first_.number = warp * target_.warpSize;
    shared_.startWarp(warp);
    if (syncs_)
      syncs_->startWarp(warp, present);
  }

  void enter(unsigned block, LaneMask active, double times) override {
    times_ = times;
    const unsigned above = program_.blocks[block].dominator;
    underParameter_[block] = above != kNone && underParameter_[above];
    if (syncs_)
      syncs_->enter(block, active, times);
  }

  void step(unsigned block, const Program::Step &step, LaneMask active, LaneMask sure,
            const Executor &registers) override {
    shared_.step(step, active, sure, times_, registers);
    if (step.access != kNone) {
      memory_.step(step, active, sure, underParameter_[block] ? sure : active,
                   registers[step.operands.front()], first_);
    } else if (step.builtin.waits == Builtin::Waits::Lanes && syncs_) {
      syncs_->step(block, step, active, sure, registers);
    } else if (isa<AssumeInst>(step.instruction)) {
      // What is left of an assertion.
      const LaneValue &holds = registers[step.operands.front()];
      if (holds.exact())
        forEachLane(active, [&](unsigned lane) { probe_.refused |= holds.bits[lane] == 0; });
    }
  }

  void decide(unsigned block, const LaneValue &condition, LaneMask active) override {
    probe_.branchUnknowns[block] |= condition.unknowns;
    if (!condition.exact() && !testsLoadedNumber(*program_.blocks[block].block))
      underParameter_[block] = true;
    if (syncs_)
      syncs_->decide(block, condition, active);
  }

  void shorten(unsigned loop, Shortcut how) override {
    shared_.shorten(loop);
    if (syncs_)
      syncs_->shorten(loop, how);
  }

  void endWarp() override {
    if (syncs_)
      syncs_->endWarp();
  }

private:
  const Program &program_;
  const LaunchPoint &launch_;
  const Target &target_;
  Probe &probe_;
  MemoryWatch memory_;
  SharedWatch shared_;
  /// By block: an unknown condition that may be a flag for alignment lies on the way, or ends it.
  std::vector<bool> underParameter_;
  double times_ = 1;
  std::optional<SyncWatch> syncs_;
  bool waits_ = false;
  ThreadId first_;
};

SmallVector<unsigned, kShortAxis> cornersOf(unsigned blocks, bool onlyLast) {
  if (blocks > kShortAxis && !onlyLast)
    return {blocks - 1, 0};
  return to_vector<kShortAxis>(reverse(seq(onlyLast ? blocks - 1 : 0, blocks)));
}

} // namespace

unsigned blocksRunOf(unsigned length) { return cornersOf(length, /*onlyLast=*/false).size(); }

Probe probeCorners(const Program &program, const LaunchPoint &launch, const Target &target,
                   std::uint64_t steps, std::optional<unsigned> onlyLast) {
  Probe probe{.block = launch.block,
              .grid = launch.grid,
              .everyBlock = !onlyLast && *max_element(launch.grid) <= kShortAxis,
              .branchUnknowns = std::vector<UnknownSet>(program.blocks.size())};
  Watches watches(program, launch, target, probe);
  for (const unsigned z : cornersOf(launch.grid[2], onlyLast == 2U))
    for (const unsigned y : cornersOf(launch.grid[1], onlyLast == 1U))
      for (const unsigned x : cornersOf(launch.grid[0], onlyLast == 0U))
        if (probe.complete && !probe.refused)
          watches.run({x, y, z}, steps);
  probe.accesses = watches.memory().evidence();
  probe.shared = watches.shared().evidence();
  probe.extents = watches.shared().extents();
  if (probe.refused) {
    probe.shared.clear();
    probe.extents.clear();
    probe.complete = false;
    probe.syncs.clear();
    probe.accesses.assign(program.accesses.size(), {});
  }
  return probe;
}

} // namespace lanelint
