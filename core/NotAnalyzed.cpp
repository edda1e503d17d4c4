#include "core/NotAnalyzed.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace lanelint {

void settleStatus(Report &report) {
  constexpr size_t kMostReasons = 3;
  llvm::SetVector<llvm::StringRef> reasons;
  for (const Finding &finding : report.findings)
    if (isNotAnalyzed(finding) && reasons.size() < kMostReasons) {
      reasons.insert(finding.message);
      reasons.insert_range(finding.evidence);
    }
  FileRecord &file = report.files.front();
  file.status = reasons.empty() ? FileStatus::Analyzed : FileStatus::Partial;
  file.reason = llvm::join(reasons, "\n");
}

} // namespace lanelint
