#include "clang-plugin/engine/NotAnalyzed.h"

#include "clang-plugin/compile/TextScan.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/cpu/loops/Loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

std::vector<Finding> findLostLaunches(const CompiledUnit &unit, const KernelIndex &kernels,
                                      const std::string &file) {
  std::vector<Finding> findings;
  const Location firstKernel =
      kernels.facts.empty() ? Location{file, 1, 1} : kernels.facts.begin()->second.where;
  const Location where = unit.firstError ? unit.firstError : firstKernel;
  const auto add = [&](const Location &place, std::string message, std::string remedy) {
    findings.push_back(
        notAnalyzed(kSimtNotAnalyzed, place, "", std::move(message), std::move(remedy)));
  };
  if (!unit.missingHeaders.empty()) {
    add(where,
        text("{0} {1} not found, so its kernels were compiled without, and launches may have been "
             "missed",
             listed(unit.missingHeaders), unit.missingHeaders.size() == 1 ? "was" : "were"),
        "install the library, or add '-- -I FOLDER'");
  } else if (!unit.hostErrors.empty()) {
    add(where, "its host code does not compile, so launches may have been missed",
        "mend the errors, or give the build's flags with -p and its toolkit with --cuda-path");
    findings.back().evidence = llvm::ArrayRef(unit.hostErrors).take_front(kShownErrors);
  }
  if (kernels.hasVectorCode && kernels.facts.empty() && kernels.skipped.empty())
    add({file, 1, 1}, "it has only vector code, which is not analyzed",
        "leave the file out with 'exclude' in .lanelint.yaml");
  const auto addUnlaunched = [&](const Location &place, StringRef name) {
    if (unit.lostVectorCode)
      add(place, text("'{0}' may be launched in vector code that was not understood", name),
          "start its threads from a function that uses no vector API");
  };
  for (const KernelRecord &skipped : kernels.skipped)
    addUnlaunched(skipped.where, skipped.name);
  for (const KernelFacts &facts : llvm::make_second_range(kernels.facts))
    if (facts.launches.empty())
      addUnlaunched(facts.where, facts.name);
  return findings;
}

Finding describeLostGpu(const std::string &file, StringRef gpu, const CompileFailure &failure) {
  Finding finding =
      notAnalyzed(kSimtNotAnalyzed, {file, 1, 1}, "",
                  text("its code for {0} was not analyzed, because it does not compile", gpu),
                  "mend the errors, or name the GPU to judge for with -arch or --gpu");
  finding.evidence = llvm::ArrayRef(failure.errors).take_front();
  return finding;
}

std::vector<LoopRecord> describeHostLoops(const SourceFacts &facts) {
  std::vector<LoopRecord> records;
  for (Statement loop : llvm::make_second_range(facts.statements)) {
    if (loop.kind != Statement::Kind::Loop || loop.onDevice)
      continue;
    if (loop.notACandidate.empty() && !loop.indexes)
      loop.notACandidate = Reason::NoArrayWalk;
    records.push_back(describeUncompiled(loop, /*isDead=*/false));
  }
  return records;
}

bool mayHideHostCode(const SourceFiles &files, const Buffers &buffers) {
  return llvm::any_of(files.user, [&](const std::string &file) {
    return llvm::any_of(scanLoopsAndKernels(contentsOf(file, buffers)),
                        [](const WrittenCode &code) { return code.isLoop && code.dependsOnSide; });
  });
}

void reportLostLoops(Report &report, const CompileFailure &cause, StringRef remedy, Level level) {
  for (const LoopRecord &loop : report.loops) {
    if (loop.analyzed || loop.reason.is(Reason::NeverInstantiated))
      continue;
    Finding finding =
        notAnalyzed(kSimdNotAnalyzed, loop.where, loop.function,
                    text("the loop was not analyzed, because {0}", cause.summary), remedy.str());
    finding.evidence = llvm::ArrayRef(cause.errors).take_front();
    finding.level = level;
    report.findings.push_back(std::move(finding));
  }
}

void settleStatus(Report &report) {
  constexpr size_t kMostReasons = 3;
  llvm::SetVector<StringRef> reasons;
  for (const Finding &finding : report.findings)
    if (isNotAnalyzed(finding) && reasons.size() < kMostReasons) {
      reasons.insert(finding.message);
      reasons.insert_range(finding.evidence);
    }
  if (!reasons.empty())
    report.files.front() = {report.files.front().path, FileStatus::Partial,
                            llvm::join(reasons, "\n")};
}

} // namespace lanelint
