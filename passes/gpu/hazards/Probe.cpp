#include "passes/gpu/hazards/Probe.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

/// An axis of up to this many blocks is run whole.
constexpr unsigned kShortAxis = 3;

class Watches : public Observer {
public:
  Watches(const Program &program, const LaunchPoint &launch, const Target &target, Probe &probe)
      : program_(program), launch_(launch), target_(target), probe_(probe),
        memory_(program, launch) {
    for (const Instruction &instruction : instructions(program.function))
      if (const auto *call = dyn_cast<CallBase>(&instruction)) {
        waits_ |= classifyCall(*call).waits != Builtin::Waits::Nobody;
        hiddenStores_ |=
            hasUnmodelledAccess(*call) ||
            (!memoryOperation(*call) && any_of(call->args(), [](const Value *argument) {
              return originOf(*argument) == Region::Shared;
            }));
      }
  }

  void run(const Shape &block, std::uint64_t &steps) {
    first_.block = block;
    memory_.startBlock();
    if (waits_)
      syncs_.emplace(program_, volume(launch_.block), target_.warpSize);
    const BlockEnd end = observeBlock(program_, launch_, target_, block, *this, steps);
    probe_.complete = end == BlockEnd::Finished;
    probe_.outOfSteps = end == BlockEnd::OutOfSteps && !probe_.refused;
    if (!syncs_)
      return;
    if (probe_.complete)
      syncs_->endBlock(!hiddenStores_ && memory_.readUnwritten());
    for (SyncEvidence &evidence : syncs_->evidence()) {
      evidence.fault.witness.block = block;
      probe_.syncs.push_back(std::move(evidence));
    }
  }

  [[nodiscard]] const MemoryWatch &memory() const { return memory_; }

  void startWarp(unsigned warp, LaneMask present) override {
    first_.number = warp * target_.warpSize;
    if (syncs_)
      syncs_->startWarp(warp, present);
  }

  void enter(unsigned block, LaneMask active, double times) override {
    if (syncs_)
      syncs_->enter(block, active, times);
  }

  void step(unsigned block, const Program::Step &step, LaneMask active, LaneMask sure,
            const Executor &registers) override {
    if (step.access != kNone) {
      memory_.step(step, active, sure, registers[step.operands.front()], first_);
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
    if (syncs_)
      syncs_->decide(block, condition, active);
  }

  void shorten(unsigned loop, Shortcut how) override {
    memory_.missStores();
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
  std::optional<SyncWatch> syncs_;
  bool waits_ = false;
  bool hiddenStores_ = false;
  ThreadId first_;
};

SmallVector<unsigned, kShortAxis> cornersOf(unsigned blocks, bool onlyLast) {
  if (blocks > kShortAxis && !onlyLast)
    return {blocks - 1, 0};
  return to_vector<kShortAxis>(reverse(seq(onlyLast ? blocks - 1 : 0, blocks)));
}

} // namespace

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
  if (probe.refused) {
    probe.complete = false;
    probe.syncs.clear();
    probe.accesses.assign(program.accesses.size(), {});
  }
  return probe;
}

} // namespace lanelint
