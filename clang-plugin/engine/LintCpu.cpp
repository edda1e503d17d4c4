// Runs the CPU rules on C, C++ or the host's side of a GPU program.
#include "clang-plugin/checks/Appends.h"
#include "clang-plugin/checks/IsaDispatch.h"
#include "clang-plugin/engine/LintPass.h"
#include "clang-plugin/engine/NotAnalyzed.h"
#include "clang-plugin/engine/SerialForm.h"
#include "core/RuleIds.h"
#include "core/Text.h"
#include "passes/cpu/hazards/Hazards.h"
#include "passes/source/Assertions.h"
#include "passes/source/Focus.h"

namespace lanelint {
namespace {

/// GCC's verdicts, if the build is GCC's and it can be asked.
std::optional<GccVerdicts> consultGcc(LintPass &pass) {
  if (pass.build.compiler == Compiler::Nvcc)
    pass.notice("for host loops in files that nvcc builds, the verdicts are Clang's");
  if (pass.build.compiler != Compiler::Gcc || pass.file.request.withoutGcc)
    return std::nullopt;
  auto asked = pass.file.askGcc(pass.build, pass.buffers);
  if (!asked) {
    pass.notice(
        text("the verdicts on loops are Clang's, because {0}", toString(asked.takeError())));
    return std::nullopt;
  }
  if (asked->verdicts.cheapCostModel)
    pass.notice("at -O2 GCC vectorizes few loops, even with the causes removed; -O3 or "
                "-ftree-vectorize lifts that");
  pass.gccComplaints = std::move(asked->complaints);
  for (const std::string &header : asked->verdicts.headers)
    if (!pass.file.inputs.contains(header))
      pass.file.inputs[header] = stampOfFile(header);
  return std::move(asked->verdicts);
}

/// Returns OpenMP's regions. If there are any, the faults are left to the serial form.
std::vector<SourceSpan> lintLoops(LintPass &pass, CompiledUnit &unit, Language language) {
  const SourceIndex source = pass.index(unit);
  const SourceMap map(source.facts);
  if (source.openMpRegions.empty())
    pass.publish({.findings = findVectorHazards(unit.module, map, pass.settings)}, unit, map);
  if (pass.settings.enabled(kSimdIsaDispatch) && !pass.focus)
    pass.publish({.findings = findUncheckedDispatch(unit.ast, unit.calls)}, unit, map,
                 /*fixable=*/false);
  Settings others = pass.settings;
  others.disabled.insert(
      {kSimdMissingTail.name(), kSimdMisalignedAccess.name(), kSimdIsaDispatch.name()});
  if (!others.anyEnabled(Processor::Cpu))
    return source.openMpRegions;
  const bool hasLoops =
      llvm::any_of(llvm::make_second_range(source.facts.statements),
                   [](const Statement &s) { return s.kind == Statement::Kind::Loop; });
  const std::optional<GccVerdicts> gcc = hasLoops ? consultGcc(pass) : std::nullopt;
  switchAssertions(unit.module, false);
  // Most host code of a CUDA file only launches kernels, in many instantiations.
  if (dialectOf(language) && !pass.focus)
    narrowTo(source.hostLoops, unit.module, map);
  Report loops =
      analyzeLoops(unit.module, unit.optimize, map, pass.settings, gcc ? &*gcc : nullptr);
  if (!pass.isGpuProgram && pass.settings.enabled(kSimdCall))
    llvm::append_range(loops.findings, findAppendingLoops(unit.ast, unit.calls));
  if (!unit.vectorizes) {
    loops.findings.clear();
    for (LoopRecord &loop : loops.loops)
      if (loop.analyzed)
        loop = {.where = loop.where,
                .function = loop.function,
                .reason = "the command turns the vectorizer off"};
    if (hasLoops)
      pass.notice("loops get no findings where the command turns the vectorizer off");
  } else if (pass.build.raisedLevel && !loops.loops.empty()) {
    pass.notice("loops were judged at -O2 where the flags ask for less, or for nothing");
    for (Finding &finding : loops.findings)
      finding.assumptions.emplace_back("the file is built with -O2 or more");
  }
  if (!pass.focus)
    reportLostLoops(loops,
                    {"some function that nobody calls needs instructions that the build lacks, so "
                     "all such were left out"},
                    "give that function a `target` attribute, or put it behind an #if",
                    Level::Warning);
  // Such a program's host loops set up and check what the kernels do. No fix makes that matter.
  if (pass.isGpuProgram)
    for (Finding &finding : loops.findings)
      finding.level = Level::Note;
  pass.publish(std::move(loops), unit, map,
               /*fixable=*/!pass.isGpuProgram && source.openMpRegions.empty());
  return source.openMpRegions;
}

void lintSerialForm(LintPass &pass, CompiledUnit &unit, llvm::ArrayRef<SourceSpan> regions) {
  const SourceIndex source = pass.index(unit);
  const SourceMap map(source.facts);
  Report found{.findings = findVectorHazards(unit.module, map, pass.settings)};
  if (unit.vectorizes && !pass.answer.report.loops.empty() && !pass.isGpuProgram) {
    switchAssertions(unit.module, false);
    narrowTo(regions, unit.module, map);
    // The advice must suit GCC, whose verdicts are on the real form.
    const GccVerdicts none;
    Report serial = analyzeLoops(unit.module, unit.optimize, map, pass.settings,
                                 pass.gccComplaints ? &none : nullptr);
    llvm::append_range(found.findings,
                       takeSerialCauses(pass.answer.report, std::move(serial), regions, map));
  }
  pass.publish(std::move(found), unit, map, /*fixable=*/false);
  // The rewrites know variables and loops only as this form has them.
  if (!pass.isGpuProgram)
    pass.propose(pass.answer.report, unit);
}

} // namespace

std::optional<CompileFailure> lintCpuCode(LintPass &pass, const FrontendJob &job) {
  std::vector<SourceSpan> regions;
  auto failed =
      compile(job, [&](CompiledUnit &unit) { regions = lintLoops(pass, unit, job.language); });
  if (failed || regions.empty())
    return failed;
  return compile(serialForm(job), [&](CompiledUnit &unit) { lintSerialForm(pass, unit, regions); });
}

} // namespace lanelint
