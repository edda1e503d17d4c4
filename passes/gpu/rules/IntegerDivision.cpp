// simt-integer-division: a hot loop divides by a value that is uniform but not constant.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/gpu/evaluator/Program.h"
#include "passes/gpu/rules/KernelRule.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// What is left of a division by a prepared reciprocal, as bench/rules/advice.cu measures it.
constexpr double kReciprocalCost = 0.6;

/// The same for a whole block, as far as the few steps that compute it show.
bool isSameForBlock(const Value *value, unsigned depth = 8) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction)
    return true;
  if (const auto *call = dyn_cast<CallBase>(value);
      call && classifyCall(*call).kind != Builtin::Kind::Pure)
    return is_contained(
        {Builtin::Kind::BlockSize, Builtin::Kind::GridSize, Builtin::Kind::BlockIndex},
        classifyCall(*call).kind);
  return depth > 0 && !isa<PHINode, AllocaInst>(value) &&
         all_of(instruction->operand_values(),
                [&](const Value *part) { return isSameForBlock(part, depth - 1); });
}

std::string nameOf(const Value *divisor, const KernelSummary &kernel) {
  if (const auto *call = dyn_cast<CallBase>(divisor);
      call && classifyCall(*call).kind == Builtin::Kind::BlockSize)
    return quote(kernel.words.blockSize[classifyCall(*call).axis]);
  std::int64_t offset = 0;
  if (const auto *load = dyn_cast<LoadInst>(divisor))
    if (const Value *base = GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset,
                                                             load->getDataLayout());
        isa<Argument>(base) && cast<Argument>(base)->hasByValAttr())
      divisor = base;
  const auto *parameter = dyn_cast<Argument>(divisor);
  if (!parameter)
    return "a value";
  const auto named = kernel.facts->parameterNames.find(
      {parameter->getArgNo(), static_cast<std::uint64_t>(offset)});
  return quote(named != kernel.facts->parameterNames.end() ? named->second
                                                           : variableName(*parameter));
}

struct Divisions {
  std::vector<const Instruction *> instructions;
  double work = 0;
  unsigned loop = kNone;
  double runs = 0;
};

void report(const KernelSummary &kernel, const Value &divisor, const Divisions &found,
            KernelFindings &findings) {
  const double share = found.work / workOf(kernel.control);
  const bool counts = tripsOf(found.loop, kernel.control).has_value();
  if (counts && found.runs / kernel.control.trace->warps < kFewDivisions)
    return;
  const auto frames = kernel.source->frames(found.instructions.front()->getDebugLoc().get());
  Finding finding{
      .level = levelOfAdvice(counts, kernel),
      .where = frames.front().where,
      .length = 1,
      .subject = nameOf(&divisor, kernel),
      .message =
          text("this loop divides by {0}, which is the same for every thread but not a constant",
               nameOf(&divisor, kernel)),
      .evidence = {text(
          "a GPU has no instruction for that, so it is about {0}% of the kernel's work",
          std::lround(100 * share))},
      .severity = share};
  finding.assumptions = kernel.assumedTrips;
  addContext(finding, kernel, frames);
  finding.advice.emplace_back("make it a template parameter, or multiply by a reciprocal that is "
                              "prepared ahead of the loop");
  for (const Instruction *other : found.instructions)
    addRelatedLine(finding, kernel.source->place(*other));
  const DenseSet<std::uint64_t> positions(
      from_range, map_range(make_pointee_range(found.instructions), positionOf));
  const auto multiply = [positions](Workload &workload) {
    workload.recost([&](const Instruction &each) -> std::optional<OperationCost> {
      if (!each.isIntDivRem() || !positions.contains(positionOf(each)))
        return std::nullopt;
      return costOf(each).scaled(kReciprocalCost);
    });
  };
  findings.add(std::move(finding), {multiply, share >= kLeastDivisionShare});
}

/// The entry of one of Ascend's hybrid kernels can prepare a reciprocal for all its threads, so
/// they need no loop to gain from it.
void reportForEntry(const KernelSummary &kernel, const Value &divisor, const Divisions &found,
                    KernelFindings &findings) {
  const double share = found.work / workOf(kernel.control);
  if (share < kLeastDivisionShare)
    return;
  const auto frames = kernel.source->frames(found.instructions.front()->getDebugLoc().get());
  Finding finding{
      .where = frames.front().where,
      .length = 1,
      .message = text("each thread divides by {0}, which is the same for all but not a constant",
                      nameOf(&divisor, kernel)),
      .evidence = {"the threads of Huawei's integer_div take 1.8 times as long with a division as "
                   "with a multiplication and a shift"},
      .advice = {"work out a multiplier and a shift in the kernel's entry, and pass those"},
      .severity = share};
  addContext(finding, kernel, frames);
  findings.add(std::move(finding));
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  const Program &program = *kernel.control.program;
  MapVector<const Value *, Divisions> byDivisor;
  for (const auto [block, traced] : zip(program.blocks, kernel.control.trace->blocks))
    for (const Instruction &each : *block.block) {
      const DILocation *line = each.getDebugLoc().get();
      if (!each.isIntDivRem() || !line || kernel.source->userFrame(line) != line)
        continue;
      const Value *divisor = each.getOperand(1);
      match(divisor, m_ZExtOrSExt(m_Value(divisor)));
      if (isa<Constant>(divisor) || match(divisor, m_Shl(m_Power2(), m_Value())) ||
          !isSameForBlock(divisor) || traced.runs == 0 ||
          (block.loop == kNone
               ? !kernel.given->entry || !isa<Argument>(divisor) ||
                     isSameForBlock(each.getOperand(0))
               : program.loops[block.loop].loop->isLoopInvariant(each.getOperand(0))))
        continue;
      Divisions &found = byDivisor[divisor];
      found.instructions.push_back(&each);
      found.work += traced.runs * issueCost(each);
      if (traced.runs > found.runs)
        std::tie(found.loop, found.runs) = std::pair(block.loop, traced.runs);
    }
  for (const auto &[divisor, found] : byDivisor)
    (found.loop == kNone ? reportForEntry : report)(kernel, *divisor, found, findings);
}

const Registered<KernelRule> kRule({kSimtIntegerDivision, check});

} // namespace
} // namespace lanelint
