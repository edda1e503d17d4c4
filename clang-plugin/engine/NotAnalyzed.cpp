#include "clang-plugin/engine/NotAnalyzed.h"

#include "core/NotAnalyzed.h"
#include "core/Text.h"
#include "passes/cpu/loops/Loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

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
        notAnalyzed(kKernelNotAnalyzed, place, "", std::move(message), std::move(remedy)));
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
    for (const StringRef error : llvm::split(unit.hostErrors, '\n'))
      findings.back().notes.insert(findings.back().notes.end() - 1, error.str());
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

Finding describeLostGpu(const std::string &file, StringRef gpu, StringRef errors) {
  Finding finding =
      notAnalyzed(kKernelNotAnalyzed, {file, 1, 1}, "",
                  text("its code for {0} was not analyzed, because it does not compile", gpu),
                  "mend the errors, or name the GPU to judge for with -arch or --gpu");
  finding.notes.insert(finding.notes.begin(), errors.split('\n').second.split('\n').first.str());
  return finding;
}

std::vector<LoopRecord> describeHostLoops(const SourceFacts &facts) {
  std::vector<LoopRecord> records;
  for (Statement loop : llvm::make_second_range(facts.statements)) {
    if (loop.kind != Statement::Kind::Loop || loop.onDevice)
      continue;
    if (loop.silence.empty() && !loop.indexes)
      loop.silence = "it does not step through an array";
    records.push_back(describeUncompiled(loop, /*isDead=*/false));
  }
  return records;
}

bool mayHideHostCode(const SourceFiles &files, const Buffers &buffers) {
  // A test of the GPU's number picks between versions of device code.
  const llvm::Regex side(
      R"(^[[:blank:]]*#[[:blank:]]*(el)?if(n?def|[[:blank:](!]+defined)[[:blank:](]*__(CUDA_ARCH|HIP_DEVICE_COMPILE)__[^<>=]*$)");
  const llvm::Regex loop(R"((^|[^[:alnum:]_])(for|while)[[:blank:]]*\([^0])");
  return llvm::any_of(files.user, [&](const std::string &file) {
    const std::string contents = contentsOf(file, buffers);
    // How many conditionals are open, from such an `#if` inward.
    int depth = 0;
    return llvm::any_of(llvm::split(contents, '\n'), [&](StringRef line) {
      StringRef directive = line.ltrim();
      if (!directive.consume_front("#"))
        return depth > 0 && loop.match(line);
      if (depth > 0)
        depth += static_cast<int>(directive.ltrim().starts_with("if")) -
                 static_cast<int>(directive.ltrim().starts_with("endif"));
      else if (line.contains("__") && side.match(line))
        depth = 1;
      return false;
    });
  });
}

void reportLostLoops(Report &report, StringRef cause, StringRef remedy, Level level) {
  for (const LoopRecord &loop : report.loops) {
    if (loop.analyzed || StringRef(loop.reason).ends_with(kNeverInstantiated))
      continue;
    const auto [headline, errors] = cause.split('\n');
    Finding finding = notAnalyzed(
        kLoopNotAnalyzed, loop.where, loop.function,
        text("the loop was not analyzed, because {0}", headline.rtrim(':')), remedy.str());
    if (!errors.empty())
      finding.notes.insert(finding.notes.begin(), errors.split('\n').first.str());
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
      reasons.insert_range(llvm::drop_end(finding.notes));
    }
  if (!reasons.empty())
    report.files.front() = {report.files.front().path, FileStatus::Partial,
                            llvm::join(reasons, "\n")};
}

} // namespace lanelint
