#include "passes/gpu/hazards/SyncWatch.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;
using Waits = Builtin::Waits;

SyncWatch::SyncWatch(const Program &program, unsigned threads, unsigned warpSize)
    : program_(program), threads_(threads), warpSize_(warpSize), blocks_(program.blocks.size()),
      counts_(program.blocks.size() * threads), endedEarly_(program.loops.size()) {
  for (const auto [block, facts] : zip(program.blocks, blocks_))
    for (const Program::Step &step : block.steps) {
      facts.waitsForLanes |= step.builtin.waits == Waits::Lanes;
      facts.works |= step.access != kNone && step.origin != Region::Private &&
                     program.accesses[step.access].operation.op != AccessOp::Load;
      if (step.builtin.waits >= Waits::Block)
        facts.barriers.push_back(&step);
    }
}

void SyncWatch::startWarp(unsigned warp, LaneMask present) {
  firstThread_ = warp * warpSize_;
  present_ = present;
  calls_.clear();
  suspects_.clear();
}

void SyncWatch::enter(unsigned block, LaneMask active, double times) {
  forEachLane(active, [&](unsigned lane) {
    counts_[size_t{block} * threads_ + firstThread_ + lane] += times;
  });
}

bool SyncWatch::comparesIndexWithData(unsigned block, const LaneValue &condition) const {
  const auto *test =
      dyn_cast<ICmpInst>(program_.blocks[block].block->getTerminator()->getOperand(0));
  return test && test->isRelational() && condition.doubt >= Doubt::UniformData &&
         condition.doubt < Doubt::LaneData && any_of(test->operand_values(), IsaPred<LoadInst>);
}

void SyncWatch::decide(unsigned block, const LaneValue &condition, LaneMask active) {
  BlockFacts &facts = blocks_[block];
  facts.unknowns |= condition.unknowns;
  facts.unknownBranch |= !condition.exact();
  facts.branchesOnData |=
      !condition.exact() &&
      (condition.doubt == Doubt::LaneData || comparesIndexWithData(block, condition)) &&
      !isUniform(condition.bits, active);
}

void SyncWatch::shorten(unsigned loop, Observer::Shortcut how) {
  if (how != Observer::Shortcut::Skipped)
    endedEarly_[loop] = true;
  lostLanes_ |= how == Observer::Shortcut::LostLanes;
}

void SyncWatch::step(unsigned block, const Program::Step &step, LaneMask active, LaneMask sure,
                     const Executor &registers) {
  const LaneValue &masks = registers[step.operands[step.builtin.mask]];
  // A mask that was written for narrower warps says nothing of these.
  if (!masks.exact() ||
      step.instruction->getOperand(step.builtin.mask)->getType()->getIntegerBitWidth() < warpSize_)
    return;
  if ((masks.bits[0] & present_) == present_ &&
      isa<Constant>(step.instruction->getOperand(step.builtin.mask)))
    blocks_[block].wholeWarpCalls.insert(&step);
  forEachLane(active, [&](unsigned lane) {
    const LaneMask mask = masks.bits[lane];
    const CallKind kind{cast<CallBase>(step.instruction)->getCalledOperand(), mask};
    ++calls_[kind][lane];
    const unsigned source = registers.sourceOf(step, lane).value_or(lane);
    const LaneMask absent = mask & present_ & ~active;
    SyncFault fault{.mask = mask, .active = active, .readsAbsent = hasLane(mask & ~active, source)};
    unsigned witness = source;
    if (!hasLane(mask, lane) && hasLane(sure, lane)) {
      fault.kind = SyncFault::Kind::Unnamed;
      witness = lane;
    } else if (fault.readsAbsent && !hasLane(present_, source)) {
      fault.kind = SyncFault::Kind::NoSuchLane;
    } else if (absent == 0) {
      return;
    } else if (!fault.readsAbsent) {
      witness = firstLane(absent);
    }
    auto *const known = suspects_.find(&step);
    if (known == suspects_.end() ||
        (fault.readsAbsent && !known->second.evidence.fault.readsAbsent))
      suspects_[&step] = {block,
                          kind,
                          {fault, step.instruction, nullptr, masks.unknowns, firstThread_ + witness,
                           firstThread_ + lane}};
  });
}

void SyncWatch::endWarp() {
  for (auto &[block, kind, evidence] : make_second_range(suspects_)) {
    if (evidence.fault.kind == SyncFault::Kind::Absent) {
      // Since Volta, lanes may meet in two different calls of one kind.
      const auto &calls = calls_[kind];
      if (calls[evidence.thread - firstThread_] == calls[evidence.other - firstThread_] ||
          !explain(block, evidence))
        continue;
    }
    evidence_.push_back(evidence);
  }
}

bool SyncWatch::explain(unsigned block, SyncEvidence &evidence) const {
  const auto differs = [&](unsigned index) {
    return count(index, evidence.thread) != count(index, evidence.other);
  };
  if (lostLanes_ || !differs(block))
    return false;
  unsigned first = block;
  while (differs(program_.blocks[first].dominator))
    first = program_.blocks[first].dominator;
  const Program::Block &parted = program_.blocks[first];
  const Program::Loop *loop = parted.loop != kNone && program_.loops[parted.loop].header == first
                                  ? &program_.loops[parted.loop]
                                  : nullptr;
  SmallVector<BasicBlock *> deciders;
  if (loop) {
    loop->loop->getExitingBlocks(deciders);
  } else {
    deciders.push_back(const_cast<BasicBlock *>(program_.blocks[parted.dominator].block));
    append_range(deciders, predecessors(const_cast<BasicBlock *>(parted.block)));
  }
  unsigned branch = kNone;
  for (const BasicBlock *decider : deciders) {
    const unsigned index = program_.blockIndex.lookup(decider);
    if (blocks_[index].unknownBranch)
      return false;
    evidence.unknowns |= blocks_[index].unknowns;
    // Of a loop's exits, the one by which the absent thread left.
    const bool taken =
        !loop || any_of(program_.blocks[index].edges, [&](const Program::Edge &edge) {
          return loop->loop->contains(program_.blocks[edge.to].block) &&
                 count(edge.to, evidence.thread) < count(index, evidence.thread);
        });
    if (branch == kNone && taken)
      branch = index;
  }
  if (loop && (endedEarly_[parted.loop] || deciders.empty()))
    return false;
  if (branch == kNone)
    branch = program_.blockIndex.lookup(deciders.front());
  evidence.branch = program_.blocks[branch].block->getTerminator();

  // What comes later: the rest of the kernel, and all of any loop that goes on around the branch.
  const Loop *around = program_.loopInfo.getLoopFor(program_.blocks[parted.dominator].block);
  const unsigned from = around ? program_.blockIndex.at(around->getOutermostLoop()->getHeader())
                               : parted.dominator + 1;
  for (const auto [index, later] : enumerate(program_.blocks)) {
    const bool inside = loop && loop->loop->contains(later.block);
    if (inside || index < from || count(index, evidence.thread) == 0)
      continue;
    const BlockFacts &facts = blocks_[index];
    if (!facts.barriers.empty() || (facts.waitsForLanes && !evidence.fault.isBarrier))
      evidence.fault.instead = SyncFault::Instead::Waits;
    else if (facts.works)
      evidence.fault.instead = std::max(evidence.fault.instead, SyncFault::Instead::Works);
  }
  return true;
}

bool SyncWatch::isBalanced(unsigned block, const Program::Step &barrier) const {
  std::vector<double> totals(threads_);
  for (unsigned thread = 0; thread < threads_; ++thread) {
    if (barrier.builtin.waits == Waits::BlockInStep &&
        count(block, thread) != count(block, thread - thread % warpSize_))
      return false;
    for (const auto [index, facts] : enumerate(blocks_))
      totals[thread] += count(index, thread) * static_cast<double>(facts.barriers.size());
  }
  return all_equal(totals);
}

void SyncWatch::judgeBarriers(unsigned block, const Instruction *unwrittenRead) {
  const ArrayRef<double> counts = ArrayRef(counts_).slice(size_t{block} * threads_, threads_);
  const auto *const fewest = min_element(counts);
  const auto *const most = max_element(counts);
  SyncEvidence evidence{
      .fault = {.isBarrier = true,
                .absent = threads_ - static_cast<unsigned>(llvm::count(counts, *most)),
                .readsAbsent = unwrittenRead != nullptr},
      .thread = static_cast<unsigned>(fewest - counts.begin()),
      .other = static_cast<unsigned>(most - counts.begin()),
      .unwrittenRead = unwrittenRead};
  if (!explain(block, evidence))
    return;
  for (const Program::Step *barrier : blocks_[block].barriers) {
    evidence.call = barrier->instruction;
    evidence.fault.balanced = isBalanced(block, *barrier);
    evidence_.push_back(evidence);
  }
}

void SyncWatch::judgeDataBranch(unsigned block) {
  const Program::Block &branch = program_.blocks[block];
  if (branch.loop != kNone && program_.loops[branch.loop].fixedDistance &&
      program_.loops[branch.loop].exitTest == branch.block->getTerminator()->getOperand(0))
    return;
  for (const unsigned member : program_.regionOf(block))
    for (const Program::Step *call : concat<const Program::Step *const>(
             blocks_[member].barriers, blocks_[member].wholeWarpCalls))
      evidence_.push_back({.fault = {.kind = SyncFault::Kind::ByData,
                                     .isBarrier = call->builtin.waits != Waits::Lanes},
                           .call = call->instruction,
                           .branch = branch.block->getTerminator()});
}

void SyncWatch::endBlock(const Instruction *unwrittenRead) {
  for (const auto [index, facts] : enumerate(blocks_)) {
    if (!facts.barriers.empty())
      judgeBarriers(index, unwrittenRead);
    if (facts.branchesOnData)
      judgeDataBranch(index);
  }
}

} // namespace lanelint
