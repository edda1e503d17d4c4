// Searches a launch for faults in its shared and local arrays: chooses the sizes for SharedWatch,
// and keeps what does not hang on a guess.
#include "core/Text.h"
#include "passes/gpu/evaluator/AccessSummaries.h"
#include "passes/gpu/hazards/Search.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {

using namespace llvm;

namespace {

using Values = Edges::Values;

/// The counters and the indices that a value is computed from.
struct Sources {
  explicit Sources(const Value &value) {
    SetVector<const Value *> seen;
    seen.insert(&value);
    for (size_t next = 0; next < seen.size(); ++next) {
      const auto *instruction = dyn_cast<Instruction>(seen[next]);
      if (!instruction)
        continue;
      if (isa<PHINode>(instruction))
        counters.insert(instruction);
      if (const auto *call = dyn_cast<CallBase>(instruction)) {
        hasThread |= classifyCall(*call).kind == Builtin::Kind::ThreadIndex;
        hasBlock |= classifyCall(*call).kind == Builtin::Kind::BlockIndex;
      }
      seen.insert_range(instruction->operand_values());
    }
  }

  SmallPtrSet<const Value *, 4> counters;
  bool hasThread = false;
  bool hasBlock = false;
};

std::int64_t elementBytesOf(const Value &array, const DataLayout &layout) {
  Type *type = isa<AllocaInst>(array) ? cast<AllocaInst>(array).getAllocatedType()
                                      : cast<GlobalVariable>(array).getValueType();
  while (type->isArrayTy())
    type = type->getArrayElementType();
  return std::max<std::int64_t>(1, layout.getTypeAllocSize(type).getFixedValue());
}

class ArraySearch {
public:
  ArraySearch(Edges &edges, const SourceMap &source, const Experiments &experiments,
              const Target &target, Hazards &hazards)
      : edges_(edges), program_(edges.program()), valuer_(edges.valuer()), source_(source),
        warpSize_(target.warpSize),
        blockIsGuessed_(experiments.blockSource() == Experiments::BlockSource::Guess),
        rivals_(experiments.rivalBlocks()), hazards_(hazards) {
    // The kernel may be meant for a single warp.
    if (blockIsGuessed_ && volume(experiments.block()) == experiments.block()[0])
      rivals_.push_back({warpSize_, 1, 1});
  }

  void run() {
    search(edges_.round());
    for (const Tiling &tiling : edges_.tilings())
      if (const auto ragged = nearlyEmptyBlock(edges_, tiling);
          ragged && tiling.roundsUp && program_.memory.hasShared())
        search(*ragged);
  }

private:
  void search(const Values &values) {
    const Probe &probe = edges_.probe(values);
    for (const auto [index, extent] : enumerate(probe.extents))
      if (extent.array && !valuer_.launch().doubtful)
        checkBounds(index, extent, probe, values);
    for (const SharedEvidence &evidence : probe.shared)
      if (!seen_.contains({evidence.access, evidence.other}))
        checkShared(evidence, probe, values);
  }

  /// The assumed sizes that decide which elements an access touches. A test of the position in the
  /// whole grid does not.
  [[nodiscard]] UnknownSet deciders(unsigned index, const Probe &probe) const {
    const Program::Access &access = program_.accesses[index];
    const Sources address(*access.operation.address);
    UnknownSet found = probe.accesses[index].unknowns;
    for (unsigned block = program_.blocks[access.block].dominator; block != kNone;
         block = program_.blocks[block].dominator) {
      if (probe.branchUnknowns[block] == 0)
        continue;
      const Sources test(*program_.blocks[block].block->getTerminator()->getOperand(0));
      const bool sharesCounter =
          any_of(test.counters, [&](const Value *each) { return address.counters.contains(each); });
      if (sharesCounter || (test.counters.empty() && !test.hasBlock))
        found |= probe.branchUnknowns[block];
    }
    return found;
  }

  /// A size that is guessed, and not merely one of those that a caller may pass, is an assumption.
  [[nodiscard]] Witness witnessOf(const ThreadId &thread, UnknownSet unknowns, const Probe &probe,
                                  const Values &values) const {
    Witness witness{
        edges_.describe(values,
                        unknowns | (values == edges_.round() ? 0 : edges_.gridUnknowns(values))),
        thread.block, probe.threadOf(thread.number)};
    if (unknowns != 0)
      witness.assumptions.push_back(
          text("{0} is taken to be possible", edges_.describe(values, unknowns)));
    if (valuer_.launch().doubtful)
      witness.assumptions.emplace_back("the launch is taken to run");
    return witness;
  }

  void checkBounds(unsigned index, const Extent &extent, const Probe &probe, const Values &values) {
    const DataLayout &layout = program_.function.getDataLayout();
    const auto *variable = dyn_cast<GlobalVariable>(extent.array);
    const TermRef &given = valuer_.launch().sharedBytes;
    const bool isDynamic = variable && isDynamicArray(*variable);
    if (variable && variable->isDeclaration() && !isDynamic)
      return;
    if (isDynamic && (!edges_.launchKnown() || !given || !valuer_.covers(*given)))
      return;
    auto bytes = static_cast<std::int64_t>(isDynamic ? valuer_.evaluate(*given, values) : 0);
    if (!isDynamic)
      bytes = layout
                  .getTypeAllocSize(variable ? variable->getValueType()
                                             : cast<AllocaInst>(extent.array)->getAllocatedType())
                  .getFixedValue();
    if ((extent.begin >= 0 && extent.end <= bytes) || outside_.contains(index))
      return;
    // A guess counts only if the size of the array follows it.
    UnknownSet guesses = deciders(index, probe);
    const UnknownSet sized = isDynamic ? valuer_.unknownsIn(*given, values) : 0;
    if (blockIsGuessed_ && !isDynamic)
      return;
    for (const TermRef &side : valuer_.launch().block)
      guesses |= blockIsGuessed_ ? valuer_.unknownsIn(*side, values) : 0;
    if (guesses != sized)
      return;
    const bool isBelow = extent.begin < 0;
    const std::int64_t elementBytes = elementBytesOf(*extent.array, layout);
    outside_.insert(index);
    hazards_.outOfBounds.push_back(
        {describeAccess(program_.accesses[index], source_),
         witnessOf(isBelow ? extent.lowest : extent.highest, guesses, probe, values),
         variableName(*extent.array),
         divideFloorSigned(isBelow ? extent.begin : extent.end - 1, elementBytes), bytes,
         elementBytes, isDynamic});
  }

  /// A thread past the end of the data may read anything, since its result is dropped.
  [[nodiscard]] bool isSurplus(const SharedEvidence &evidence, const Values &values) const {
    return values != edges_.round() && !evidence.readerStores;
  }

  void checkShared(const SharedEvidence &evidence, const Probe &probe, const Values &values) {
    const bool isRace = evidence.other != kNone;
    const UnknownSet guesses =
        deciders(evidence.access, probe) | (isRace ? deciders(evidence.other, probe) : 0);
    if (!isRace &&
        (!outside_.empty() || blockIsGuessed_ || valuer_.launch().doubtful || guesses != 0 ||
         isSurplus(evidence, values) || !probe.syncs.empty() || hasGuessedStores(probe)))
      return;
    // What a guessed size makes overlap is no race.
    if (isRace &&
        (probe.accesses[evidence.access].unknowns != probe.accesses[evidence.other].unknowns))
      return;
    const auto recurs = [&](const Shape &block) {
      return any_of(edges_.probe(values, block).shared, [&](const SharedEvidence &other) {
        return other.access == evidence.access && other.other == evidence.other;
      });
    };
    const AddressSpace::Place place = program_.memory.placeOf(evidence.address);
    if (!place.object || !all_of(rivals_, recurs))
      return;
    seen_.insert({evidence.access, evidence.other});
    SharedFault fault{describeAccess(program_.accesses[evidence.access], source_),
                      std::nullopt,
                      witnessOf(evidence.thread, guesses, probe, values),
                      probe.threadOf(evidence.otherThread),
                      variableName(*place.object),
                      place.offset /
                          elementBytesOf(*place.object, program_.function.getDataLayout()),
                      evidence.thread.number / warpSize_ == evidence.otherThread / warpSize_,
                      evidence.barrier};
    if (isRace)
      fault.other = describeAccess(program_.accesses[evidence.other], source_);
    hazards_.sharedFaults.push_back(std::move(fault));
  }

  /// Whether other sizes might have more of shared memory written.
  [[nodiscard]] bool hasGuessedStores(const Probe &probe) const {
    return any_of(enumerate(program_.accesses), [&](const auto &each) {
      const MemoryOperation &operation = each.value().operation;
      return operation.op == AccessOp::Store && originOf(*operation.address) == Region::Shared &&
             deciders(each.index(), probe) != 0;
    });
  }

  Edges &edges_;
  const Program &program_;
  const Valuer &valuer_;
  const SourceMap &source_;
  unsigned warpSize_;
  bool blockIsGuessed_;
  SmallVector<Shape> rivals_;
  Hazards &hazards_;
  /// What has been reported: pairs of accesses, and accesses out of bounds.
  std::set<std::pair<unsigned, unsigned>> seen_;
  std::set<unsigned> outside_;
};

} // namespace

void findArrayFaults(Edges &edges, const SourceMap &source, const Experiments &experiments,
                     const Target &target, Hazards &hazards) {
  const bool hasArrays = any_of(edges.program().accesses, [](const Program::Access &access) {
    return originOf(*access.operation.address) != Region::Global;
  });
  if (hasArrays && (!edges.valuer().launch().where || edges.valuer().admits(edges.usual())))
    ArraySearch(edges, source, experiments, target, hazards).run();
}

} // namespace lanelint
