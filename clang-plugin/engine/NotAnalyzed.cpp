#include "clang-plugin/engine/NotAnalyzed.h"

#include "clang-plugin/compile/TextScan.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/cpu/loops/Loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

using llvm::StringRef;

namespace {

/// Whether a kernel template has no instance, or the user's text has a launch without a verdict.
bool mayHaveLostLaunches(const CompiledUnit &unit, const KernelIndex &kernels,
                         const Buffers &buffers) {
  std::set<std::pair<StringRef, unsigned>> found;
  for (const SiteRecord &launch : kernels.account.launches)
    found.emplace(launch.where.file, launch.where.line);
  return !kernels.skipped.empty() || llvm::any_of(unit.files.user, [&](const std::string &file) {
    const auto own = llvm::count_if(found, [&](const auto &place) { return place.first == file; });
    return std::cmp_greater(countLaunches(contentsOf(file, buffers)), own);
  });
}

/// The kernels in the main file's text that errors have left without code.
std::vector<Location> brokenKernels(const KernelIndex &kernels, const std::string &file,
                                    const Buffers &buffers) {
  // The name may follow the keyword on a later line.
  constexpr unsigned kMostLinesApart = 3;
  std::set<Location> known;
  for (const KernelFacts &facts : llvm::make_second_range(kernels.facts))
    known.insert(facts.where);
  for (const KernelRecord &skipped : kernels.skipped)
    known.insert(skipped.where);
  std::vector<Location> broken;
  for (const WrittenCode &code : scanLoopsAndKernels(contentsOf(file, buffers)))
    if (!code.isLoop && known.lower_bound({file, code.line, 0}) ==
                            known.lower_bound({file, code.line + kMostLinesApart, 0}))
      broken.push_back({file, code.line, 1});
  return broken;
}

} // namespace

std::vector<Finding> findLostCode(const CompiledUnit &unit, const KernelIndex &kernels,
                                  const std::string &file, const Buffers &buffers) {
  std::vector<Finding> findings;
  const Location firstKernel =
      kernels.facts.empty() ? Location{file, 1, 1} : kernels.facts.begin()->second.where;
  const Location where = unit.firstError ? unit.firstError : firstKernel;
  const auto add = [&](const Location &place, std::string message, std::string remedy) {
    findings.push_back(
        notAnalyzed(kSimtNotAnalyzed, place, "", std::move(message), std::move(remedy)));
  };
  if (!unit.missingHeaders.empty()) {
    const std::string cause = text("{0} {1} not found", listed(unit.missingHeaders),
                                   unit.missingHeaders.size() == 1 ? "was" : "were");
    const char *remedy = "install the library, or add '-- -I FOLDER'";
    for (const Location &kernel :
         unit.hasBrokenKernels ? brokenKernels(kernels, file, buffers) : std::vector<Location>())
      add(kernel, text("the kernel does not compile, because {0}", cause), remedy);
    if (unit.firstError && mayHaveLostLaunches(unit, kernels, buffers))
      add(where, text("{0}, so launches may have been missed", cause), remedy);
  } else if (!unit.hostErrors.empty()) {
    add(where, "its host code does not compile, so launches may have been missed",
        "mend the errors, or give the build's flags with -p and its toolkit with --cuda-path");
    findings.back().evidence = llvm::ArrayRef(unit.hostErrors).take_front(kShownErrors);
  }
  const auto addUnlaunched = [&](const Location &place, StringRef name) {
    if (!unit.vectorErrors.empty())
      add(place, text("'{0}' may be launched in vector code that was not understood", name),
          "start its threads from a function that uses only what docs/ascend.md lists");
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

} // namespace lanelint
