// simt-blocking-copy: a loop fills shared memory, waits, and only then computes.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/rules/KernelRule.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace lanelint {
namespace {

using namespace llvm;

constexpr unsigned kLeastCopyBytes = 4;

/// The global load whose value this is, or else a constant; null if it is anything else.
const LoadInst *copiedLoad(const Value *value, const Loop &loop, unsigned depth = 4) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || depth == 0)
    return nullptr;
  if (const auto *load = dyn_cast<LoadInst>(value))
    return originOf(*load->getPointerOperand()) == Region::Global ? load : nullptr;
  if (!isa<FreezeInst, BitCastInst, PHINode, SelectInst>(value) ||
      (isa<PHINode>(value) && instruction->getParent() == loop.getHeader()))
    return nullptr;
  const auto sources = to_vector(
      make_filter_range(drop_begin(instruction->operand_values(), isa<SelectInst>(value) ? 1 : 0),
                        [](const Value *part) { return !isa<Constant>(part); }));
  return sources.size() == 1 ? copiedLoad(sources.front(), loop, depth - 1) : nullptr;
}

/// Whether an address changes from one iteration of the loop to the next.
bool alternates(const Value *value, const Loop &loop, SmallPtrSetImpl<const Value *> &seen) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || !seen.insert(value).second)
    return false;
  return (isa<PHINode>(value) && instruction->getParent() == loop.getHeader()) ||
         any_of(instruction->operand_values(),
                [&](const Value *part) { return alternates(part, loop, seen); });
}

/// The arrays that one iteration fills before its first barrier, and only reads after it.
std::set<const Value *> stagedArrays(const Program &program, const Loop &loop) {
  std::set<const Value *> filled;
  std::set<const Value *> read;
  std::set<const Value *> unsuitable;
  bool waited = false;
  for (const Program::Block &block : program.blocks) {
    if (!loop.contains(block.block))
      continue;
    for (const Instruction &instruction : *block.block) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (call && classifyCall(*call).waits >= Builtin::Waits::Block &&
          !std::exchange(waited, true) && program.loopInfo.getLoopFor(block.block) != &loop)
        return {};
      const auto operation = memoryOperation(instruction);
      if (operation && operation->partner)
        return {};
      if (!operation || originOf(*operation->address) != Region::Shared)
        continue;
      const Value *array = getUnderlyingObject(operation->address, 0);
      SmallPtrSet<const Value *, 16> seen;
      const auto *store = dyn_cast<StoreInst>(&instruction);
      if (operation->op == AccessOp::Load && !waited)
        return {};
      if (operation->op == AccessOp::Load)
        read.insert(array);
      else if (waited || !store || alternates(operation->address, loop, seen))
        unsuitable.insert(array);
      else if (copiedLoad(store->getValueOperand(), loop) && operation->bytes >= kLeastCopyBytes)
        filled.insert(array);
    }
  }
  std::erase_if(filled, [&](const Value *array) {
    return unsuitable.contains(array) || !read.contains(array);
  });
  return filled;
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  const Program &program = *kernel.control.program;
  if (!kernel.target->copiesAsynchronously)
    return;
  for (const auto [index, loop] : enumerate(program.loops)) {
    const DILocation *line = loop.loop->getStartLoc().get();
    if (!line || kernel.source->userFrame(line) != line ||
        kernel.control.trace->blocks[loop.header].runs == 0 ||
        tripsOf(index, kernel.control).value_or(kFewCopyTrips + 1) <= kFewCopyTrips)
      continue;
    std::set<std::string> names;
    for (const Value *array : stagedArrays(program, *loop.loop))
      names.insert(quote(variableName(*array)));
    if (names.empty())
      continue;
    const auto frames = kernel.source->frames(line);
    const Statement *statement = kernel.source->deciding(frames.front().where);
    Finding finding{.level = Level::Note,
                    .where = statement ? statement->where : frames.front().where,
                    .length = statement ? statement->length : 0,
                    .subject = *names.begin(),
                    .message = text("each iteration waits for its copy into {0} before it computes",
                                    listed(to_vector(names))),
                    .evidence = {"only other blocks can fill that wait, so overlapping pays where "
                                 "few share a processor, and can cost where many do"},
                    .facts = CopyFacts{kernel.facts->overlaps}};
    addContext(finding, kernel, frames);
    finding.advice.push_back(
        text("keep two buffers, and fetch the next with {0} while this one is used",
             kernel.words.asyncCopy));
    findings.add(std::move(finding));
  }
}

const Registered<KernelRule> kRule({kSimtBlockingCopy, check});

} // namespace
} // namespace lanelint
