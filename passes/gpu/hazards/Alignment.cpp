// Searches a launch for misaligned wide accesses. A size is taken to keep the alignment, unless the
// code shows that it may be any number.
#include "core/Text.h"
#include "passes/gpu/hazards/Search.h"

#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Operator.h>

namespace lanelint {

using namespace llvm;
using Values = Edges::Values;

namespace {

constexpr unsigned kMostOddSizes = 3;

/// Whether an address is only ever stepped in multiples of the access's width.
bool stepsWhole(const MemoryOperation &operation, const DataLayout &layout) {
  const Value *pointer = operation.address->stripPointerCasts();
  for (; const auto *element = dyn_cast<GEPOperator>(pointer);
       pointer = element->getPointerOperand()->stripPointerCasts()) {
    SmallMapVector<Value *, APInt, 4> scales;
    APInt constant(64, 0);
    if (layout.getIndexTypeSizeInBits(element->getType()) != 64 ||
        !element->collectOffset(layout, 64, scales, constant) ||
        any_of(make_second_range(scales),
               [&](const APInt &scale) { return scale.srem(operation.bytes) != 0; }))
      return false;
  }
  // The launch may offset a pointer to narrower elements before it casts it.
  return isa<GlobalVariable>(pointer) || operation.bytes <= 4;
}

class AlignmentSearch {
public:
  AlignmentSearch(Edges &edges, const SourceMap &source, Hazards &hazards)
      : edges_(edges), program_(edges.program()), valuer_(edges.valuer()), source_(source),
        hazards_(hazards) {}

  void run(bool hypothetical) {
    if (valuer_.launch().where && !edges_.launchKnown())
      return;
    const DataLayout &layout = program_.function.getDataLayout();
    const Probe &usual = edges_.probe(edges_.usual());
    UnknownSet suspects = 0;
    for (const auto [index, access] : enumerate(usual.accesses))
      if (access.misplaced && survivesLargerSizes(index))
        add(index, usual, edges_.usual());
      else if (!access.misplaced && !stepsWhole(program_.accesses[index].operation, layout))
        suspects |= access.unknowns;
    suspects &= edges_.unconstrained();
    for (unsigned tried = 0; suspects != 0 && tried < kMostOddSizes; ++tried) {
      const size_t unknown = firstLane(suspects);
      suspects &= ~edges_.namesakes(unknown);
      tryOddSize(unknown, usual, hypothetical);
    }
  }

private:
  /// A quotient of two sizes may have come out too small to keep the alignment.
  bool survivesLargerSizes(size_t index) {
    bool survives = true;
    forEachLane(edges_.probe(edges_.usual()).accesses[index].unknowns, [&](unsigned unknown) {
      const auto larger =
          survives ? edges_.firstAllowed(edges_.usual(), unknown, {16 * edges_.usual()[unknown]})
                   : std::nullopt;
      survives = larger && edges_.probe(*larger).accesses[index].misplaced;
    });
    return survives;
  }

  void tryOddSize(size_t unknown, const Probe &usual, bool hypothetical) {
    const long double size = edges_.usual()[unknown];
    const auto odd =
        edges_.firstAllowed(edges_.usual(), unknown, {size + 1, size + 2, size + 4, size + 8});
    // A size that sets the block's is limited in ways that are not in sight.
    if (!odd || any_of(valuer_.launch().block, [&](const TermRef &side) {
          return side && valuer_.evaluate(*side, *odd) != valuer_.evaluate(*side, edges_.usual());
        }))
      return;
    const Probe &probe = edges_.probe(*odd);
    const bool hasTail =
        usual.complete && any_of(zip(probe.accesses, usual.accesses), [](const auto &pair) {
          return std::get<0>(pair).likelyThreads > 0 && std::get<1>(pair).likelyThreads == 0 &&
                 !std::get<0>(pair).misplaced;
        });
    for (const auto [index, access] : enumerate(probe.accesses)) {
      if (!access.misplaced || usual.accesses[index].misplaced ||
          (access.unknowns & edges_.namesakes(unknown)) == 0)
        continue;
      const bool laidOutHere = access.array ? valuer_.allocationOf(*access.array, *odd) != nullptr
                                            : edges_.launchKnown();
      // Single elements that only an odd size reaches are the kernel's own way out.
      const bool isFallback =
          usual.accesses[index].likelyThreads == 0 && program_.accesses[index].operation.bytes <= 4;
      const bool meant =
          (hasTail && !isFallback) || (laidOutHere && valuer_.unknowns()[unknown].term->isInput);
      if (!meant && !hypothetical)
        continue;
      Misalignment &added = add(index, probe, *odd);
      added.size = edges_.nameOf(unknown);
      added.hypothetical = !meant;
    }
  }

  Misalignment &add(size_t index, const Probe &probe, const Values &values) {
    const AccessEvidence &access = probe.accesses[index];
    const ThreadId thread = access.misplaced.value_or(ThreadId());
    const unsigned bytes = program_.accesses[index].operation.bytes;
    Misalignment found{
        edges_.describe(index, access, source_),
        {edges_.describe(values, access.unknowns), thread.block, probe.threadOf(thread.number)},
        access.misplacedAddress % bytes};
    if (access.threads == 0)
      found.witness.assumptions.emplace_back("the data is taken to lead some thread to it");
    const bool alike = has_single_bit(access.remainders);
    if (access.array) {
      const auto &arguments = valuer_.launch().arguments;
      if (const auto given = arguments.find(*access.array);
          given != arguments.end() && given->second->op != Term::Op::Unknown)
        found.launchOffset = static_cast<std::int64_t>(valuer_.evaluate(*given->second, values) -
                                                       Valuer::kAllocationStart);
      if (alike && !valuer_.allocationOf(*access.array, values))
        found.witness.assumptions.emplace_back(
            "the pointer that comes from the caller is taken to be aligned");
    }
    const auto *array =
        dyn_cast_or_null<GlobalVariable>(program_.memory.placeOf(access.misplacedAddress).object);
    if (array && alike && program_.memory.sharedOffsetOf(*array) % bytes == found.remainder) {
      found.looseArray = variableName(*array);
      found.witness.assumptions.emplace_back(
          "shared arrays are taken to lie in the order of their declarations");
    }
    return hazards_.misalignments.emplace_back(std::move(found));
  }

  Edges &edges_;
  const Program &program_;
  const Valuer &valuer_;
  const SourceMap &source_;
  Hazards &hazards_;
};

} // namespace

void findMisalignments(Edges &edges, const SourceMap &source, bool hypothetical, Hazards &hazards) {
  AlignmentSearch(edges, source, hazards).run(hypothetical);
}

} // namespace lanelint
