#include "passes/gpu/evaluator/BranchSummaries.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// Where data decides, this share of the lanes is taken to be idle.
constexpr double kIdleUnderData = 0.5;

/// Whether `holds` is true of a value or of anything within a few steps of computing it.
template <typename Holds> bool computedFrom(const Value *value, Holds holds, unsigned depth = 6) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return holds(value) || (depth > 0 && instruction && isa<BinaryOperator, CastInst>(instruction) &&
                          any_of(instruction->operand_values(), [&](const Value *operand) {
                            return computedFrom(operand, holds, depth - 1);
                          }));
}

bool indexesMemory(const Value *value, unsigned depth = 4) {
  return isa<Instruction>(value) && any_of(value->users(), [&](const User *user) {
           return isa<GetElementPtrInst>(user) ||
                  (depth > 0 && isa<BinaryOperator, CastInst, PHINode>(user) &&
                   indexesMemory(user, depth - 1));
         });
}

/// Whether a condition compares an index with a limit. A lane's number within its warp or group,
/// compared with a constant, divides up roles instead.
bool checksBounds(const Value *condition, unsigned depth = 4) {
  const auto *instruction = dyn_cast<Instruction>(condition);
  if (!instruction)
    return true;
  const auto *test = dyn_cast<ICmpInst>(condition);
  if (!test || test->isEquality())
    return depth > 0 && isa<PHINode, SelectInst, BinaryOperator>(condition) &&
           condition->getType()->isIntegerTy(1) &&
           all_of(instruction->operand_values(),
                  [&](const Value *part) { return checksBounds(part, depth - 1); });
  const auto isPosition = [](const Value *value) {
    const auto *call = dyn_cast<CallBase>(value);
    return match(value, m_IRem(m_Value(), m_Value())) ||
           match(value, m_And(m_Value(), m_Value())) ||
           (call && classifyCall(*call).kind == Builtin::Kind::LaneIndex);
  };
  const auto isData = [](const Value *value) { return isa<LoadInst>(value); };
  const Value *a = test->getOperand(0);
  const Value *b = test->getOperand(1);
  if (computedFrom(a, isData) || computedFrom(b, isData))
    return indexesMemory(a) || indexesMemory(b);
  if (isa<Constant>(a))
    std::swap(a, b);
  return !isa<Constant>(b) || !(isPosition(a) || match(b, m_One()));
}

bool bisects(const Loop &loop) {
  bool halves = false;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      halves |= (match(&instruction, m_Shr(m_Value(), m_One())) ||
                 match(&instruction, m_IDiv(m_Value(), m_SpecificInt(2)))) &&
                indexesMemory(&instruction);
  return halves;
}

/// It waits for another thread, and so has no work to share.
bool spins(const Loop &loop) {
  return any_of(loop.blocks(), [](const BasicBlock *block) {
    return any_of(*block, [](const Instruction &each) {
      return !each.getType()->isVoidTy() && (each.isVolatile() || each.isAtomic()) &&
             !each.use_empty();
    });
  });
}

class Summarizer {
public:
  Summarizer(const Program &program, Experiments &experiments, const SourceMap &source)
      : program_(program), experiments_(experiments), source_(source) {}

  std::vector<BranchSummary> run() {
    const Trace &usual = experiments_.run(program_, experiments_.sizeScenarios().front());
    for (const auto [index, block] : enumerate(program_.blocks)) {
      if (block.loop != kNone && program_.loops[block.loop].header == index)
        addLoop(block.loop, usual);
      if (parts(usual.blocks[index]) && !program_.exitsLoop(block))
        addBranch(index, usual);
    }
    return std::move(summaries_);
  }

private:
  static bool parts(const BlockTrace &trace) { return trace.splits > 0 || trace.dataSplits > 0; }

  [[nodiscard]] double workIn(const BitVector &blocks, const Trace &trace) const {
    double work = 0;
    for (const unsigned index : blocks.set_bits())
      work += program_.blocks[index].cost * trace.blocks[index].runs;
    return work;
  }

  [[nodiscard]] double allWork(const Trace &trace) const {
    return std::max(1.0, workIn(BitVector(program_.blocks.size(), true), trace));
  }

  /// By successor, the blocks of this iteration that only the lanes going that way reach.
  [[nodiscard]] std::vector<BitVector> sidesOf(unsigned index) const {
    const Program::Block &branch = program_.blocks[index];
    const Loop *loop = program_.loopInfo.getLoopFor(branch.block);
    std::vector<BitVector> sides(branch.edges.size(), BitVector(program_.blocks.size()));
    BitVector once(program_.blocks.size());
    BitVector twice(program_.blocks.size());
    for (const auto [way, edge] : enumerate(branch.edges)) {
      if (any_of(ArrayRef(branch.edges).take_front(way), [&](auto &e) { return e.to == edge.to; }))
        continue;
      SmallVector<unsigned> work{edge.to};
      while (!work.empty()) {
        const unsigned next = work.pop_back_val();
        const BasicBlock *block = program_.blocks[next].block;
        if (sides[way].test(next) ||
            (loop && (!loop->contains(block) || block == loop->getHeader())))
          continue;
        sides[way].set(next);
        (once.test(next) ? twice : once).set(next);
        for (const Program::Edge &onward : program_.blocks[next].edges)
          work.push_back(onward.to);
      }
    }
    for (BitVector &side : sides)
      side.reset(twice);
    return sides;
  }

  [[nodiscard]] Divergence branchDivergence(unsigned index, ArrayRef<BitVector> sides,
                                            const Trace &trace) const {
    const BlockTrace &traced = trace.blocks[index];
    Divergence divergence{.byData = traced.dataSplits > traced.splits,
                          .arrivingLanes = traced.meanLanes(),
                          .branch = traced};
    double total = 0;
    double heaviest = 0;
    for (const auto [way, side] : enumerate(sides)) {
      const double work = workIn(side, trace);
      const bool counted = !divergence.byData && way < traced.ways.size();
      const double runs = counted ? traced.ways[way].runs : traced.runs;
      if (runs == 0)
        continue;
      total += work;
      divergence.work += work / runs;
      if (work / runs > heaviest && way < traced.witness.size() && traced.witness[way] != 0)
        divergence.busyLanes = traced.witness[way];
      heaviest = std::max(heaviest, work / runs);
      divergence.activeLanes += work * (counted ? traced.ways[way].meanLanes()
                                                : (1 - kIdleUnderData) * traced.meanLanes());
    }
    divergence.lesserWork = divergence.work - heaviest;
    divergence.activeLanes = total > 0 ? divergence.activeLanes / total : divergence.arrivingLanes;
    divergence.wastedShare = total * (1 - divergence.efficiency()) / allWork(trace);
    return divergence;
  }

  [[nodiscard]] Divergence loopDivergence(unsigned index, const BitVector &blocks,
                                          const Trace &trace) const {
    const Program::Loop &loop = program_.loops[index];
    const BlockTrace &entry = trace.blocks[program_.blocks[loop.header].dominator];
    Divergence divergence{.arrivingLanes = entry.meanLanes(), .trips = trace.loops[index]};
    for (const unsigned member : loop.body)
      if (program_.blocks[member].loop == index && program_.exitsLoop(program_.blocks[member])) {
        divergence.byData |= trace.blocks[member].dataSplits > 0;
        if (divergence.branch.witness.empty())
          divergence.branch.witness = trace.blocks[member].witness;
      }
    const double total = workIn(blocks, trace);
    divergence.work = entry.runs > 0 ? total / entry.runs : 0;
    divergence.activeLanes = divergence.byData ? (1 - kIdleUnderData) * divergence.arrivingLanes
                                               : trace.blocks[loop.header].meanLanes();
    divergence.wastedShare = total * (1 - divergence.efficiency()) / allWork(trace);
    return divergence;
  }

  void addBranch(unsigned index, const Trace &usual) {
    const Instruction *end = program_.blocks[index].block->getTerminator();
    const std::vector<BitVector> sides = sidesOf(index);
    BitVector all(program_.blocks.size());
    for (const BitVector &side : sides)
      all |= side;
    BranchSummary summary{.kind =
                              isa<SwitchInst>(end) ? Statement::Kind::Switch : Statement::Kind::If,
                          .checksBounds = isa<BranchInst>(end) && checksBounds(end->getOperand(0)),
                          .containsLoop = any_of(program_.loops, [&](const Program::Loop &loop) {
                            return all.test(loop.header) && !spins(*loop.loop);
                          })};
    add(std::move(summary), end->getDebugLoc().get(), index, all, usual,
        [&](const Trace &trace) { return branchDivergence(index, sides, trace); });
  }

  void addLoop(unsigned index, const Trace &usual) {
    const Program::Loop &loop = program_.loops[index];
    if (none_of(loop.body, [&](unsigned member) {
          return program_.blocks[member].loop == index &&
                 program_.exitsLoop(program_.blocks[member]) && parts(usual.blocks[member]);
        }))
      return;
    BitVector all(program_.blocks.size());
    for (const BasicBlock *block : loop.loop->blocks())
      all.set(program_.blockIndex.at(block));
    add({.kind = Statement::Kind::Loop, .bisects = bisects(*loop.loop)},
        loop.loop->getStartLoc().get(), loop.header, all, usual,
        [&](const Trace &trace) { return loopDivergence(index, all, trace); });
  }

  void add(BranchSummary summary, const DILocation *line, unsigned block, const BitVector &inside,
           const Trace &usual, function_ref<Divergence(const Trace &)> divergenceIn) {
    // What a library does inside is not for its caller to change.
    if (!line || source_.userFrame(line) != line)
      return;
    summary.frames = source_.frames(line);
    summary.statement = source_.deciding(summary.frames.front().where);
    summary.divergences.push_back(divergenceIn(usual));
    if (summary.divergences.front().wastedShare <= 0)
      return;
    for (const Scenario &rival : experiments_.rivalScenarios())
      if (const Trace &trace = experiments_.run(program_, rival); trace.blocks[block].runs > 0)
        summary.divergences.push_back(divergenceIn(trace));
    for (const auto [outer, blocks] : enumerate(insides_))
      if (blocks.test(block))
        summary.enclosing.push_back(outer);
    for (const unsigned member : inside.set_bits())
      summary.positions.insert_range(map_range(*program_.blocks[member].block, positionOf));
    summaries_.push_back(std::move(summary));
    insides_.push_back(inside);
  }

  const Program &program_;
  Experiments &experiments_;
  const SourceMap &source_;
  std::vector<BranchSummary> summaries_;
  /// By summary: the blocks that hang on it.
  std::vector<BitVector> insides_;
};

} // namespace

std::vector<BranchSummary> summarizeBranches(const Program &program, Experiments &experiments,
                                             const SourceMap &source) {
  return Summarizer(program, experiments, source).run();
}

} // namespace lanelint
