// simt-local-memory: spills, and a thread's own arrays that cannot stay in registers.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/rules/KernelRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {
namespace {

using namespace llvm;

/// The longest array to unroll over.
constexpr std::uint64_t kLongestUnrolled = 64;

/// What is stored to an object, where a block copy stands for its source.
SmallVector<const Value *> storedValues(const Value &object, const Function &kernel) {
  SmallVector<const Value *> values;
  for (const Instruction &instruction : instructions(kernel)) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    const auto *copy = dyn_cast<MemIntrinsic>(&instruction);
    if (store && getUnderlyingObjectAggressive(store->getPointerOperand()) == &object)
      values.push_back(store->getValueOperand());
    else if (copy && getUnderlyingObject(copy->getDest(), 0) == &object)
      values.push_back(copy->getArgOperand(1));
  }
  return values;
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

void checkArray(const KernelSummary &kernel, const LocalArray &array, KernelFindings &findings) {
  const Program &program = *kernel.memory.program;
  const auto runsOf = [&](const LocalArray::Use &use) {
    return kernel.workload->blocks[use.block].runs;
  };
  const AccessSummary &hottest = max_element(array.uses, [&](const auto &a, const auto &b) {
                                   return runsOf(a) < runsOf(b);
                                 })->access;
  const double each = sum_of(map_range(array.uses, runsOf));
  const auto stored = storedValues(*array.object, program.function);
  const bool isVariable = isa<AllocaInst>(array.object);
  const LocalArrayFacts facts{
      .name = variableName(*array.object),
      .byCounters = array.byCounters && array.elements <= kLongestUnrolled,
      .fitsShared = array.bytes * volume(kernel.block) + kernel.needs.sharedBytes <= kSharedRoom,
      .isTable =
          isVariable && all_of(stored, IsaPred<Constant>) &&
          all_of(array.uses, [](const LocalArray::Use &use) { return use.op == AccessOp::Load; }),
      .isParameter = !isVariable && stored.empty(),
      .blockVaries = blockVaries(kernel)};
  // However large its assumed bound, a loop over the array has no more iterations than elements.
  const bool countsAreTrue =
      kernel.assumedTrips.empty() || any_of(array.uses, [&](const LocalArray::Use &use) {
        return use.differsByLane || program.loopInfo.getLoopDepth(use.instruction->getParent()) > 1;
      });
  const bool isSure =
      countsAreTrue && isVariable && !facts.isTable && (facts.byCounters || facts.fitsShared);
  Finding finding{.level = levelOfAdvice(isSure, kernel),
                  .where = hottest.where(),
                  .length = hottest.site ? hottest.site->length : 0,
                  .subject = facts.name,
                  .message =
                      text("'{0}' lives in {1}, because {2}", facts.name, kernel.words.localMemory,
                           array.byCounters ? "a loop over it has no constant bound"
                                            : "its index is not known at compile time"),
                  .evidence = {text("its {0} bytes cannot stay in registers{1}", array.bytes,
                                    array.byCounters && !kernel.assumedTrips.empty()
                                        ? ""
                                        : text(", and a thread reads or writes them about {0}",
                                               counted(std::round(each), "time")))},
                  .advice = {remedyFor(facts, kernel.words)},
                  .assumptions = kernel.assumedTrips,
                  .severity = each * issueCost(*array.uses.front().instruction) *
                              kernel.memory.trace->warps / workOf(kernel.memory),
                  .facts = facts};
  addContext(finding, kernel, hottest.frames);
  for (const LocalArray::Use &use : array.uses)
    addRelatedLine(finding, use.access.where());
  sort(finding.related);
  const Remedy remedy = [&array, facts](Workload &workload) {
    for (Workload::Access &access : workload.accesses)
      if (access.object == array.object) {
        access.memory = Workload::Access::Memory::Shared;
        access.wavefronts = facts.byCounters ? 0 : access.idealWavefronts;
      }
    if (!facts.byCounters && facts.fitsShared)
      workload.needs.sharedBytes += array.bytes * workload.needs.threads;
  };
  findings.add(std::move(finding), {countsAreTrue ? remedy : nullptr});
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
  addContext(finding, kernel, {});
  const unsigned threads = kernel.needs.threads;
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

void check(const KernelSummary &kernel, KernelFindings &findings) {
  for (const LocalArray &array : kernel.localArrays)
    checkArray(kernel, array, findings);
  if (kernel.assembly && kernel.assembly->spillBytes != 0)
    findings.add(describeSpills(kernel, *kernel.assembly));
}

const Registered<KernelRule> kRule({kSimtLocalMemory, check});

} // namespace
} // namespace lanelint
