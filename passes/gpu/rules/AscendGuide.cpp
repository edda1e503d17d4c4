// The advice of Huawei's guide on the threads of an Ascend kernel: simt-direct-access,
// simt-cache-hint, and the part of simt-launch-shape that is about idle cores. The time model has
// no rates for that chip, so these findings have no gain, and quote Huawei's own figures.
#include "core/Text.h"
#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/rules/MemoryRule.h"

#include <llvm/Analysis/ValueTracking.h>

namespace lanelint {
namespace {

using namespace llvm;

/// What the threads of a block must move before a copy's fixed costs are sure to be paid back.
constexpr double kLeastStagedBytes = 32 << 10;
/// The most that the data cache can have of the unified buffer.
constexpr long double kLargestTable = 128 << 10;

bool isGlobal(const AccessSummary &access) {
  return access.space == Space::Global && access.requests > 0;
}

bool isContiguous(const AccessSummary &access, const Target &target) {
  const LanePattern pattern(access.witness);
  return access.figures && access.op != AccessOp::Atomic && pattern.even &&
         std::cmp_equal(pattern.stride, access.bytes) && access.meanLanes >= target.warpSize / 2.0;
}

const Loop *loopOf(const AccessSummary &access, const KernelSummary &kernel) {
  return kernel.memory.program->loopInfo.getLoopFor(access.instructions.front()->getParent());
}

double bytesPerBlock(const AccessSummary &access, const KernelSummary &kernel) {
  double bytes = 0;
  for (const Workload::Access &each : kernel.workload->accesses)
    if (is_contained(access.instructions, each.instruction))
      bytes += each.usedBytes * kernel.workload->warpsPerBlock();
  return bytes;
}

void addAdvice(Finding finding, const KernelSummary &kernel, ArrayRef<Frame> frames,
               KernelFindings &findings) {
  addContext(finding, kernel, frames);
  std::erase(finding.assumptions, caveatOf(*kernel.target));
  finding.assumptions.emplace_back(kFromTheGuide);
  findings.add(std::move(finding));
}

void checkStaging(const KernelSummary &kernel, KernelFindings &findings) {
  if (kernel.target->vectorCores == 0 || !kernel.given->entry || kernel.launchIsDoubtful)
    return;
  MapVector<const Loop *, std::vector<const AccessSummary *>> byLoop;
  for (const AccessSummary &access : make_filter_range(kernel.accesses, isGlobal))
    byLoop[loopOf(access, kernel)].push_back(&access);
  for (const auto &[loop, accesses] : byLoop) {
    double bytes = 0;
    for (const AccessSummary *access : accesses)
      bytes += bytesPerBlock(*access, kernel);
    if (!loop || bytes < kLeastStagedBytes ||
        any_of(
            accesses,
            [&](const AccessSummary *access) { return !isContiguous(*access, *kernel.target); }) ||
        all_equal(map_range(accesses, std::mem_fn(&AccessSummary::op))))
      continue;
    const AccessSummary &first = *accesses.front();
    Finding finding{
        .where = first.where(),
        .length = first.site ? first.site->length : 0,
        .message = "the threads move contiguous data to and from global memory themselves",
        .evidence = {"the copy engines do that faster, and beside the threads' work: Huawei's "
                     "floor_mod takes 1.75 times as long without them"},
        .advice = {"copy tiles to the unified buffer with asc_copy_gm2ub_align, let the threads "
                   "work there, and copy the results back"},
        .assumptions = kernel.assumedTrips};
    for (const AccessSummary *other : accesses)
      addRelatedLine(finding, other->where());
    addAdvice(std::move(finding), kernel, first.frames, findings);
  }
}

/// Whether loaded data picks the element of an array that is not known to be too large to cache.
bool looksUpTable(const AccessSummary &access, const KernelSummary &kernel) {
  const auto *load = dyn_cast<LoadInst>(access.instructions.front());
  const auto *array =
      load ? dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand())) : nullptr;
  if (!isGlobal(access) || access.figures || !array || access.meanLanes < 2)
    return false;
  const auto given = kernel.given->arguments.find({array->getArgNo()});
  const TermRef bytes = given == kernel.given->arguments.end() ? nullptr : given->second->bytes;
  return !bytes || !bytes->isConstant() || bytes->value <= kLargestTable;
}

void checkHints(const KernelSummary &kernel, KernelFindings &findings) {
  if (kernel.target->vectorCores == 0)
    return;
  const auto table = find_if(
      kernel.accesses, [&](const AccessSummary &access) { return looksUpTable(access, kernel); });
  if (table == kernel.accesses.end())
    return;
  std::optional<Finding> finding;
  for (const AccessSummary &access : kernel.accesses) {
    if (!isGlobal(access) || access.op != AccessOp::Load || access.byLibrary ||
        !isContiguous(access, *kernel.target) || !loopOf(access, kernel) ||
        bytesPerBlock(access, kernel) < kLeastStagedBytes)
      continue;
    if (finding)
      addRelatedLine(*finding, access.where());
    else
      finding = {.level = Level::Note,
                 .where = access.where(),
                 .length = access.site ? access.site->length : 0,
                 .message =
                     text("{0} once pushes {1} out of the data cache", action(access, kernel),
                          table->array.empty() ? "a table" : quote(table->array)),
                 .evidence = {"Huawei's table lookup takes 1.12 times as long without cache hints"},
                 .advice = {"load what is read once with asc_ldcg, store results with asc_stcg, "
                            "and load the table with asc_ldca"}};
  }
  if (finding)
    addAdvice(std::move(*finding), kernel, {}, findings);
}

void checkCores(const KernelSummary &kernel, KernelFindings &findings) {
  const unsigned cores = kernel.target->vectorCores;
  const double blocks = kernel.gridBlocks.value_or(cores);
  const double trips = outerTripsOf(kernel.memory);
  if (cores == 0 || !kernel.askedBlock || blocks < 1 || blocks > cores / 2.0 || trips < 2 ||
      volume(kernel.block) < kernel.target->maxBlockThreads / 2 || !kernel.assumedTrips.empty() ||
      !usesBuiltin(kernel, Builtin::Kind::GridSize))
    return;
  addAdvice(
      {.where = kernel.given->entry ? kernel.given->entry : kernel.launch,
       .message = text("a grid of {0} leaves {1} of the {2} cores idle", counted(blocks, "block"),
                       rounded(cores - blocks), cores),
       .evidence = {text("a core runs one block at a time, and each thread of '{0}' loops "
                         "about {1}: Huawei's gather takes 1.8 times as long on half the cores",
                         kernel.name, counted(std::round(trips), "time"))},
       .advice = {text("launch {0} blocks: the loop already steps by the size of the grid",
                       rounded(std::min<double>(cores, std::round(blocks * trips))))}},
      kernel, {}, findings);
}

const Registered<KernelRule> kStaging({kSimtDirectAccess, checkStaging});
const Registered<KernelRule> kHints({kSimtCacheHint, checkHints});
const Registered<KernelRule> kCores({kSimtLaunchShape, checkCores});

} // namespace
} // namespace lanelint
