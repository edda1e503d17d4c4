#include "passes/plugin/Printing.h"

#include "core/Paths.h"
#include "core/Target.h"
#include "core/Text.h"

namespace lanelint {
namespace {

std::string placeOf(const Location &where) {
  return text("{0}:{1}:{2}", relativeTo(where.file, canonicalPath(".")), where.line, where.column);
}

std::string costOf(const AccessRecord &access) {
  if (!access.figures)
    return "unknown: " + access.reason;
  return text("{0} (ideal {1}), {2}",
              counted(access.figures->actual, unitName(access.gpu, access.space == Space::Global)),
              rounded(access.figures->ideal), counted(access.requests, "request"));
}

} // namespace

std::string describeFindings(const Report &report) {
  std::string words;
  for (const Finding &finding : report.findings) {
    // Never "error": the compile succeeds.
    words +=
        text("{0}: {1}: {2} [lanelint-{3}]\n", placeOf(finding.where),
             finding.level == Level::Note ? "remark" : "warning", finding.message, finding.rule);
    for (const auto &[where, note] : finding.placedNotes())
      words += text("{0}: note: {1}\n", placeOf(where), note);
  }
  return words;
}

std::string describeWarps(const Report &report) {
  std::string words;
  for (const KernelRecord &kernel : report.kernels) {
    if (!kernel.block)
      continue;
    words += text("kernel '{0}' at {1}: block {2}, {3} of shared memory\n", kernel.name,
                  kernel.where.brief(), shapeName(*kernel.block),
                  counted(static_cast<double>(kernel.sharedBytes), "byte"));
    for (const std::string &assumption : kernel.assumptions)
      words += text("  assumed: {0}\n", assumption);
    if (!kernel.reason.empty())
      words += text("  {0}\n", kernel.reason.sentence());
    for (const AccessRecord &access : report.accesses)
      if (access.kernel == kernel.name)
        words +=
            text("  {0}: {1} {2} of {3}: {4}\n", placeOf(access.where), spaceName(access.space),
                 opName(access.op), counted(access.bytes, "byte"), costOf(access));
  }
  return words;
}

} // namespace lanelint
