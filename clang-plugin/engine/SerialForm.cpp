#include "clang-plugin/engine/SerialForm.h"

#include "clang-plugin/compile/toolchain/Cuda.h"
#include "core/RuleIds.h"
#include "core/Text.h"

namespace lanelint {

using llvm::StringRef;

FrontendJob serialForm(FrontendJob job) {
  const bool definesMacro =
      llvm::any_of(job.flags, [](StringRef flag) { return flag.split('=').first == "-fopenmp"; });
  llvm::erase_if(job.flags, [](StringRef flag) { return flag.starts_with("-fopenmp"); });
  if (definesMacro)
    job.flags.insert(job.flags.begin(),
                     {"-D_OPENMP=202011", "-isystem", text("{0}/serial", kEmbeddedFolder)});
  return job;
}

std::vector<Finding> takeSerialCauses(Report &real, Report serial,
                                      llvm::ArrayRef<SourceSpan> regions, const SourceMap &source) {
  const auto recordOf = [&](const Finding &finding) -> LoopRecord * {
    const Statement *loop = source.loopAround(finding.where);
    const auto record = llvm::find_if(
        real.loops, [&](const LoopRecord &each) { return loop && each.where == loop->where; });
    const auto holds = [&](const SourceSpan &region) { return region.contains(finding.where); };
    return record != real.loops.end() && llvm::any_of(regions, holds) ? &*record : nullptr;
  };
  const auto isLayout = [](const Finding &finding) {
    return finding.rule == kSimdStridedAccess || finding.rule == kSimdAosLayout;
  };
  // `collapse` computes the counters by division.
  for (const LoopRecord &plain : serial.loops)
    for (LoopRecord &record : real.loops)
      if (record.where == plain.where && record.reason.is(Reason::NoArrayWalk) &&
          !plain.reason.is(Reason::NoArrayWalk))
        record.reason = "in the form that OpenMP gives it, its indices do not step evenly";

  std::vector<Finding> taken;
  for (Finding &finding : serial.findings) {
    LoopRecord *record = recordOf(finding);
    const auto isRival = [&](const Finding &other) { return recordOf(other) == record; };
    if (!record || finding.level == Level::Note || (record->vectorized && !isLayout(finding)) ||
        llvm::any_of(real.findings, [&](const Finding &other) {
          return other.level != Level::Note && isRival(other);
        }))
      continue;
    llvm::erase_if(real.findings, isRival);
    if (!record->vectorized)
      record->reason = finding.message;
    taken.push_back(std::move(finding));
  }
  return taken;
}

} // namespace lanelint
