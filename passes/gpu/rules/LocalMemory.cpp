// simt-local-memory: spills, and a thread's own arrays that cannot stay in registers.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/evaluator/AccessSummaries.h"
#include "passes/gpu/rules/KernelRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {
namespace {

using namespace llvm;

/// nvcc keeps arrays of up to this many elements in registers: under any index, and under a
/// counter.
constexpr std::uint64_t kSelectedElements = 4;
constexpr std::uint64_t kUnrolledElements = 16;
/// The same under any index that is only read with.
constexpr std::uint64_t kSelectedReads = 9;
/// The longest array to unroll over.
constexpr std::uint64_t kLongestUnrolled = 64;

/// `Chosen` is a counter that branches move, such as the top of a stack.
enum class Index : std::uint8_t { Unrollable, Counter, Chosen, Dynamic };

/// The type of a thread's own variable, or of a parameter that nvcc copies to one; else null.
Type *ownType(const Value &object) {
  if (const auto *variable = dyn_cast<AllocaInst>(&object))
    return variable->getAllocatedType();
  const auto *parameter = dyn_cast<Argument>(&object);
  return parameter && parameter->hasByValAttr() &&
                 dialectOf(*parameter->getParent()->getParent()) == Dialect::Cuda &&
                 !parameter->hasAttribute("nvvm.grid_constant")
             ? parameter->getParamByValType()
             : nullptr;
}

/// What keeps an address from being a constant once the compiler has unrolled all that it can.
Index indexOf(const Value *value, const KernelForm &form, SmallPtrSetImpl<const Value *> &seen) {
  if (isa<Constant>(value) || ownType(*value) || !seen.insert(value).second)
    return Index::Unrollable;
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || instruction->mayReadFromMemory() ||
      (isa<CallBase>(instruction) &&
       classifyCall(*cast<CallBase>(instruction)).kind != Builtin::Kind::Pure))
    return Index::Dynamic;
  Index worst = Index::Unrollable;
  const Loop *loop = form.program->loopInfo.getLoopFor(instruction->getParent());
  if (isa<PHINode>(instruction) && loop && loop->getHeader() == instruction->getParent()) {
    const Program::Loop &own =
        form.program
            ->loops[form.program->blocks[form.program->blockIndex.at(loop->getHeader())].loop];
    if (!own.exitTest || any_of(own.exitTest->operand_values(), [&](const Value *side) {
          return indexOf(side, form, seen) != Index::Unrollable;
        }))
      worst = Index::Counter;
  } else if (isa<PHINode>(instruction) && instruction->getNumOperands() > 1) {
    // The compiler may copy the access into each arm.
    worst = Index::Chosen;
  }
  for (const Value *operand : instruction->operand_values())
    worst = std::max(worst, indexOf(operand, form, seen));
  return worst;
}

struct ArrayUse {
  Index index = Index::Unrollable;
  double requests = 0;
  double work = 0;
  bool repeats = false;
  /// Some store has an index that is not known.
  bool scatters = false;
  unsigned elementBytes = 0;
  /// By how often each runs.
  std::multimap<double, AccessSummary, std::greater<>> accesses;
};

/// What is stored to an object, where a block copy stands for its source.
SmallVector<const Value *> storedValues(const Value &object, const Function &kernel) {
  SmallVector<const Value *> values;
  for (const Instruction &instruction : instructions(kernel)) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    const auto *copy = dyn_cast<MemIntrinsic>(&instruction);
    if (store && getUnderlyingObject(store->getPointerOperand(), 0) == &object)
      values.push_back(store->getValueOperand());
    else if (copy && getUnderlyingObject(copy->getDest(), 0) == &object)
      values.push_back(copy->getArgOperand(1));
  }
  return values;
}

MapVector<const Value *, ArrayUse> findArrays(const KernelSummary &kernel) {
  constexpr unsigned kMostUses = 1 << 16;
  MapVector<const Value *, ArrayUse> arrays;
  DenseMap<const Value *, bool> captured;
  for (const auto [index, block, traced] :
       enumerate(kernel.memory.program->blocks, kernel.memory.trace->blocks))
    for (const Instruction &instruction : *block.block) {
      const auto operation = memoryOperation(instruction);
      const Value *array = operation ? getUnderlyingObject(operation->address, 0) : nullptr;
      if (!array || !ownType(*array))
        continue;
      // What a call is given has to be in memory.
      if (!captured.contains(array))
        captured[array] = PointerMayBeCaptured(array, /*ReturnCaptures=*/true, kMostUses);
      if (captured[array])
        continue;
      SmallPtrSet<const Value *, 16> seen;
      const Index kind = indexOf(operation->address, kernel.memory, seen);
      AccessSummary access =
          describeAccess({&instruction, *operation, static_cast<unsigned>(index)}, *kernel.source);
      if (kind == Index::Unrollable || access.frames.empty() || access.byLibrary)
        continue;
      ArrayUse &use = arrays[array];
      use.index = std::max(use.index, kind);
      // However large its assumed bound, a loop over the array has no more iterations than
      // elements.
      const Loop *loop = kernel.memory.program->loopInfo.getLoopFor(block.block);
      use.repeats |= kind == Index::Dynamic || (loop && loop->getParentLoop());
      use.scatters |= operation->op != AccessOp::Load;
      use.requests += traced.runs;
      use.work += traced.runs * issueCost(instruction);
      use.elementBytes = std::max(use.elementBytes, operation->bytes);
      use.accesses.emplace(traced.runs, std::move(access));
    }
  return arrays;
}

std::string remedyFor(const LocalArrayFacts &facts, const Vocabulary &words) {
  if (facts.isParameter)
    return "each thread copies the parameter; const __grid_constant__ avoids that, but can be "
           "slower where the lanes' indices differ";
  if (facts.isTable)
    return "declare it static const, so that all threads read one copy";
  std::string column = text("give each thread a column of an array in {0}", words.sharedMemory);
  if (facts.byCounters)
    return text("unroll the loop over the whole array, and test the bound inside it{0}{1}",
                facts.fitsShared ? "; or " : "", facts.fitsShared ? column : "");
  return facts.fitsShared
             ? column
             : text("index it by constants, or make it or the block small enough for {0}",
                    words.sharedMemory);
}

std::optional<Finding> checkArray(const KernelSummary &kernel, const Value &array,
                                  const ArrayUse &use) {
  const Function &function = kernel.memory.program->function;
  const std::uint64_t bytes = function.getDataLayout().getTypeAllocSize(ownType(array));
  const std::uint64_t elements = bytes / std::max(use.elementBytes, 4U);
  std::uint64_t kept = use.scatters ? kSelectedElements : kSelectedReads;
  if (use.index != Index::Dynamic)
    kept = kUnrolledElements;
  if (kernel.assembly ? kernel.assembly->localBytes < bytes : elements <= kept)
    return std::nullopt;
  const AccessSummary &hottest = use.accesses.begin()->second;
  const auto stored = storedValues(array, function);
  const bool byCounters = use.index == Index::Counter;
  const LocalArrayFacts facts{
      .name = variableName(array),
      .byCounters = byCounters && elements <= kLongestUnrolled,
      .fitsShared = bytes * volume(kernel.block) + needsOf(kernel).sharedBytes <= kSharedRoom,
      .isTable = isa<AllocaInst>(array) && !use.scatters && all_of(stored, IsaPred<Constant>),
      .isParameter = isa<Argument>(array) && stored.empty(),
      .blockVaries = blockVaries(kernel)};
  const double each = use.requests / kernel.memory.trace->warps;
  const double share = use.work / workOf(kernel.memory);
  const bool matters = use.repeats && each >= kLeastLocalAccesses && share >= kLeastLocalShare &&
                       !hasFewerThreads(kernel, kLargeGrid) && elements > kept &&
                       isa<AllocaInst>(array) && !facts.isTable;
  Finding finding{.level = levelOfAdvice(matters && (facts.byCounters || facts.fitsShared), kernel),
                  .where = hottest.where(),
                  .length = hottest.site ? hottest.site->length : 0,
                  .subject = facts.name,
                  .message =
                      text("'{0}' lives in {1}, because {2}", facts.name, kernel.words.localMemory,
                           byCounters ? "a loop over it has no constant bound"
                                      : "its index is not known at compile time"),
                  .evidence = {text("its {0} bytes cannot stay in registers{1}", bytes,
                                    // An assumed bound may be far more than the array allows.
                                    byCounters && !kernel.assumedTrips.empty()
                                        ? ""
                                        : text(", and a thread reads or writes them about {0}",
                                               counted(std::round(each), "time")))},
                  .severity = share,
                  .facts = facts,
                  .waste = share};
  finding.assumptions = kernel.assumedTrips;
  addContext(finding, kernel, hottest.frames);
  finding.advice.push_back(remedyFor(facts, kernel.words));
  for (const AccessSummary &other : make_second_range(use.accesses))
    addRelatedLine(finding, other.where());
  sort(finding.related);
  return finding;
}

Finding describeSpills(const KernelSummary &kernel, const Assembly &assembly) {
  Finding finding{.level = Level::Note,
                  .where = kernel.facts->where,
                  .message = text("'{0}' spills {1} bytes of each thread's registers to {2}",
                                  kernel.name, assembly.spillBytes, kernel.words.localMemory),
                  .evidence = {text("it has {0} registers a thread, by {1}", assembly.registers,
                                    kernel.resources.source)},
                  .severity = static_cast<double>(assembly.spillBytes) /
                              (4 * std::max(assembly.registers, 1U))};
  finding.waste = finding.severity;
  addContext(finding, kernel, {});
  const unsigned threads = needsOf(kernel).threads;
  const unsigned most = registersFitting(1, threads, *kernel.target);
  const auto freed = most > assembly.registers ? kernel.facts->assemble(most) : std::nullopt;
  if (!freed || freed->spillBytes != 0) {
    finding.advice.emplace_back(
        "keep fewer values alive at once, as by unrolling less, or use smaller blocks");
    return finding;
  }
  finding.advice.emplace_back(
      "lift the cap that __launch_bounds__, __maxnreg__ or -maxrregcount sets");
  finding.fixes.push_back(
      {.title = text("allow up to {0} registers, in place of the present cap", most),
       .safety = Safety::Manual,
       .code = text("__launch_bounds__({0}, 1)\n", threads),
       .result = text("{0} registers, and no spills", freed->registers)});
  if (assembly.spillBytes >= std::max(kHeavySpills, kHeavySpillsEach * assembly.registers) &&
      !kernel.memory.program->loops.empty() && !kernel.facts->assemblyIsEstimate)
    finding.level = Level::Warning;
  return finding;
}

void check(const KernelSummary &kernel, std::vector<Finding> &findings) {
  for (const auto &[array, use] : findArrays(kernel))
    if (auto finding = checkArray(kernel, *array, use))
      findings.push_back(std::move(*finding));
  if (kernel.assembly && kernel.assembly->spillBytes != 0)
    findings.push_back(describeSpills(kernel, *kernel.assembly));
}

const Registered<KernelRule> kRule({kSimtLocalMemory, check});

} // namespace
} // namespace lanelint
