#include "passes/gpu/rules/KernelRule.h"

#include "core/Text.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace lanelint {

void addContext(Finding &finding, const KernelSummary &kernel, llvm::ArrayRef<Frame> frames) {
  finding.function = kernel.name;
  // Of a long chain of calls, the innermost and the kernel's own say most.
  constexpr size_t kInnerCalls = 2;
  for (size_t inner = 0; inner + 1 < frames.size(); ++inner)
    if (inner < kInnerCalls || inner + 2 == frames.size())
      finding.evidence.push_back(
          text("in '{0}', called from '{1}' at {2}", foldTemplates(frames[inner].function),
               foldTemplates(frames[inner + 1].function), frames[inner + 1].where.brief()));
  const bool isInstance = kernel.name.find('<') != std::string::npos;
  finding.evidence.push_back(text("{0}on {1}, {2}",
                                  isInstance ? text("in '{0}' ", foldTemplates(kernel.name)) : "",
                                  kernel.target->name, kernel.blockPhrase));
  llvm::append_range(finding.assumptions, kernel.assumptions);
  if (kernel.target->unmeasured)
    finding.assumptions.push_back(caveatOf(*kernel.target));
}

void addRelatedLine(Finding &finding, const Location &where) {
  const auto sharesLine = [&](const Location &other) { return other.line == where.line; };
  if (!sharesLine(finding.where) && llvm::none_of(finding.related, sharesLine))
    finding.related.push_back(where);
}

Level levelOfAdvice(bool isSure, const KernelSummary &kernel) {
  return isSure && !kernel.target->unmeasured ? Level::Warning : Level::Note;
}

bool usesBuiltin(const KernelSummary &kernel, Builtin::Kind kind) {
  return llvm::any_of(instructions(kernel.control.program->function),
                      [&](const llvm::Instruction &each) {
                        const auto *call = llvm::dyn_cast<llvm::CallBase>(&each);
                        return call && classifyCall(*call).kind == kind;
                      });
}

double workOf(const KernelForm &form) {
  double work = 0;
  for (const auto [block, traced] : llvm::zip(form.program->blocks, form.trace->blocks))
    work += block.cost * traced.runs;
  return std::max(work, 1.0);
}

bool hasFewerThreads(const KernelSummary &kernel, double threads) {
  return kernel.gridBlocks &&
         *kernel.gridBlocks * static_cast<double>(volume(kernel.block)) < threads;
}

bool blockVaries(const KernelSummary &kernel) {
  return kernel.facts->launches.size() > 1 &&
         !llvm::all_of(kernel.facts->launches,
                       [](const Launch &launch) { return constantBlockOf(launch).has_value(); });
}

std::optional<double> tripsOf(unsigned loop, const KernelForm &form) {
  const Program &program = *form.program;
  const Program::Loop &own = program.loops[loop];
  for (const unsigned member : own.body)
    if (const BlockTrace &traced = form.trace->blocks[member];
        own.loop->isLoopExiting(program.blocks[member].block) &&
        (traced.guesses > 0 || traced.unknowns != 0))
      return std::nullopt;
  const double entries = form.trace->blocks[program.blocks[own.header].dominator].runs;
  return entries > 0 ? form.trace->blocks[own.header].runs / entries : 0;
}

double outerTripsOf(const KernelForm &form) {
  double trips = 1;
  for (const auto [index, loop] : llvm::enumerate(form.program->loops))
    if (loop.loop->isOutermost())
      trips = std::max(trips, tripsOf(index, form).value_or(1));
  return trips;
}

} // namespace lanelint
