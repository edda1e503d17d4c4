#include "passes/plugin/Printing.h"

#include "core/Paths.h"
#include "core/Target.h"
#include "core/Text.h"

#include <llvm/ADT/StringExtras.h>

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
    const std::string place = placeOf(finding.where);
    // Never "error": the compile succeeds.
    words +=
        text("{0}: {1}: {2} [lanelint-{3}]\n", place,
             finding.level == Level::Note ? "remark" : "warning", finding.message, finding.rule);
    for (const std::string &note : finding.notes)
      words += text("{0}: note: {1}\n", place, note);
    if (!finding.assumptions.empty())
      words += text("{0}: note: assumed: {1}\n", place, llvm::join(finding.assumptions, "; "));
    for (const Location &other : finding.related)
      words += text("{0}: note: the same cause here\n", placeOf(other));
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
      words += text("  {0}\n", kernel.reason);
    for (const AccessRecord &access : report.accesses)
      if (access.kernel == kernel.name)
        words +=
            text("  {0}: {1} {2} of {3}: {4}\n", placeOf(access.where), spaceName(access.space),
                 opName(access.op), counted(access.bytes, "byte"), costOf(access));
  }
  return words;
}

} // namespace lanelint
