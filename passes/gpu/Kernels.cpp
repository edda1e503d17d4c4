#include "passes/gpu/Kernels.h"

#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/gpu/ReportRows.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/evaluator/AccessSummaries.h"
#include "passes/gpu/evaluator/BranchSummaries.h"
#include "passes/gpu/evaluator/Intensity.h"
#include "passes/gpu/evaluator/LocalArrays.h"
#include "passes/gpu/evaluator/Lowering.h"
#include "passes/gpu/evaluator/Prepare.h"
#include "passes/gpu/hazards/Search.h"
#include "passes/gpu/rules/KernelRule.h"

#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

// The evaluator's steps for one scenario: a file's share, divided among its kernels.
constexpr std::uint64_t kFileSteps = 3000000;
constexpr std::uint64_t kMostScenarioSteps = 400000;
constexpr std::uint64_t kFewestScenarioSteps = 20000;
/// The search for reuse gets one part in so many of a scenario's steps.
constexpr std::uint64_t kFootprintShare = 2;
/// For one search for faults, which runs whole blocks.
constexpr std::uint64_t kProbeSteps = 30000000;
/// A kernel gets one share of the file's steps for this many launches.
constexpr size_t kLaunchesPerShare = 4;

/// The other rules are about threads, blocks and shared memory, which a library has in its hands.
constexpr std::array kRulesForFunctors{kSimtUncoalescedAccess, kSimtAosLayout, kSimtDoublePrecision,
                                       kSimtIntegerDivision};

bool isThreadIndex(const Function &function) {
  const auto *call = function.isDeclaration() && !function.use_empty()
                         ? dyn_cast<CallBase>(function.user_back())
                         : nullptr;
  return call && is_contained({Builtin::Kind::ThreadIndex, Builtin::Kind::LaneIndex},
                              classifyCall(*call).kind);
}

void leaveOut(const KernelFacts &kernel, const std::string &reason, std::string remedy,
              const Target &target, Report &report) {
  report.kernels.push_back(
      {.name = kernel.name, .where = kernel.where, .reason = reason, .gpu = target.name});
  report.findings.push_back(notAnalyzed(
      kSimtNotAnalyzed, kernel.where, kernel.name,
      text("'{0}' was not analyzed, because {1}", kernel.name, reason), std::move(remedy)));
}

void reportStepLimits(const KernelSummary &kernel, Report &report) {
  std::string loss;
  if (kernel.memory.trace->outOfSteps)
    loss = text("a warp of '{0}' passed the evaluator's limit of {1} steps, so later loops were "
                "run only once",
                kernel.name, kWarpSteps);
  else if (kernel.hazards->outOfSteps)
    loss = text(
        "the search for faults in '{0}' passed its limit of {1} steps, so some warps were not run",
        kernel.name, kProbeSteps);
  if (!loss.empty())
    report.findings.push_back(notAnalyzed(kSimtNotAnalyzed, kernel.facts->where, kernel.name,
                                          std::move(loss),
                                          "smaller constant trip counts, as from a -D for the "
                                          "lint, or a kernel with fewer loops will fit"));
}

void describeBlock(KernelSummary &summary, const Experiments &experiments, const Launch &launch) {
  const std::string shape = shapeName(summary.block);
  const std::string block = summary.block[1] * summary.block[2] == 1 ? shape + "-thread" : shape;
  if (summary.facts->library != Library::None) {
    summary.blockPhrase = "with the indices that the library gives its threads";
    return;
  }
  switch (experiments.blockSource()) {
  case Experiments::BlockSource::Launch:
    summary.blockPhrase = text("with the {0} block launched at {1}", block, launch.where.brief());
    break;
  case Experiments::BlockSource::Required:
    summary.blockPhrase = text("with the {0} block that the kernel requires", block);
    break;
  case Experiments::BlockSource::Setting:
    summary.blockPhrase = text("with the {0} block that was asked for", block);
    break;
  case Experiments::BlockSource::Guess:
    summary.blockPhrase = text("with a {0} block", block);
    summary.blockIsGuessed = true;
    summary.assumptions.push_back(text(
        "the block is taken to be {0}, because {1}; --block or 'block' in .lanelint.yaml sets it",
        shape,
        launch.where ? text("its size at {0} is {1}", launch.where.brief(),
                            constantBlockOf(launch) ? "not valid" : "not known")
                     : "no launch is in sight"));
    break;
  }
}

/// The value of a term that is the same whatever the unknowns are.
std::optional<double> fixedValue(const TermRef &term) {
  const auto with = [&](long double unknown) {
    return term->evaluate([&](const Term &) { return unknown; });
  };
  constexpr long double kLarge = 1 << 24;
  return term && with(kLarge) == with(kLarge * 3 / 4 + 1) ? std::optional<double>(with(kLarge))
                                                          : std::nullopt;
}

bool usesDynamicSharedMemory(const Program &program) {
  return any_of(program.function.getParent()->globals(), [&](const GlobalVariable &variable) {
    return variable.isDeclaration() && program.memory.knows(variable) && isSharedVariable(variable);
  });
}

void describeResources(KernelSummary &summary, const Valuer &valuer) {
  const Launch &launch = valuer.launch();
  const auto &[x, y, z] = std::array{fixedValue(launch.grid[0]), fixedValue(launch.grid[1]),
                                     fixedValue(launch.grid[2])};
  if (x && y && z)
    summary.gridBlocks = *x * *y * *z;
  summary.askedGrid = {x, y, z};
  summary.launchIsDoubtful = launch.doubtful;
  Resources &used = summary.resources;
  if (const auto bytes = fixedValue(launch.sharedBytes); bytes && *bytes >= 0 && *bytes <= UINT_MAX)
    used.dynamicSharedBytes = static_cast<std::uint64_t>(*bytes);
  else if (!usesDynamicSharedMemory(*summary.control.program))
    used.dynamicSharedBytes = 0;
  used.source = summary.facts->assemblySource;
  summary.assembly = summary.facts->assemble ? summary.facts->assemble(0) : std::nullopt;
  if (summary.assembly) {
    used.registers = summary.assembly->registers;
    used.spillBytes = summary.assembly->spillBytes;
    used.localBytes = summary.assembly->localBytes;
  }
  const Assembly assembly = summary.assembly.value_or(
      Assembly{.sharedBytes = static_cast<unsigned>(summary.sharedBytes)});
  summary.needs = {static_cast<unsigned>(volume(summary.block)), assembly.registers,
                   assembly.sharedBytes + used.dynamicSharedBytes.value_or(0), assembly.barriers};
  const Occupancy occupancy = occupancyOf(summary.needs, *summary.target);
  used.occupancy = occupancy.share;
  used.residentBlocks = occupancy.blocks;
  for (const Limit limit : occupancy.limits)
    used.limits.push_back(limitName(limit).str());
}

std::vector<ArgumentCopy> copiesFor(const Valuer &valuer, const Valuer::Values &values) {
  const Launch &launch = valuer.launch();
  std::vector<ArgumentCopy> found;
  for (const HostCopy &copy : launch.copies ? ArrayRef(*launch.copies) : ArrayRef<HostCopy>()) {
    const auto argument = find_if(
        launch.arguments, [&](const auto &each) { return each.second == copy.devicePointer; });
    if (copy.loop == launch.loop && argument != launch.arguments.end() &&
        valuer.covers(*copy.bytes))
      found.push_back(
          {&copy, argument->first, static_cast<double>(valuer.evaluate(*copy.bytes, values))});
  }
  return found;
}

class Analysis {
public:
  Analysis(Module &module, const SourceMap &source, const Target &target, const Settings &settings,
           std::uint64_t steps)
      : dialect_(dialectOf(module)), preparer_(module, target), source_(source), target_(target),
        settings_(settings), steps_(steps) {}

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
    Edges edges(probed, experiments, target_, kProbeSteps);
    Hazards hazards;
    if (settings_.enabled(kSimtMissingTail))
      findMissingTails(edges, source_, hazards);
    if (settings_.enabled(kSimtMisalignedAccess))
      findMisalignments(edges, source_, settings_.notes, hazards);
    if (settings_.enabled(kSimtDivergentBarrier))
      findSyncFaults(edges, source_, experiments.rivalBlocks(), hazards);
    if (any_of(std::array{kSimtSharedRace, kSimtOutOfBounds, kSimtUninitializedShared},
               [&](RuleId rule) { return settings_.enabled(rule); }))
      findArrayFaults(edges, source_, experiments, target_, hazards);
    if (settings_.enabled(kSimtIndexOverflow))
      findOverflow(edges, experiments.block(), source_, target_, hazards);
    hazards.outOfSteps = edges.ranOutOfSteps();
    return hazards;
  }

  [[nodiscard]] std::vector<Finding> runRules(const KernelSummary &kernel) const {
    // Its branches may have been laid out for a GPU with narrower warps.
    const bool isPorted =
        subGroupSizeOf(kernel.control.program->function, target_) < target_.warpSize;
    KernelFindings findings;
    for (const KernelRule &rule : Registered<KernelRule>::all()) {
      const size_t first = findings.all.size();
      if (settings_.enabled(rule.id) &&
          (kernel.facts->library == Library::None || is_contained(kRulesForFunctors, rule.id)))
        rule.check(kernel, findings);
      for (Finding &finding : drop_begin(findings.all, first)) {
        finding.rule = rule.id;
        if (isPorted && rule.id == kSimtDivergentBranch)
          finding.level = Level::Note;
      }
    }
    findings.weigh(kernel);
    return std::move(findings.all);
  }

  void analyzeLaunch(const Program &control, const Program &memory, const Program &probed,
                     const KernelFacts &facts, const Launch &launch, Report &report) const {
    const IndexUse use = findIndexUse(control.function);
    Experiments experiments(
        memory, Valuer(launch, facts, findParameters(control.function), use.gridAxes), use,
        facts.library == Library::None ? settings_.block : facts.libraryBlock, target_, steps_);
    if (volume(experiments.block()) > target_.maxBlockThreads &&
        experiments.blockSource() != Experiments::BlockSource::Launch) {
      leaveOut(
          facts,
          text("its {0} block is too large for {1}", shapeName(experiments.block()), target_.name),
          "name a GPU that it fits with --gpu, or another shape with --block", target_, report);
      return;
    }
    const Hazards hazards =
        facts.library == Library::None ? findHazards(probed, experiments) : Hazards();
    const Scenario &usual = experiments.sizeScenarios().front();
    KernelSummary summary{.name = facts.name,
                          .target = &target_,
                          .block = experiments.block(),
                          .sharedBytes = control.memory.staticSharedBytes(),
                          .accesses = summarizeAccesses(memory, experiments, source_),
                          .branches = summarizeBranches(control, experiments, source_),
                          .launch = launch.where,
                          .hazards = &hazards,
                          .askedBlock = launch.doubtful ? std::nullopt : constantBlockOf(launch),
                          .assumedTrips = experiments.assumedTrips(memory),
                          .facts = &facts,
                          .given = &launch,
                          .source = &source_,
                          .settings = &settings_,
                          .words = vocabularyOf(dialect_),
                          .control = {&control, &experiments.run(control, usual)},
                          .memory = {&memory, &experiments.run(memory, usual)},
                          .intensity = findIntensity(memory, experiments, target_)};
    describeBlock(summary, experiments, launch);
    describeResources(summary, experiments.valuer());
    summary.localArrays = findLocalArrays(summary);
    summary.copies = copiesFor(experiments.valuer(), usual.values);
    const auto workloadWith = [&](bool lanesAlongY) {
      Scenario scenario = usual;
      LaunchPoint point = experiments.valuer().point(usual.values, usual.block);
      point.lanesAlongY = scenario.lanesAlongY = lanesAlongY;
      return workloadOf(summary, experiments.run(memory, scenario),
                        traceFootprint(memory, point, target_, steps_ / kFootprintShare),
                        static_cast<double>(volume(point.grid)));
    };
    const Workload workload = workloadWith(false);
    const bool swapHelps = any_of(summary.accesses, std::mem_fn(&AccessSummary::swapHelps));
    const Workload swapped = swapHelps ? workloadWith(true) : Workload();
    summary.workload = &workload;
    summary.swappedWorkload = swapHelps ? &swapped : nullptr;
    append_range(report.findings, runRules(summary));
    addRecords(summary, report);
    reportStepLimits(summary, report);
  }

  Dialect dialect_;
  KernelPreparer preparer_;
  const SourceMap &source_;
  const Target &target_;
  const Settings &settings_;
  std::uint64_t steps_;
};

} // namespace

Report analyzeKernels(Module &module, const KernelFactsByName &facts, const SourceMap &source,
                      const Target &target, const Settings &settings,
                      function_ref<bool()> outOfTime, unsigned budgetDivisor) {
  lowerDialect(module, target);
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
  for (Function &function : module)
    trustCasts(function, source);
  size_t shares = 0;
  for (const KernelFacts *known : make_second_range(kernels))
    shares += std::max<size_t>(1, divideCeil(known->launches.size(), kLaunchesPerShare));
  SourceMap withHelpers = source;
  withHelpers.setHelpers({module, isThreadIndex});
  Analysis analysis(module, withHelpers, target, settings,
                    std::clamp(kFileSteps / budgetDivisor / shares, kFewestScenarioSteps,
                               std::max(kFewestScenarioSteps, kMostScenarioSteps / budgetDivisor)));
  for (const auto &[function, known] : kernels) {
    if (outOfTime())
      leaveOut(*known, text("the time limit of {0} s drew near", settings.timeoutSeconds),
               "raise the limit with --timeout, or 'timeout' in .lanelint.yaml", target, report);
    else
      analysis.analyze(*function, *known, report);
  }
  for (Finding &finding : report.findings)
    finding.gpus = {target.name};
  return report;
}

} // namespace lanelint
