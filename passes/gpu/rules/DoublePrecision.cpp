// simt-double-precision: a literal or a call turns work on floats into work on doubles.
#include "core/Text.h"
#include "passes/gpu/rules/KernelRule.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

namespace lanelint {
namespace {

using namespace llvm;

using Instructions = SetVector<const Instruction *>;

bool isDouble(const Value *value) { return value->getType()->isDoubleTy(); }

/// The instructions on doubles that `start` is connected with. Empty unless they all come from
/// floats, integers and constants, and go back to those: doubles that are stored or carried through
/// a loop are meant.
Instructions detourOf(const Instruction &start) {
  Instructions detour;
  detour.insert(&start);
  for (size_t next = 0; next < detour.size(); ++next) {
    const Instruction &member = *detour[next];
    if (isa<PHINode>(member) || member.mayReadOrWriteMemory())
      return {};
    for (const Value *operand : make_filter_range(member.operand_values(), isDouble))
      if (isa<Argument>(operand))
        return {};
      else if (const auto *source = dyn_cast<Instruction>(operand))
        detour.insert(source);
    if (isDouble(&member))
      for (const User *user : member.users())
        detour.insert(cast<Instruction>(user));
  }
  return detour;
}

/// One operation with a constant that is a float rounds the same in float, and is compiled so.
bool isNarrowed(const Instructions &detour) {
  const auto work = to_vector(
      make_filter_range(detour, [](const Instruction *each) { return !isa<CastInst>(each); }));
  return work.size() == 1 && !isa<CallBase>(work.front()) &&
         all_of(work.front()->operand_values(), [](const Value *operand) {
           const auto *constant = dyn_cast<ConstantFP>(operand);
           return !constant || ConstantFP::isValueValidForType(
                                   Type::getFloatTy(operand->getContext()), constant->getValue());
         });
}

void check(const KernelSummary &kernel, KernelFindings &findings) {
  const auto &promotions = kernel.source->facts().promotions;
  Instructions all;
  std::optional<Finding> finding;
  for (const Workload::Block &block : kernel.workload->blocks)
    for (const Workload::Operation &operation : block.operations) {
      const Instruction &instruction = *operation.instruction;
      if (promotions.empty() || none_of(instruction.operand_values(), isDouble))
        continue;
      const auto promotion = promotions.find(kernel.source->place(instruction));
      const Instructions detour =
          promotion == promotions.end() ? Instructions() : detourOf(instruction);
      if (detour.empty() || isNarrowed(detour))
        continue;
      all.set_union(detour);
      if (finding) {
        addRelatedLine(*finding, promotion->first);
        continue;
      }
      const auto &[where, length, culprit, isLiteral] = promotion->second;
      finding = {.level = levelOfAdvice(/*isSure=*/true, kernel),
                 .where = where,
                 .length = length,
                 .message = text("{0} '{1}' makes this work on floats run in double precision",
                                 isLiteral ? "the literal" : "the call of", culprit),
                 .evidence = {"the values are converted to double and back, and both that and FP64 "
                              "arithmetic are slower"},
                 .advice = {"if float precision is enough, give the literals an 'f', and call the "
                            "functions for floats"}};
      addContext(*finding, kernel, kernel.source->frames(instruction.getDebugLoc().get()));
    }
  if (finding)
    findings.add(std::move(*finding), {[all](Workload &workload) {
                   workload.recost([&](const Instruction &each) {
                     return all.contains(&each) ? std::optional(costOf(each, /*inFloat=*/true))
                                                : std::nullopt;
                   });
                 }});
}

const Registered<KernelRule> kRule({kSimtDoublePrecision, check});

} // namespace
} // namespace lanelint
