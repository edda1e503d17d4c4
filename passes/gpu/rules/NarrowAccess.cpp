// simt-narrow-access: a stream moves in small pieces, or its loads wait for unrelated stores.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/evaluator/AccessSummaries.h"
#include "passes/gpu/rules/MemoryRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>

namespace lanelint {
namespace {

using namespace llvm;

constexpr unsigned kWordBytes = 4;

bool isStream(const AccessSummary &access) {
  const LanePattern pattern(access.witness);
  return access.space == Space::Global && access.op != AccessOp::Atomic && access.ratio() == 1 &&
         access.figures && pattern.even && std::cmp_equal(pattern.stride, access.bytes) &&
         !access.dataDecidesLanes;
}

void checkWidth(const KernelSummary &kernel, KernelFindings &findings) {
  std::vector<const AccessSummary *> streams;
  size_t reached = 0;
  double requests = 0;
  for (const AccessSummary &access : kernel.accesses) {
    if (access.requests == 0)
      continue;
    ++reached;
    if (access.figures && access.op == AccessOp::Load && LanePattern(access.witness).stride == 0)
      continue;
    if (!isStream(access) || access.bytes > kWordBytes || access.inLibrary)
      return;
    streams.push_back(&access);
    requests += access.requests;
  }
  // A thread whose loop is unrolled has several requests in flight already.
  const auto issued =
      count_if(kernel.memory.trace->accesses, [](const AccessTrace &a) { return a.requests > 0; });
  if (streams.empty() || kernel.workload->hasBarriers || std::cmp_greater(issued, reached) ||
      workOf(kernel.memory) > kMostWorkPerStreamAccess * requests)
    return;
  const AccessSummary &first = **min_element(streams, [](const auto *a, const auto *b) {
    return std::pair(a->bytes, a->op) < std::pair(b->bytes, b->op);
  });
  const double each = first.requests / kernel.memory.trace->warps;
  const bool fixed =
      kernel.gridBlocks && (kernel.memory.program->loops.empty() || tripsOf(0, kernel.memory));
  if (fixed && hasFewerThreads(kernel, kShortStream / each))
    return;
  const unsigned widest = (*max_element(streams, [](const auto *a, const auto *b) {
                            return a->bytes < b->bytes;
                          }))->bytes;
  const unsigned elements = kernel.target->maxAccessBytes / widest;
  Finding finding{
      .level = levelOfAdvice(fixed || (widest < kWordBytes && kernel.launch &&
                                       volume(kernel.block) == kernel.block[0]),
                             kernel),
      .where = first.where(),
      .length = first.site ? first.site->length : 0,
      .subject = first.array,
      .message = text("{0} moves {1} a lane, where {2} would fit", action(first, kernel),
                      counted(first.bytes, "byte"), first.bytes * elements),
      .evidence =
          {"the kernel does little but stream, so its speed hangs on the bytes that are in flight"},
      .severity = static_cast<double>(elements),
      .facts = WidthFacts{elements, kernel.facts->overlaps}};
  addContext(finding, kernel, first.frames);
  finding.advice.push_back(
      text("let each thread move {0} neighbouring elements as one aligned vector", elements));
  for (const AccessSummary *other : streams)
    addRelatedLine(finding, other->where());
  // The same requests then move that many times the bytes, for the same waits.
  const auto widen = [elements, loops = !kernel.memory.program->loops.empty()](Workload &workload) {
    if (!loops)
      workload.regroup(1.0 / elements);
    for (Workload::Block &block : workload.blocks) {
      // About half of such a kernel's instructions find the element, and are now shared.
      block.runs /= 2;
      block.longestRuns /= block.inLoop ? elements : 1;
    }
    for (Workload::Access &access : workload.accesses) {
      access.requests /= elements;
      access.wavefronts = access.usedBytes / workload.target->lineBytes;
    }
  };
  findings.add(std::move(finding),
               {.remedy = widen,
                .needsOwnSize = true,
                .leastMicroseconds = widest < kWordBytes ? 0 : kNoticeableMicroseconds});
}

/// A load that may follow a store has to wait for it, unless its pointer is restricted.
void checkRestrict(const KernelSummary &kernel, KernelFindings &findings) {
  const Program &program = *kernel.memory.program;
  SmallVector<const Instruction *> stores;
  std::set<const Value *> written;
  for (const auto [access, traced] : zip(program.accesses, kernel.memory.trace->accesses)) {
    if (access.operation.op == AccessOp::Load ||
        originOf(*access.operation.address) != Region::Global || access.operation.sharedOffset)
      continue;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(access.operation.address, objects, nullptr, 0);
    written.insert(objects.begin(), objects.end());
    if (access.operation.plain && traced.requests > 0 && !all_of(objects, isIdentifiedObject))
      stores.push_back(access.instruction);
  }
  // One load for each iteration gains nothing from moving, unless the compiler unrolls the loop.
  const auto follows = [&](const Instruction *load) {
    return any_of(stores, [&](const Instruction *store) {
      return store->getParent() == load->getParent() && store->comesBefore(load);
    });
  };
  const auto isWritten = [&](const Argument &pointer) {
    return any_of(written, [&](const Value *object) {
      const auto *other = dyn_cast<Argument>(object);
      return other == &pointer ||
             (other && kernel.facts->overlaps.contains({other->getArgNo(), pointer.getArgNo()}));
    });
  };
  std::optional<AccessSummary> first;
  std::map<unsigned, std::string> names;
  for (const Program::Access &access : program.accesses) {
    const auto *pointer = dyn_cast<Argument>(getUnderlyingObject(access.operation.address, 0));
    const Loop *loop = program.loopInfo.getLoopFor(access.instruction->getParent());
    const bool repeats =
        loop && loop->isLoopInvariant(access.operation.address) &&
        any_of(stores, [&](const Instruction *store) { return loop->contains(store); });
    if (!pointer || pointer->hasNoAliasAttr() || pointer->hasByValAttr() || isWritten(*pointer) ||
        !access.operation.plain || (!repeats && !follows(access.instruction)))
      continue;
    if (AccessSummary site = describeAccess(access, *kernel.source); !site.frames.empty() && !first)
      first = std::move(site);
    names[pointer->getArgNo()] = quote(variableName(*pointer));
  }
  if (!first)
    return;
  const std::string all = listed(to_vector(make_second_range(names)));
  Finding finding{
      .level = Level::Note,
      .where = first->where(),
      .length = first->site ? first->site->length : 0,
      .subject = all,
      .message = text("{0} {1} only read, but not {2}", all, names.size() == 1 ? "is" : "are",
                      kernel.words.restrictKeyword),
      .evidence =
          {"a store ahead of this load may overlap it, so the load cannot be issued earlier"},
      .facts = RestrictFacts{{make_first_range(names).begin(), make_first_range(names).end()}}};
  addContext(finding, kernel, first->frames);
  finding.advice.push_back(text("declare {0} const and {1}, if nothing that is written overlaps",
                                all, kernel.words.restrictKeyword));
  findings.add(std::move(finding), {[](Workload &workload) {
                 for (Workload::Block &block : workload.blocks) {
                   block.storesMayOverlap = false;
                   for (Workload::Operation &operation : block.operations)
                     operation.store = kNone;
                 }
               }});
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  checkWidth(kernel, findings);
  checkRestrict(kernel, findings);
}

const Registered<KernelRule> kRule({kSimtNarrowAccess, check});

} // namespace
} // namespace lanelint
