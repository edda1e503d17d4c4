// simt-launch-shape: a grid leaves most of the GPU idle, or copies from the host outweigh a kernel.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/evaluator/Executor.h"
#include "passes/gpu/rules/KernelRule.h"

namespace lanelint {
namespace {

using namespace llvm;

/// Whether the threads do not work together, and nothing but counters ties the iterations.
bool isElementwise(const KernelSummary &kernel) {
  const Program &program = *kernel.control.program;
  return !kernel.workload->hasBarriers && all_of(program.loops, [&](const Program::Loop &loop) {
    return range_size(loop.loop->getHeader()->phis()) == 1 && loop.exitTest;
  }) && all_of(kernel.workload->accesses, [&](const Workload::Access &access) {
    return access.op == AccessOp::Load || access.freshBytes >= access.usedBytes / 2;
  });
}

void checkGrid(const KernelSummary &kernel, KernelFindings &findings) {
  const Workload &workload = *kernel.workload;
  const double room = kernel.target->rates.processors * workload.residentBlocks();
  const double trips = outerTripsOf(kernel.memory);
  if (kernel.gridBlocks.value_or(0) < 1 || !kernel.assumedTrips.empty() ||
      *kernel.gridBlocks > kIdleGridShare * room || trips < 2 ||
      estimate(workload).time < kNoticeableMicroseconds)
    return;
  const double factor = std::min(trips, room / *kernel.gridBlocks);
  const bool stridesGrid = usesBuiltin(kernel, Builtin::Kind::GridSize);
  Finding finding{
      .level = levelOfAdvice(
          stridesGrid || (!usesBuiltin(kernel, Builtin::Kind::BlockIndex) && isElementwise(kernel)),
          kernel),
      .where = kernel.launch,
      .message =
          text("a grid of {0} leaves most of the GPU idle", counted(*kernel.gridBlocks, "block")),
      .evidence = {text(
          "the {0} has room for {1} such blocks, and each thread of '{2}' loops about {3}",
          kernel.target->rates.board, rounded(room), kernel.name,
          counted(std::round(trips), "time"))},
      .advice =
          {stridesGrid
               ? "launch more blocks: the loop already steps by the size of the grid"
               : "if the iterations are independent, share them among more threads and blocks"},
      .severity = factor};
  addContext(finding, kernel, {});
  findings.add(std::move(finding),
               {.remedy = [factor](Workload &changed) { changed.spreadLoops(factor); },
                .needsOwnSize = true});
}

bool writesThrough(const KernelSummary &kernel, ParameterId pointer) {
  return any_of(zip(kernel.memory.program->accesses, kernel.memory.trace->accesses),
                [&](const auto &each) {
                  const auto &[access, traced] = each;
                  return access.operation.op != AccessOp::Load && traced.requests > 0 &&
                         (traced.doubt != Doubt::None ||
                          AddressSpace::objectOf(traced.lowest) ==
                              AddressSpace::objectOf(Executor::baseOf(pointer)));
                });
}

/// It is the same copy in each iteration, and does not restore what the kernel has overwritten.
bool isNeedless(const ArgumentCopy &copy, const KernelSummary &kernel) {
  const bool comesBack = any_of(kernel.copies, [&](const ArgumentCopy &other) {
    return other.pointer == copy.pointer && !other.copy->toDevice && other.copy->hostDataIsUnused;
  });
  return copy.copy->hostDataIsUnused && (comesBack || !writesThrough(kernel, copy.pointer));
}

void checkCopies(const KernelSummary &kernel, KernelFindings &findings) {
  const Rates &rates = kernel.target->rates;
  const Workload workload = kernel.gridBlocks ? *kernel.workload : kernel.workload->filled();
  const double scale = workload.gridBlocks / kernel.workload->gridBlocks;
  auto copies = to_vector(make_filter_range(kernel.copies, [&](const ArgumentCopy &copy) {
    return copy.bytes * scale >= kLeastHostCopyBytes;
  }));
  const bool areNeedless =
      any_of(copies, [&](const ArgumentCopy &copy) { return isNeedless(copy, kernel); });
  erase_if(copies,
           [&](const ArgumentCopy &copy) { return areNeedless && !isNeedless(copy, kernel); });
  if (copies.empty())
    return;
  const Estimate after = estimate(workload);
  Estimate before = after;
  for (const ArgumentCopy &copy : copies)
    before[Resource::HostCopies] +=
        rates.copyMicroseconds + copy.bytes * scale / rates.hostBytesPerMicrosecond;
  before.time += before[Resource::HostCopies];
  const bool repeats = copies.front().copy->loop != 0;
  if (!repeats && before.time < kDwarfingCopies * after.time)
    return;
  Finding finding{
      .level = levelOfAdvice(areNeedless, kernel),
      .where = copies.front().copy->where,
      .message =
          repeats
              ? text("each launch of '{0}' in this loop waits for a copy between host and device",
                     kernel.name)
              : text("copying between host and device takes far longer than '{0}'", kernel.name),
      .evidence = {text("the copies take about {0} times as long as the kernel",
                        rounded(before[Resource::HostCopies] / after.time))},
      .advice = {
          areNeedless
              ? "the host does not use the data in the loop: copy it once, before or after the loop"
              : "keep the data on the device from kernel to kernel, or overlap copies and kernels "
                "in streams"}};
  for (const ArgumentCopy &copy : copies)
    addRelatedLine(finding, copy.copy->where);
  addContext(finding, kernel, {});
  setGain(finding, before, after, *kernel.settings);
  findings.add(std::move(finding));
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  // A block that was guessed, or a launch that may never run, proves nothing.
  if (!kernel.askedBlock)
    return;
  // AscendGuide.cpp has the check of an Ascend's grid.
  if (kernel.target->vectorCores == 0)
    checkGrid(kernel, findings);
  checkCopies(kernel, findings);
}

const Registered<KernelRule> kRule({kSimtLaunchShape, check});

} // namespace
} // namespace lanelint
