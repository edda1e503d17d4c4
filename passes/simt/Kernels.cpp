#include "passes/simt/Kernels.h"

#include "core/Text.h"
#include "passes/probe/Search.h"
#include "passes/simt/KernelRule.h"
#include "passes/warp/AccessSummaries.h"
#include "passes/warp/BranchSummaries.h"
#include "passes/warp/Prepare.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

// The evaluator's steps for one trial: a file's share, divided among its kernels.
constexpr std::uint64_t kFileSteps = 3000000;
constexpr std::uint64_t kMostTrialSteps = 400000;
constexpr std::uint64_t kFewestTrialSteps = 20000;
/// A probe runs whole blocks, and may take the steps of this many trials.
constexpr std::uint64_t kProbeTrials = 2;

/// What a kernel does that the figures leave out; empty if nothing.
std::string blindSpots(const Function &kernel, const Trace &usual) {
  std::set<std::string> spots;
  if (usual.outOfSteps)
    spots.emplace(kOutOfSteps);
  for (const Instruction &instruction : instructions(kernel)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call)
      continue;
    const Function *callee = call->getCalledFunction();
    if (hasUnmodelledAccess(*call))
      spots.insert("texture, matrix or asynchronous accesses");
    else if (isa<MemIntrinsic>(call))
      spots.insert("long block copies");
    else if (call->isIndirectCall())
      spots.insert("calls through pointers");
    else if (callee && callee->getName().starts_with("_Z") && !call->doesNotAccessMemory())
      spots.insert(text("what '{0}' does", functionName(callee->getName())));
  }
  return spots.empty() ? "" : "left out: " + listed(to_vector_of<std::string>(spots));
}

void describeBlock(KernelSummary &summary, const Experiments &experiments, const Launch &launch) {
  const std::string shape = shapeName(summary.block);
  const std::string block = summary.block[1] * summary.block[2] == 1 ? shape + "-thread" : shape;
  switch (experiments.blockSource()) {
  case Experiments::BlockSource::Launch:
    summary.blockPhrase = text("with the {0} block launched at {1}", block, launch.where.brief());
    break;
  case Experiments::BlockSource::Setting:
    summary.blockPhrase = text("with the {0} block that was asked for", block);
    break;
  case Experiments::BlockSource::Guess:
    summary.blockPhrase = text("with a {0} block", block);
    summary.assumptions.push_back(
        text("the block is taken to be {0}, because {1}; --block sets it", shape,
             launch.where ? text("its size at {0} is not known", launch.where.brief())
                          : "no launch is in sight"));
    break;
  }
}

/// One row for each place, whichever calls led to it.
void addAccessRecords(const KernelSummary &kernel, const Location &launch, Report &report) {
  std::map<std::tuple<Location, Space, AccessOp, unsigned, std::string, std::string>, AccessRecord>
      rows;
  for (const AccessSummary &access : kernel.accesses) {
    const Location &where = access.frames.front().where;
    const std::string expression = access.site ? access.site->text : access.array;
    AccessRecord &row =
        rows.try_emplace({where, access.space, access.op, access.bytes, expression, access.reason},
                         AccessRecord{where, kernel.name, expression, access.space, access.op,
                                      access.bytes, 0, std::nullopt, access.reason, launch})
            .first->second;
    row.requests += access.requests;
    if (!access.figures)
      continue;
    Figures mean = row.figures.value_or(Figures());
    mean.actual += (access.figures->actual - mean.actual) * access.requests / row.requests;
    mean.ideal += (access.figures->ideal - mean.ideal) * access.requests / row.requests;
    row.figures = mean;
  }
  // An unrolled loop leaves a remainder that the assumed sizes never enter.
  std::set<std::tuple<Location, AccessOp>> reached;
  for (const AccessRecord &row : make_second_range(rows))
    if (row.requests > 0)
      reached.emplace(row.where, row.op);
  for (AccessRecord &row : make_second_range(rows))
    if (row.requests > 0 || !reached.contains({row.where, row.op}))
      report.accesses.push_back(std::move(row));
}

class Analysis {
public:
  Analysis(Module &module, const SourceMap &source, const Target &target, const Settings &settings,
           std::uint64_t steps)
      : preparer_(module, target), source_(source), target_(target), settings_(settings),
        steps_(steps) {}

  void analyze(Function &kernel, const KernelFacts &facts, Report &report) {
    preparer_.toControlForm(kernel);
    Function &memoryForm = preparer_.copyInMemoryForm(kernel);
    {
      const Program control(kernel, Program::Goal::Branches, target_);
      const Program memory(memoryForm, Program::Goal::Accesses, target_);
      const Program probed(kernel, Program::Goal::Hazards, target_);
      const std::vector<Launch> unlaunched(1);
      for (const Launch &launch : facts.launches.empty() ? unlaunched : facts.launches)
        analyzeLaunch(control, memory, probed, facts, launch, report);
    }
    preparer_.discard(memoryForm);
    preparer_.discard(kernel);
  }

private:
  [[nodiscard]] Hazards findHazards(const Program &probed, const Experiments &experiments) const {
    Edges edges(probed, experiments, target_, steps_ * kProbeTrials);
    Hazards hazards;
    if (settings_.enabled("simt-missing-tail"))
      findMissingTails(edges, source_, hazards);
    if (settings_.enabled("simt-misaligned-access"))
      findMisalignments(edges, source_, settings_.notes, hazards);
    if (settings_.enabled("simt-divergent-barrier"))
      findSyncFaults(edges, source_, experiments.rivalBlocks(), hazards);
    return hazards;
  }

  void analyzeLaunch(const Program &control, const Program &memory, const Program &probed,
                     const KernelFacts &facts, const Launch &launch, Report &report) const {
    const IndexUse use = findIndexUse(control.function);
    Experiments experiments(memory,
                            Valuer(launch, facts, findParameters(control.function), use.gridAxes),
                            use, settings_.block, target_, steps_);
    const Hazards hazards = findHazards(probed, experiments);
    KernelSummary summary{.name = facts.name,
                          .target = &target_,
                          .block = experiments.block(),
                          .sharedBytes = control.memory.staticSharedBytes(),
                          .accesses = summarizeAccesses(memory, experiments, source_),
                          .branches = summarizeBranches(control, experiments, source_),
                          .launch = launch.where,
                          .hazards = &hazards};
    describeBlock(summary, experiments, launch);
    for (const auto &rule : KernelRules::entries())
      if (settings_.enabled(rule.getName()))
        rule.instantiate()->check(summary, settings_, report.findings);

    addAccessRecords(summary, launch.where, report);
    KernelRecord record{
        facts.name,
        facts.where,
        summary.block,
        control.memory.staticSharedBytes(),
        launch.where,
        summary.assumptions,
        blindSpots(control.function, experiments.run(memory, experiments.sizeTrials().front()))};
    for (const AccessSummary &access : summary.accesses)
      for (const std::string &assumption : access.assumptions)
        if (!is_contained(record.assumptions, assumption))
          record.assumptions.push_back(assumption);
    report.kernels.push_back(std::move(record));
  }

  KernelPreparer preparer_;
  const SourceMap &source_;
  const Target &target_;
  const Settings &settings_;
  std::uint64_t steps_;
};

} // namespace

Report analyzeKernels(Module &module, const KernelFactsByName &facts, const SourceMap &source,
                      const Target &target, const Settings &settings,
                      function_ref<bool()> outOfTime, unsigned thrift) {
  std::vector<std::pair<Function *, const KernelFacts *>> kernels;
  for (Function &function : module) {
    if (!isKernel(function))
      continue;
    const auto found = facts.find(function.getName().str());
    if (found != facts.end() && !settings.excludes(found->second.where.file))
      kernels.emplace_back(&function, &found->second);
    else
      function.deleteBody();
  }
  Report report;
  if (kernels.empty())
    return report;
  Analysis analysis(module, source, target, settings,
                    std::clamp(kFileSteps / thrift / kernels.size(), kFewestTrialSteps,
                               std::max(kFewestTrialSteps, kMostTrialSteps / thrift)));
  for (const auto &[function, known] : kernels) {
    if (outOfTime())
      report.kernels.push_back(
          {.name = known->name, .where = known->where, .reason = "the time limit was reached"});
    else
      analysis.analyze(*function, *known, report);
  }
  return report;
}

} // namespace lanelint
