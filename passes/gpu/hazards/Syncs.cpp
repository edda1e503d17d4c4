// Searches a launch for barriers, shuffles and votes that some threads miss: chooses the sizes for
// SyncWatch, and finds the source lines of what it sees.
#include "core/Text.h"
#include "passes/gpu/hazards/Search.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace lanelint {

using namespace llvm;
using Values = Edges::Values;

namespace {

constexpr unsigned kMostRaggedSizes = 3;
/// It ends inside the first block of any grid.
constexpr long double kSmallSize = 33;

bool hasSyncs(const Program &program) {
  return any_of(program.blocks, [](const Program::Block &block) {
    return any_of(block.steps, [](const Program::Step &step) {
      return step.builtin.waits != Builtin::Waits::Nobody;
    });
  });
}

/// Returns false if the user's code has no part in it.
bool place(SyncFault &fault, const SyncEvidence &evidence, const Program &program,
           const SourceMap &source) {
  const DILocation *line = evidence.call->getDebugLoc();
  fault.frames = source.frames(line);
  if (fault.frames.empty())
    return false;
  if (const CallSite *call = source.call(fault.frames.front().where))
    fault.name = call->callee;
  if (evidence.unwrittenRead)
    fault.unwrittenRead = source.place(*evidence.unwrittenRead);
  if (!evidence.branch)
    // A library that works out its own mask knows which of the values it may use.
    return fault.kind != SyncFault::Kind::NoSuchLane || fault.name.starts_with("__");
  const DILocation *branch = evidence.branch->getDebugLoc();
  if (!branch || source.userFrame(branch) != branch)
    return false;
  fault.statement = source.deciding(source.place(branch));
  fault.divergence = fault.statement ? fault.statement->where : source.place(branch);
  fault.nested = fault.statement && any_of(fault.frames, [&](const Frame &frame) {
                   return fault.statement->whole.contains(frame.where);
                 });
  // A `continue` passes over a later barrier of its loop.
  const Loop *loop = program.loopInfo.getLoopFor(evidence.branch->getParent());
  fault.nested |= fault.isBarrier && loop && loop->contains(evidence.call) &&
                  !loop->isLoopExiting(evidence.branch->getParent());
  return fault.nested || fault.kind != SyncFault::Kind::ByData;
}

} // namespace

void findSyncFaults(Edges &edges, const SourceMap &source, ArrayRef<Shape> rivalBlocks,
                    Hazards &hazards) {
  const Launch &launch = edges.valuer().launch();
  if (!hasSyncs(edges.program()) || (launch.where && !edges.valuer().admits(edges.usual())))
    return;
  std::vector<Values> scenarios{edges.round()};
  const Probe &round = edges.probe(edges.round());
  UnknownSet sizes = 0;
  for (const UnknownSet unknowns : round.branchUnknowns)
    sizes |= unknowns & edges.unconstrained();
  for (const TermRef &side : launch.block)
    if (side)
      sizes &= ~edges.valuer().unknownsIn(*side, edges.round());
  for (const Tiling &tiling : edges.tilings())
    if (const auto ragged = nearlyEmptyBlock(edges, tiling); ragged && tiling.roundsUp) {
      scenarios.push_back(*ragged);
      sizes &= ~edges.namesakes(tiling.unknown);
    }
  while (sizes != 0 && scenarios.size() <= kMostRaggedSizes && edges.round().size() < 64) {
    const size_t unknown = firstLane(sizes);
    sizes &= ~edges.namesakes(unknown);
    const long double size = edges.round()[unknown];
    if (const auto ragged =
            edges.firstAllowed(edges.round(), unknown, {kSmallSize, size - 1, size - 4, size - 32}))
      scenarios.push_back(*ragged);
  }

  for (const Values &values : scenarios) {
    const Probe &probe = edges.probe(values);
    for (const SyncEvidence &evidence : probe.syncs) {
      const auto recurs = [&](const Shape &block) {
        return any_of(edges.probe(values, block).syncs,
                      [&](const SyncEvidence &other) { return other.call == evidence.call; });
      };
      SyncFault fault = evidence.fault;
      if (fault.kind == SyncFault::Kind::NoSuchLane && !edges.blockIsConstant())
        continue;
      if ((evidence.unknowns & ~edges.unconstrained()) != 0 ||
          !place(fault, evidence, edges.program(), source) || !all_of(rivalBlocks, recurs))
        continue;
      fault.witness.sizes = edges.describe(values, evidence.unknowns);
      fault.witness.thread = probe.threadOf(evidence.thread);
      fault.other = probe.threadOf(evidence.other);
      hazards.syncFaults.push_back(std::move(fault));
    }
    if (!probe.complete && !probe.refused)
      break;
  }
}

} // namespace lanelint
