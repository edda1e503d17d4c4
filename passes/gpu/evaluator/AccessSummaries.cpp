#include "passes/gpu/evaluator/AccessSummaries.h"

#include "core/Text.h"
#include "passes/Thresholds.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/GlobalVariable.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Below this ratio there is nothing to explain.
constexpr double kNegligibleRatio = 1.05;
constexpr unsigned kMostProbedUnknowns = 4;

/// The indices, in Program::accesses, of the instructions that stand for one source access.
using Copies = SmallVector<unsigned, 4>;

std::string reasonFor(Doubt doubt) {
  switch (doubt) {
  case Doubt::GroupData:
  case Doubt::LaneData:
    return "the address depends on data that the lanes load";
  case Doubt::UniformData:
  case Doubt::Spacing:
    return "the distance between lanes depends on a value that is not known";
  case Doubt::Condition:
    return "the address depends on a condition that is not known";
  case Doubt::Unmodelled:
    return "the address comes from an atomic, or from a call or assembly that is not modelled";
  default:
    return "the address depends on a parameter that is not known";
  }
}

AccessTrace combine(const Trace &trace, ArrayRef<unsigned> copies) {
  AccessTrace sum;
  for (const unsigned copy : copies) {
    const AccessTrace &next = trace.accesses[copy];
    if (next.requests == 0)
      continue;
    sum.space = next.space;
    sum.requests += next.requests;
    sum.lanes += next.lanes;
    sum.coupledCost += next.coupledCost;
    sum.total = {sum.total.actual + next.total.actual, sum.total.ideal + next.total.ideal};
    sum.doubt = std::max(sum.doubt, next.doubt);
    sum.unknowns |= next.unknowns;
    sum.gather = std::max(sum.gather, next.gather);
    sum.uniformRequests += next.uniformRequests;
    sum.dataDecidesLanes |= next.dataDecidesLanes;
    sum.varyingBits |= next.varyingBits;
    sum.shortestStep = std::min(sum.shortestStep, next.shortestStep);
    if (const LaneMask both = sum.witness.active & next.witness.active) {
      // Unrolled iterations are separate instructions.
      const std::uint64_t step = AbsoluteDifference(sum.witness.addresses[firstLane(both)],
                                                    next.witness.addresses[firstLane(both)]);
      sum.shortestStep = step != 0 ? std::min(sum.shortestStep, step) : sum.shortestStep;
      sum.varyingBits |= step;
    }
    if (sum.witness.active == 0 || next.witnessCost.actual - next.witnessCost.ideal >
                                       sum.witnessCost.actual - sum.witnessCost.ideal) {
      sum.witness = next.witness;
      sum.witnessCost = next.witnessCost;
    }
  }
  return sum;
}

bool hasFigures(const AccessTrace &trace) {
  return trace.requests > 0 && trace.doubt == Doubt::None;
}

/// The structs that an address steps through, by the IR's names.
std::vector<RecordUse> recordsInAddress(const Value *address, const DataLayout &layout) {
  std::vector<RecordUse> records;
  for (; const auto *element = dyn_cast<GEPOperator>(address);
       address = element->getPointerOperand())
    for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index)
      if (auto *record = dyn_cast<StructType>(index.getIndexedType());
          record && record->hasName() && !isa<Constant>(index.getOperand()))
        records.push_back({record->getName().split('.').second.split('.').first.str(),
                           layout.getTypeAllocSize(record)});
  return records;
}

/// `call` is the one through which `base` is accessed, and may be null.
std::string callersNameFor(const Value &base, const CallSite *call) {
  if (call && !call->object.empty())
    return StringRef(call->object).split('[').first.str();
  const auto *field = dyn_cast<LoadInst>(&base);
  return variableName(field ? *getUnderlyingObject(field->getPointerOperand()) : base);
}

class Summarizer {
public:
  Summarizer(const Program &program, Experiments &experiments, const SourceMap &source)
      : program_(program), experiments_(experiments), source_(source) {}

  std::vector<AccessSummary> run() {
    using Key = std::tuple<std::vector<Location>, AccessOp, unsigned, const AccessSite *, bool>;
    std::map<Key, size_t> indices;
    std::vector<AccessSummary> summaries;
    std::vector<Copies> copies;
    const Trace &usual = trace(experiments_.sizeScenarios().front());
    for (const auto [index, access] : enumerate(program_.accesses)) {
      AccessSummary summary = describeAccess(access, source_);
      if (summary.frames.empty())
        continue;
      std::vector<Location> chain;
      for (const Frame &frame : summary.frames)
        chain.push_back(frame.where);
      // A macro or a line can hold accesses of several kinds at one column.
      const bool known = usual.accesses[index].doubt == Doubt::None;
      const auto [entry, added] = indices.try_emplace(
          {std::move(chain), summary.op,
           summary.bytes * 2 + (summary.space == Space::Shared ? 1 : 0), summary.site, known},
          summaries.size());
      if (added) {
        summaries.push_back(std::move(summary));
        copies.emplace_back();
      }
      copies[entry->second].push_back(index);
      summaries[entry->second].instructions.push_back(access.instruction);
    }
    for (const auto [summary, instructions] : zip(summaries, copies))
      measure(summary, instructions);
    return summaries;
  }

private:
  const Trace &trace(const Scenario &scenario) { return experiments_.run(program_, scenario); }

  /// Whether most lanes were idle only because an assumed size came out small.
  bool starvesLanes(const AccessTrace &traced, const Copies &copies) {
    const std::optional<Scenario> &large = experiments_.largeScenario();
    const AccessTrace other = large ? combine(trace(*large), copies) : AccessTrace();
    return other.requests > 0 && other.lanes / other.requests > 2 * traced.lanes / traced.requests;
  }

  void measure(AccessSummary &summary, const Copies &copies) {
    for (const Scenario &scenario : experiments_.sizeScenarios()) {
      const AccessTrace traced = combine(trace(scenario), copies);
      if (traced.requests == 0 || starvesLanes(traced, copies))
        continue;
      summary.space = traced.space;
      summary.requests = traced.requests;
      summary.meanLanes = traced.lanes / traced.requests;
      if (!hasFigures(traced)) {
        summary.reason = reasonFor(traced.doubt);
        return;
      }
      summary.figures = {traced.total.actual / traced.requests,
                         traced.total.ideal / traced.requests};
      summary.witness = traced.witness;
      summary.coupledCost = traced.coupledCost / traced.requests;
      summary.dataDecidesLanes = traced.dataDecidesLanes;
      summary.lanesWalk = traced.shortestStep <= 2 * std::uint64_t{summary.bytes};
      if (summary.space == Space::Shared)
        summary.shared = sharedArrayOf(traced.witness);
      if (summary.shared && summary.array.empty())
        summary.array = summary.shared->name;
      for (const size_t index : unknownsOf(traced))
        summary.assumptions.push_back(text("{0} is taken to be {1}", nameOf(index),
                                           static_cast<long long>(scenario.values[index])));
      summary.gather = traced.gather;
      if (traced.gather != Gather::None)
        summary.assumptions.emplace_back(
            traced.gather == Gather::Rows
                ? "the lanes are taken to load different indices"
                : "the part of the index that depends on data is taken to stay within a row");
      summary.leastRatio = summary.ratio();
      if (summary.ratio() > kNegligibleRatio) {
        testRivals(summary, copies, scenario);
        testUnknowns(summary, copies, scenario, traced);
        testSwap(summary, copies, scenario);
        // The indices may be a few types, whose rows the lanes share. And no layout brings together
        // one element that data picks from each row.
        summary.doubtful |=
            traced.gather == Gather::Rows || (traced.gather == Gather::WithinRows &&
                                              summary.op == AccessOp::Load && !summary.lanesWalk);
      }
      return;
    }
    summary.reason = "no sampled warp reached it";
  }

  [[nodiscard]] std::optional<SharedArray> sharedArrayOf(const WarpRequest &request) const {
    const std::uint64_t address = request.addresses[firstLane(request.active)];
    const AddressSpace::Place place = program_.memory.placeOf(address);
    const auto *variable = dyn_cast_or_null<GlobalVariable>(place.object);
    if (!variable)
      return std::nullopt;
    SharedArray array{variableName(*variable), address - place.offset};
    Type *type = variable->getValueType();
    for (unsigned depth = 0; type->isArrayTy(); type = type->getArrayElementType())
      array.rowElements = depth++ > 0 ? type->getArrayNumElements() : 0;
    array.elementBytes = variable->getDataLayout().getTypeAllocSize(type);
    array.symbol = variable->getName();
    array.bytes = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
    const Trace &usual = experiments_.run(program_, experiments_.sizeScenarios().front());
    array.crossesRows = usual.crossedRows.contains(variable);
    if (const auto used = usual.usedRowBytes.find(variable); used != usual.usedRowBytes.end())
      array.usedRowBytes = used->second;
    return array;
  }

  [[nodiscard]] SmallVector<size_t> unknownsOf(const AccessTrace &traced) const {
    SmallVector<size_t> indices;
    for (size_t index = 0; index < experiments_.valuer().unknowns().size(); ++index)
      if ((traced.unknowns & Valuer::bit(index)) != 0)
        indices.push_back(index);
    return indices;
  }

  [[nodiscard]] std::string nameOf(size_t unknown) const {
    const std::string &name = experiments_.valuer().unknowns()[unknown].name;
    return name.empty() ? "a value that the host computes" : quote(name);
  }

  /// The ratio in another scenario; empty if that scenario gives the access no figures.
  std::optional<double> ratioIn(const Scenario &scenario, const Copies &copies) {
    const AccessTrace traced = combine(trace(scenario), copies);
    return hasFigures(traced) ? std::optional(traced.total.ratio()) : std::nullopt;
  }

  void testRivals(AccessSummary &summary, const Copies &copies, const Scenario &usual) {
    for (const Scenario &rival : experiments_.rivalScenarios()) {
      const double ratio = ratioIn(rival, copies).value_or(summary.leastRatio);
      if (ratio >= summary.leastRatio || starvesLanes(combine(trace(rival), copies), copies))
        continue;
      summary.leastRatio = ratio;
      if (ratio > kCleanRatio)
        continue;
      if (rival.block != usual.block) {
        summary.unless = text("a {0} block would not have this cost", shapeName(rival.block));
      } else {
        const auto [ours, theirs] = std::ranges::mismatch(usual.values, rival.values);
        if (theirs != rival.values.end())
          summary.unless =
              text("the sizes decide this: with {0} at {1} it does not arise",
                   nameOf(theirs - rival.values.begin()), static_cast<long long>(*theirs));
      }
    }
  }

  /// A size is surely large, but a stride may well be 1, and a pitch in shared memory odd.
  void testUnknowns(AccessSummary &summary, const Copies &copies, const Scenario &usual,
                    const AccessTrace &traced) {
    const Valuer &valuer = experiments_.valuer();
    const SmallVector<size_t> involved = unknownsOf(traced);
    const auto isStride = [&](size_t index) { return !valuer.unknowns()[index].isExtent; };
    unsigned probes = 0;
    for (const size_t index : involved) {
      const Valuer::Unknown &unknown = valuer.unknowns()[index];
      if ((!isStride(index) && summary.space == Space::Global) || ++probes > kMostProbedUnknowns)
        continue;
      Scenario probe = usual;
      const long double unitStride = unknown.isShift ? 0 : 1;
      probe.values[index] = isStride(index) ? unitStride : usual.values[index] + 1;
      if (!valuer.allows(usual.values, probe.values) ||
          ratioIn(probe, copies).value_or(summary.ratio()) > kCleanRatio)
        continue;
      summary.unless = text("{0} decides this: at {1} it does not arise", nameOf(index),
                            static_cast<long long>(probe.values[index]));
      // The only unknown of a launch is its problem size. A lone stride with dense accesses
      // between its multiples is the length of a row.
      const bool alone =
          count_if(valuer.unknowns(), [](const auto &u) { return u.reachesKernel; }) == 1;
      const bool rowLength =
          count_if(involved, isStride) == 1 && (traced.varyingBits & (4 * summary.bytes - 1)) != 0;
      summary.doubtful = isStride(index) && !alone && !rowLength;
      return;
    }
    summary.doubtful = probes > kMostProbedUnknowns;
  }

  void testSwap(AccessSummary &summary, const Copies &copies, const Scenario &usual) {
    if (usual.block[0] == 1 || usual.block[1] == 1 || summary.space != Space::Global)
      return;
    Scenario swapped = usual;
    swapped.lanesAlongY = true;
    const auto cost = [&](const Scenario &scenario) {
      double total = 0;
      double requests = 0;
      for (const AccessTrace &access : trace(scenario).accesses) {
        total += access.total.actual;
        requests += access.requests;
      }
      return total / std::max(requests, 1.0);
    };
    summary.swapHelps =
        ratioIn(swapped, copies).value_or(summary.ratio()) <= summary.ratio() / 1.5 &&
        cost(swapped) < 0.8 * cost(usual) &&
        // Where y is in no wasteful address, the lanes would only repeat each other's reads.
        any_of(
            zip(trace(usual).accesses, trace(swapped).accesses),
            [](const auto &pair) {
              const auto &[now, then] = pair;
              return hasFigures(now) && hasFigures(then) &&
                     then.total.ratio() <= now.total.ratio() / 1.5 &&
                     then.total.ideal >= 0.75 * now.total.ideal;
            });
  }

  const Program &program_;
  Experiments &experiments_;
  const SourceMap &source_;
};

} // namespace

AccessSummary describeAccess(const Program::Access &access, const SourceMap &source) {
  const MemoryOperation &operation = access.operation;
  const bool shared = operation.sharedOffset || originOf(*operation.address) == Region::Shared;
  AccessSummary summary{.frames = source.frames(access.instruction->getDebugLoc().get()),
                        .space = shared ? Space::Shared : Space::Global,
                        .op = operation.op,
                        .bytes = operation.bytes,
                        .transfer = operation.transfer};
  if (summary.frames.empty())
    return summary;
  const auto inLibrary = [&](const Instruction &instruction) {
    return source.userFrame(instruction.getDebugLoc()) != instruction.getDebugLoc();
  };
  const Value *address = operation.address;
  // PTX takes an address in shared memory as a number.
  while (isa<TruncInst, PtrToIntInst>(address))
    address = cast<Instruction>(address)->getOperand(0);
  const auto *indexing = dyn_cast<Instruction>(address->stripInBoundsConstantOffsets());
  summary.byLibrary = inLibrary(*access.instruction);
  const DILocation *line = access.instruction->getDebugLoc().get();
  for (const DILocation *frame = line; frame != source.userFrame(line);
       frame = frame->getInlinedAt())
    summary.libraryCalls.push_back(frame->getScope()->getSubprogram()->getName());
  // An accessor is given its indices by the user.
  const bool isAccessor = summary.byLibrary && summary.libraryCalls.back().starts_with("operator");
  summary.inLibrary = summary.byLibrary && !isAccessor && indexing && inLibrary(*indexing);
  summary.helperFrames = source.helperFrames(line);
  const Value *value =
      isa<StoreInst>(access.instruction) ? access.instruction->getOperand(0) : access.instruction;
  // What the source reads and writes around such an instruction is not its access.
  if (operation.transfer == Transfer::Plain)
    summary.site = source.access(summary.frames.front().where,
                                 {operation.op != AccessOp::Load, value->getType()->isPointerTy(),
                                  operation.bytes, operation.address});
  if (summary.site) {
    summary.array = summary.site->array;
    summary.records = summary.site->records;
  }
  const Value *base = getUnderlyingObject(operation.address, 0);
  if (summary.array.empty())
    summary.array = variableName(*base);
  summary.callersArray =
      callersNameFor(*base, source.call(summary.frames[summary.helperFrames].where));
  if (summary.array.empty())
    summary.array = summary.callersArray;
  append_range(summary.records,
               recordsInAddress(operation.address, access.instruction->getDataLayout()));
  return summary;
}

std::vector<AccessSummary> summarizeAccesses(const Program &program, Experiments &experiments,
                                             const SourceMap &source) {
  return Summarizer(program, experiments, source).run();
}

} // namespace lanelint
