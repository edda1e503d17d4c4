// Runs the GPU rules on a file, once for each GPU, and then has its host side linted.
#include "clang-plugin/checks/ascend/VectorCode.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/engine/LintPass.h"
#include "clang-plugin/engine/NotAnalyzed.h"
#include "clang-plugin/engine/OlderGpus.h"
#include "core/Text.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/source/Assertions.h"

#include <llvm/IR/Module.h>

namespace lanelint {
namespace {

/// What the device's side shows of the host's.
struct HostSide {
  bool isWorthCompiling = false;
  std::vector<LoopRecord> loops;
};

void noteStandIn(LintPass &pass) {
  if (!pass.file.mode.toolkit.empty())
    return;
  if (pass.file.mode.language == Language::Cuda && pass.file.request.cudaPath != kNoToolkit &&
      pass.build.cudaPath != kNoToolkit)
    pass.notice("no CUDA toolkit was found, so lanelint's stand-in headers were used");
  if (pass.file.mode.language == Language::Hip && pass.build.rocmPath != kNoToolkit)
    pass.notice(text("{0}, so lanelint's stand-in headers were used",
                     findRocm(pass.build.rocmPath).empty()
                         ? "ROCm was not found"
                         : "some files do not compile with ROCm's own headers"));
}

/// Whether some loop that runs on the host lies where this pass looks.
bool focusesOnHost(const LintPass &pass, const SourceFacts &facts) {
  return !pass.focus || pass.focus->spans.empty() ||
         llvm::any_of(llvm::make_second_range(facts.statements), [&](const Statement &s) {
           return s.kind == Statement::Kind::Loop && !s.onDevice &&
                  llvm::any_of(pass.focus->spans,
                               [&](const SourceSpan &span) { return span.contains(s.where); });
         });
}

HostSide lintKernels(LintPass &pass, CompiledUnit &unit, const JudgedGpu &gpu) {
  const Language language = pass.file.mode.language;
  const SourceIndex source = pass.index(unit);
  const SourceMap map(source.facts);
  pass.isGpuProgram = source.isGpuProgram;
  pass.hadHostErrors |= !unit.hostErrors.empty();
  if (pass.settings.anyEnabled(Processor::Gpu) || language == Language::Ascend) {
    KernelIndex kernels =
        indexKernels(unit, pass.build.relocatable, pass.file.request.launchesElsewhere);
    Registers &registers = pass.file.registers[gpu.name];
    if (language != Language::Cuda || !compilesFor(language, gpu.name))
      registers.giveUp("they are known only for CUDA on a GPU that ptxas serves");
    else if (pass.settings.registers && !pass.focus && !kernels.facts.empty())
      registers.find(pass.file.request, pass.build, gpu.name, unit.module, kernels.facts,
                     pass.file.deadline);
    registers.describe(kernels.facts);
    if (language == Language::Ascend) {
      unit.module.getOrInsertNamedMetadata(kAscendMark);
      pass.publish({.findings = ascend::checkVectorCode(unit, kernels, *gpu.model, pass.settings)},
                   unit, map, /*fixable=*/false);
    }
    if (!pass.focus) {
      llvm::append_range(pass.answer.report.findings,
                         findLostCode(unit, kernels, pass.file.request.command.file, pass.buffers));
      llvm::append_range(pass.answer.links, kernels.links);
      pass.answer.report.append(std::move(kernels.account));
    }
    switchAssertions(unit.module, true);
    pass.publish(analyzeKernels(unit.module, kernels.facts, map, *gpu.model, pass.settings,
                                [&] { return pass.mustStop(); }),
                 unit, map);
    pass.answer.report.append({.kernels = std::move(kernels.skipped)});
    pass.file.repeatable &= !pass.ranLate && registers.isRepeatable();
  }
  return {(source.hasHostArrayLoops ||
           (language != Language::OpenCl && mayHideHostCode(unit.files, pass.buffers))) &&
              !unit.firstError && unit.hostErrors.empty() && focusesOnHost(pass, source.facts),
          describeHostLoops(source.facts)};
}

/// Adds them to `gpus`. A pass over edited text takes those that the first pass took.
std::optional<CompileFailure> lintOlderGpus(LintPass &pass, std::vector<JudgedGpu> &gpus) {
  FileState &file = pass.file;
  const SourceFiles files{.user = {pass.answer.sources.begin(), pass.answer.sources.end()}};
  std::vector<JudgedGpu> judged;
  for (const JudgedGpu &gpu : pass.focus ? file.olderGpus
                                         : gpusWithOtherCode(pass.build, file.mode.toolkit,
                                                             gpus.front(), files, pass.buffers)) {
    auto failed = compile(pass.job(&gpu, Side::Device),
                          [&](CompiledUnit &unit) { lintKernels(pass, unit, gpu); });
    if (!failed)
      judged.push_back(gpu);
    else if (pass.focus)
      return failed;
    else
      pass.answer.report.findings.push_back(
          describeLostGpu(file.request.command.file, gpu.name, *failed));
  }
  llvm::append_range(gpus, file.olderGpus = judged);
  return std::nullopt;
}

/// Unless that side is compiled, its loops are accounted for as the device's side saw them.
void lintHostSide(LintPass &pass, const JudgedGpu &gpu, HostSide host) {
  std::optional<CompileFailure> cause = CompileFailure{"the file's host code does not compile"};
  if (host.isWorthCompiling) {
    cause = lintCpuCode(pass, pass.job(&gpu, Side::Host));
    if (!cause)
      return;
    cause->summary.insert(0, "on the host's side ");
    pass.hadHostErrors = true;
  }
  if (pass.focus)
    return;
  Report lost{.loops = std::move(host.loops)};
  reportLostLoops(lost, *cause, "mend the errors, or give the build's flags with -p",
                  pass.isGpuProgram ? Level::Note : Level::Warning);
  pass.answer.report.append(std::move(lost));
}

void accountForAscendsHost(LintPass &pass, HostSide host) {
  for (LoopRecord &loop : host.loops)
    if (!loop.analyzed && !loop.reason.is(Reason::NeverInstantiated)) {
      loop.analyzed = true;
      loop.reason = "the loop rules are not for the host code of Ascend C";
    }
  pass.answer.report.append({.loops = std::move(host.loops)});
}

} // namespace

std::optional<CompileFailure> lintGpuCode(LintPass &pass) {
  const Language language = pass.file.mode.language;
  std::vector<std::string> notices;
  auto gpus =
      chooseGpus(pass.build.gpus, pass.settings.gpu, defaultGpuOf(*dialectOf(language)), notices);
  const bool hostOnly = pass.focus && pass.focus->hostOnly;
  HostSide host{.isWorthCompiling = hostOnly};
  for (const JudgedGpu &gpu : llvm::ArrayRef(gpus).take_front(hostOnly ? 0 : gpus.size()))
    if (auto failed = compile(pass.job(&gpu, Side::Device),
                              [&](CompiledUnit &unit) { host = lintKernels(pass, unit, gpu); })) {
      if (&gpu != &gpus.front())
        failed->summary = text("for {0}, {1}", gpu.name, failed->summary);
      return failed;
    }
  if (language == Language::Cuda && pass.settings.gpu.empty() && !hostOnly)
    if (auto failed = lintOlderGpus(pass, gpus))
      return failed;
  joinFindings(pass.answer.report.findings, gpus);
  llvm::append_range(pass.answer.report.notices, notices);
  noteStandIn(pass);
  if (language == Language::Ascend)
    accountForAscendsHost(pass, std::move(host));
  else if (pass.settings.anyEnabled(Processor::Cpu))
    lintHostSide(pass, gpus.front(), std::move(host));
  return std::nullopt;
}

} // namespace lanelint
