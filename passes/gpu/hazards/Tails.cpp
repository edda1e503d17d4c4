// Searches a launch for overruns and dropped remainders. Either is a difference between two runs:
// sizes that fill the grid exactly are fine, and ragged ones are not. That keeps sizes whose
// relation the host does not show from raising alarms.
#include "core/Text.h"
#include "passes/gpu/hazards/Search.h"

#include <llvm/IR/InstIterator.h>

#include <cmath>

namespace lanelint {

using namespace llvm;
using Values = Edges::Values;

namespace {

/// The instructions that read one of a kernel's indices or sizes, and all computed from those.
DenseSet<const Value *> dependents(const Function &kernel, Builtin::Kind kind, unsigned axis) {
  SetVector<const Value *> found;
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      if (const Builtin builtin = classifyCall(*call); builtin.kind == kind && builtin.axis == axis)
        found.insert(call);
  for (size_t next = 0; next < found.size(); ++next)
    found.insert_range(found[next]->users());
  return {found.begin(), found.end()};
}

class TailSearch {
public:
  TailSearch(Edges &edges, const SourceMap &source, Hazards &hazards)
      : edges_(edges), program_(edges.program()), valuer_(edges.valuer()), source_(source),
        hazards_(hazards) {}

  void run() {
    const Probe &round = edges_.probe(edges_.round());
    findCertainOverruns(round);
    if (!round.complete)
      return;
    for (const Tiling &tiling : edges_.tilings()) {
      if (tiling.roundsUp) {
        findOverruns(tiling, round);
        findLikelyOverruns(tiling, round);
      }
      // A caller that chooses the block as well as the size can choose one that divides it.
      if (!edges_.blockIsConstant())
        continue;
      const long double size = edges_.round()[tiling.unknown];
      if (const auto above = edges_.firstAllowed(
              edges_.round(), tiling.unknown,
              {size + 1, size + 2, size + 4, size + 8, size + std::floor(tiling.tile / 2)}))
        findDropped(tiling.axis, *above, &tiling);
    }
    for (const auto [axis, side] : enumerate(valuer_.launch().grid))
      if (side->isConstant() && edges_.gridUnknowns(edges_.round()) == 0 &&
          !edges_.handlesConstantRest(axis))
        findDropped(axis, edges_.round(), nullptr);
  }

private:
  struct Size {
    std::int64_t bytes;
    UnknownSet unknowns;
  };

  [[nodiscard]] std::optional<Size> sizeOf(const AccessEvidence &access,
                                           const Values &values) const {
    const Term *allocation = access.array ? valuer_.allocationOf(*access.array, values) : nullptr;
    const long double bytes = allocation ? valuer_.evaluate(*allocation->bytes, values) : 0;
    if (!allocation || bytes <= 0 || bytes > 0x1p40L)
      return std::nullopt;
    return Size{static_cast<std::int64_t>(bytes), valuer_.unknownsIn(*allocation->bytes, values)};
  }

  /// What the branches on the block's index along an axis depend on; empty if there are none.
  [[nodiscard]] std::optional<UnknownSet> guardsOn(unsigned axis, const Probe &probe) const {
    const auto indexed = dependents(program_.function, Builtin::Kind::BlockIndex, axis);
    std::optional<UnknownSet> found;
    for (const auto [block, unknowns] : zip(program_.blocks, probe.branchUnknowns))
      if (block.condition != kNone && indexed.contains(block.block->getTerminator()))
        found = found.value_or(0) | unknowns;
    return found;
  }

  /// Finds what a guard would have to compare the thread's index with.
  void describeCount(Overrun &overrun, const Tiling *tiling, const Probe &probe) const {
    const Launch &launch = valuer_.launch();
    const auto threads = [&](const Values &values) {
      return valuer_.evaluate(*launch.grid[overrun.axis], values) * probe.block[overrun.axis];
    };
    const Values &round = edges_.round();
    const auto isCount = [&](const Term &given) {
      if (!tiling) {
        const long double surplus = threads(round) - valuer_.evaluate(given, round);
        return given.isConstant() && surplus > 0 && surplus < probe.block[overrun.axis];
      }
      const Values less = edges_.with(round, tiling->unknown, round[tiling->unknown] - 1);
      return valuer_.evaluate(given, round) == threads(round) &&
             valuer_.evaluate(given, less) < threads(round);
    };
    for (const auto &[id, given] : launch.arguments)
      if (!overrun.sizeParameter && id.offset == 0 && valuer_.covers(*given) && isCount(*given))
        overrun.sizeParameter = id.index;
    overrun.hasThreadForEach =
        overrun.sizeParameter || !tiling || round[tiling->unknown] == threads(round);
  }

  void addOverrun(size_t index, const Probe &probe, const Values &values, Size size,
                  const Tiling *tiling) {
    const AccessEvidence &access = probe.accesses[index];
    Overrun overrun{edges_.describe(index, access, source_),
                    {edges_.describe(values, size.unknowns), access.furthest.block,
                     probe.threadOf(access.furthest.number)},
                    static_cast<std::uint64_t>(size.bytes),
                    static_cast<std::uint64_t>(access.reach - size.bytes)};
    if (tiling) {
      overrun.size = edges_.nameOf(tiling->unknown);
      overrun.axis = tiling->axis;
    }
    describeCount(overrun, tiling, probe);
    overrun.tested = guardsOn(overrun.axis, probe).has_value();
    if (!sizeOf(access, values))
      overrun.witness.assumptions.push_back(text(
          "{0} is taken to grow in step with {1}, without padding, because its allocation is not "
          "in sight",
          overrun.access.array.empty() ? "the array" : quote(overrun.access.array), overrun.size));
    hazards_.overruns.push_back(std::move(overrun));
  }

  /// With constants, or with one size that decides everything, a single run is proof.
  void findCertainOverruns(const Probe &probe) {
    const Tiling *tiling = edges_.tilings().size() == 1 ? &edges_.tilings().front() : nullptr;
    const UnknownSet size = tiling ? edges_.namesakes(tiling->unknown) : 0;
    for (const auto [index, access] : enumerate(probe.accesses)) {
      const auto allocated = sizeOf(access, edges_.round());
      if (!allocated || access.reach <= allocated->bytes ||
          (allocated->unknowns == 0) != (size == 0))
        continue;
      UnknownSet involved =
          allocated->unknowns | access.unknowns | edges_.gridUnknowns(edges_.round());
      for (unsigned block = program_.accesses[index].block; block != kNone;
           block = program_.blocks[block].dominator)
        involved |= probe.branchUnknowns[block];
      if ((involved & ~size) == 0)
        addOverrun(index, probe, edges_.round(), *allocated, tiling);
    }
  }

  void findOverruns(const Tiling &tiling, const Probe &round) {
    const auto ragged = nearlyEmptyBlock(edges_, tiling);
    if (!ragged || none_of(round.accesses, [&](const AccessEvidence &access) {
          return sizeOf(access, *ragged).has_value();
        }))
      return;
    const Probe &probe = edges_.probe(*ragged);
    const UnknownSet guards = guardsOn(tiling.axis, probe).value_or(0);
    for (const auto [index, access, before] : enumerate(probe.accesses, round.accesses)) {
      const auto size = sizeOf(access, *ragged);
      const auto roundSize = sizeOf(access, edges_.round());
      // A guard on some other size may be just what keeps it inside.
      if (size && roundSize && access.reach > size->bytes &&
          before.possibleReach <= roundSize->bytes &&
          (guards & ~(size->unknowns | edges_.gridUnknowns(*ragged))) == 0)
        addOverrun(index, probe, *ragged, *size, &tiling);
    }
  }

  /// Whether what the grid divides up has been rounded already, as the arrays then will have been.
  [[nodiscard]] bool isPadded(const Term &side, const Values &ragged) const {
    if (side.op == Term::Op::Divide || side.op == Term::Op::ShiftRight)
      return valuer_.evaluate(*side.operands[0], ragged) ==
             valuer_.evaluate(*side.operands[0], edges_.round());
    return all_of(side.operands, [&](const TermRef &part) { return isPadded(*part, ragged); });
  }

  /// An array that is not allocated in sight, in a kernel that pays no heed to the size.
  void findLikelyOverruns(const Tiling &tiling, const Probe &round) {
    const long double size = edges_.round()[tiling.unknown];
    const auto half =
        edges_.firstAllowed(edges_.round(), tiling.unknown, {size - std::floor(tiling.tile / 2)});
    const auto twice = edges_.firstAllowed(edges_.round(), tiling.unknown, {2 * size});
    if (!half || !twice || guardsOn(tiling.axis, round) ||
        isPadded(*valuer_.launch().grid[tiling.axis], *half))
      return;
    long double items = 1;
    for (const Tiling &each : edges_.tilings())
      items *= edges_.round()[each.unknown];
    // Input that packs many items into one record comes in whole records.
    for (const auto [index, access, whole] : enumerate(program_.accesses, round.accesses))
      if (access.operation.op == AccessOp::Load && whole.reach > 0 && whole.reach < items &&
          whole.reach < edges_.probe(*twice).accesses[index].reach)
        return;
    for (const auto [index, whole] : enumerate(round.accesses)) {
      if (whole.reach < items || sizeOf(whole, edges_.round()) ||
          edges_.probe(*twice).accesses[index].reach != 2 * whole.reach)
        continue;
      const Probe &probe = edges_.probe(*half);
      const auto needed = static_cast<std::int64_t>(whole.reach * (*half)[tiling.unknown] / size);
      if (probe.accesses[index].reach > needed)
        addOverrun(index, probe, *half, {needed, edges_.gridUnknowns(*half)}, &tiling);
    }
  }

  /// How far any access may reach into the array of this one; empty if that is not known.
  static std::optional<std::int64_t> coverage(const Probe &probe, const AccessEvidence &access) {
    std::int64_t reach = 0;
    for (const AccessEvidence &other : probe.accesses)
      if (other.array == access.array) {
        if (other.inexact)
          return std::nullopt;
        reach = std::max(reach, other.possibleReach);
      }
    return reach;
  }

  /// Whether an allocation is used to its end at round sizes, and not in `probe`.
  bool leavesAllocation(const AccessEvidence &access, const Probe &probe, const Values &values,
                        unsigned axis) {
    const auto size = sizeOf(access, values);
    const auto roundSize = sizeOf(access, edges_.round());
    const auto covered = coverage(probe, access);
    if (!size || !roundSize || !covered || *covered == 0 || *covered >= size->bytes)
      return false;
    // A stride that the host derives, and divides the grid by, may step over the end on purpose.
    bool strides = false;
    forEachLane(access.unknowns & edges_.gridUnknowns(values) & ~size->unknowns,
                [&](unsigned unknown) { strides |= !valuer_.unknowns()[unknown].term->isInput; });
    if (strides)
      return false;
    if (values != edges_.round())
      return (size->unknowns & ~edges_.unconstrained()) == 0 &&
             coverage(edges_.probe(edges_.round()), access) == roundSize->bytes;
    // What is left is less than the share of one block.
    return valuer_.launch().grid[axis]->roundedDown && size->unknowns == 0 &&
           size->bytes - *covered < *covered / probe.grid[axis];
  }

  void findDropped(unsigned axis, const Values &values, const Tiling *tiling) {
    const auto grid = [&](const Values &sizes) {
      return valuer_.evaluate(*valuer_.launch().grid[axis], sizes);
    };
    if (grid(values) != grid(edges_.round()) ||
        dependents(program_.function, Builtin::Kind::BlockIndex, axis).empty())
      return;
    const Probe &probe = edges_.probe(values);
    const bool strides = !dependents(program_.function, Builtin::Kind::GridSize, axis).empty();
    if (!probe.complete || (strides && !probe.everyBlock))
      return;
    const auto guards = guardsOn(axis, probe);
    const UnknownSet sizes = edges_.gridUnknowns(values);
    std::optional<Probe> beyond;
    if (guards && (*guards & ~sizes) == 0 && !strides)
      beyond = edges_.probeBeyond(values, axis);
    for (const auto [index, access] : enumerate(probe.accesses)) {
      // The guard would let part of one more block through, to elements that nothing else reaches.
      const bool guarded =
          beyond && access.array &&
          beyond->accesses[index].reach > coverage(probe, access).value_or(INT64_MAX) &&
          beyond->accesses[index].threads * blocksRunOf(probe.grid[axis]) < access.threads;
      if (!guarded && !leavesAllocation(access, probe, values, axis))
        continue;
      DroppedTail dropped{edges_.describe(index, access, source_),
                          {edges_.describe(values, sizes)},
                          axis,
                          probe.grid[axis],
                          guarded};
      if (tiling && (edges_.unconstrained() & Valuer::bit(tiling->unknown)) == 0)
        dropped.witness.assumptions.push_back(
            text("{0} is taken to be any number, as the kernel's guard suggests",
                 edges_.nameOf(tiling->unknown)));
      hazards_.droppedTails.push_back(std::move(dropped));
    }
  }

  Edges &edges_;
  const Program &program_;
  const Valuer &valuer_;
  const SourceMap &source_;
  Hazards &hazards_;
};

} // namespace

std::optional<Values> nearlyEmptyBlock(const Edges &edges, const Tiling &tiling) {
  SmallVector<long double> sizes;
  for (std::uint64_t rest = 1; rest < tiling.tile; rest *= 2)
    sizes.push_back(edges.round()[tiling.unknown] - tiling.tile + rest);
  return edges.firstAllowed(edges.round(), tiling.unknown, sizes);
}

void findMissingTails(Edges &edges, const SourceMap &source, Hazards &hazards) {
  if (edges.launchKnown())
    TailSearch(edges, source, hazards).run();
}

} // namespace lanelint
