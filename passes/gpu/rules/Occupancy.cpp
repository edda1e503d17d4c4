// simt-occupancy: a block leaves lanes idle, or its resources leave very few warps.
#include "core/Text.h"
#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/rules/KernelRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/IR/InstIterator.h>

namespace lanelint {
namespace {

using namespace llvm;

constexpr unsigned kUsualBlock = 128;

bool anyCall(const KernelSummary &kernel, function_ref<bool(const CallBase &)> holds) {
  return any_of(instructions(kernel.control.program->function), [&](const Instruction &each) {
    return isa<CallBase>(each) && holds(cast<CallBase>(each));
  });
}

/// Whether the threads of a block have nothing to do with each other, so that its size is free.
bool hasFreeBlock(const KernelSummary &kernel) {
  return kernel.needs.sharedBytes == 0 && usesBuiltin(kernel, Builtin::Kind::BlockIndex) &&
         (usesBuiltin(kernel, Builtin::Kind::BlockSize) ||
          !usesBuiltin(kernel, Builtin::Kind::ThreadIndex)) &&
         !anyCall(kernel, [](const CallBase &call) {
           const Builtin builtin = classifyCall(call);
           return builtin.waits != Builtin::Waits::Nobody ||
                  builtin.kind >= Builtin::Kind::ShuffleIndex;
         });
}

Finding findingAt(const KernelSummary &kernel, std::string message, std::string evidence) {
  Finding finding{.level = Level::Note,
                  .where = kernel.launch ? kernel.launch : kernel.facts->where,
                  .message = std::move(message),
                  .evidence = {std::move(evidence)}};
  addContext(finding, kernel, {});
  return finding;
}

void checkBlock(const KernelSummary &kernel, KernelFindings &findings) {
  const unsigned warp = kernel.target->warpSize;
  const auto threads = static_cast<unsigned>(volume(kernel.block));
  const auto lanes = static_cast<unsigned>(alignTo(threads, warp));
  if (threads == lanes || kernel.gridBlocks == 1.0 || hasFewerThreads(kernel, 2 * warp))
    return;
  // Threads that work together come in so small a block only for a small input.
  if (threads < warp && !kernel.gridBlocks && !hasFreeBlock(kernel))
    return;
  Finding finding = findingAt(kernel,
                              text("a block of {0} leaves {1} of its {2} lanes idle",
                                   counted(threads, "thread"), lanes - threads, lanes),
                              text("'{0}' runs in whole warps of {1}", kernel.name, warp));
  const unsigned better = threads < warp ? std::max(kUsualBlock, warp) : lanes;
  finding.severity = static_cast<double>(lanes - threads) / threads;
  finding.subject = "block";
  finding.facts = BlockFacts{threads, better};
  finding.advice.push_back(text("launch blocks of {0} threads, and fewer of them", better));
  finding.level = levelOfAdvice(hasFreeBlock(kernel) && kernel.launch, kernel);
  if (finding.level != Level::Note && !kernel.gridBlocks)
    finding.assumptions.emplace_back("the grid is taken to be large");
  const auto resize = [threads, better](Workload &workload) {
    const double warps = workload.warpsPerBlock();
    workload.needs.threads = better;
    // Each warp has more lanes at work, for the same instructions.
    const double fuller = better / workload.warpsPerBlock() / (threads / warps);
    workload.regroup(1 / fuller);
    workload.gridBlocks *= warps / workload.warpsPerBlock();
    for (Workload::Block &block : workload.blocks)
      block.runs /= fuller;
    for (Workload::Access &access : workload.accesses) {
      access.requests /= fuller;
      access.wavefronts /= fuller;
    }
  };
  findings.add(std::move(finding), {.remedy = resize, .needsOwnSize = true});
}

/// Says whether a cap on the registers fits `blocks`, and returns whether it is to be advised.
bool adviseRegisters(const KernelSummary &kernel, unsigned blocks, Finding &finding) {
  const unsigned threads = kernel.needs.threads;
  const unsigned cap = registersFitting(blocks, threads, *kernel.target);
  const auto capped = cap != 0 ? kernel.facts->assemble(cap) : std::nullopt;
  if (!capped || capped->registers > cap || capped->spillBytes != 0) {
    finding.advice.push_back(
        text("{0} would need at most {1} registers{2}; use smaller blocks, or keep fewer values "
             "alive at once",
             counted(blocks, "block"), cap,
             capped && capped->spillBytes != 0 ? ", and a cap there spills" : ""));
    return false;
  }
  finding.advice.push_back(
      text("at {0} registers there is room for {1}", cap, counted(blocks, "block")));
  finding.fixes.push_back({.title = text("cap the registers at {0}", cap),
                           .safety = Safety::Manual,
                           .code = text("__launch_bounds__({0}, {1})\n", threads, blocks),
                           .result = text("{0} registers, and no spills", capped->registers)});
  return true;
}

/// Returns whether there is a finding.
bool checkResources(const KernelSummary &kernel, double fewWarps, KernelFindings &findings) {
  const Target &target = *kernel.target;
  const BlockNeeds needs = kernel.needs;
  const Occupancy now = occupancyOf(needs, target);
  const bool byShared = is_contained(now.limits, Limit::SharedMemory);
  const bool byRegisters = is_contained(now.limits, Limit::Registers);
  if (now.warps > fewWarps || now.limits.size() != size_t{byShared} + size_t{byRegisters})
    return false;
  // Such kernels hide latency by other means, and spend their resources on purpose.
  const bool deliberate =
      kernel.intensity.side == Roofline::Compute || anyCall(kernel, multipliesMatrices) ||
      any_of(kernel.accesses, [](const AccessSummary &a) { return a.transfer != Transfer::Plain; });
  if (now.blocks > 0 &&
      (deliberate ||
       (kernel.gridBlocks && *kernel.gridBlocks <= target.rates.processors * now.blocks)))
    return false;

  std::vector<std::string> causes;
  if (byShared)
    causes.push_back(
        text("{0} bytes of {1} a block", needs.sharedBytes, kernel.words.sharedMemory));
  if (byRegisters)
    causes.push_back(text("{0} registers a thread", needs.registers));
  Finding finding =
      findingAt(kernel,
                now.blocks == 0 ? text("with {0}, '{1}' cannot be launched on {2}", listed(causes),
                                       kernel.name, target.name)
                                : text("{0} leave room for only {1} of {2} warps", listed(causes),
                                       now.warps, target.maxResidentThreads / target.warpSize),
                text("a processor has {0} bytes of {4} and {1} registers, and holds {2} of '{3}'",
                     target.sharedBytesPerProcessor, target.registers.perProcessor,
                     counted(now.blocks, "block"), kernel.name, kernel.words.sharedMemory));
  finding.severity = 1.0 / std::max(now.blocks, 1U);
  const std::uint64_t fitting = sharedBytesFitting(now.blocks + 1, target);
  if (byShared)
    finding.advice.push_back(
        text("with {0} bytes less, at {1}, there is room for {2}{3}", needs.sharedBytes - fitting,
             fitting, counted(now.blocks + 1, "block"),
             now.blocks == 0 ? "" : "; larger blocks help only if they need no more bytes"));
  const bool hasRemedy = !byRegisters || adviseRegisters(kernel, now.blocks + 1, finding);
  const bool estimated = byRegisters && kernel.facts->assemblyIsEstimate;
  if (!estimated)
    finding.level =
        now.blocks == 0
            ? Level::Warning
            : levelOfAdvice(hasRemedy && kernel.intensity.side == Roofline::Memory, kernel);
  const Remedy fitAnother = [](Workload &workload) { ++workload.extraResidentBlocks; };
  findings.add(std::move(finding), {now.blocks == 0 ? nullptr : fitAnother});
  return true;
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  // A block that was guessed proves nothing, and one that cannot be launched is another rule's.
  if (kernel.blockIsGuessed || kernel.needs.threads > kernel.target->maxBlockThreads ||
      kernel.sharedBytes + kernel.resources.dynamicSharedBytes.value_or(0) >
          sharedBytesFitting(1, *kernel.target))
    return;
  if (!checkResources(kernel, kernel.settings->option(kSimtOccupancy, "few-warps"), findings))
    checkBlock(kernel, findings);
}

const Registered<KernelRule> kRule({kSimtOccupancy, check});

} // namespace
} // namespace lanelint
