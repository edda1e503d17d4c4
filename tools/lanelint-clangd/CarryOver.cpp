#include "tools/lanelint-clangd/CarryOver.h"

#include "core/Lines.h"

#include <llvm/ADT/STLExtras.h>

namespace lanelint {

std::vector<Finding> carryOver(std::vector<Finding> findings, llvm::StringRef file,
                               llvm::StringRef before, llvm::StringRef after) {
  const Lines old(before);
  const Lines now(after);
  const unsigned shared = std::min(old.count(), now.count());
  unsigned head = 0;
  while (head < shared && old[head + 1] == now[head + 1])
    ++head;
  unsigned tail = 0;
  while (head + tail < shared && old[old.count() - tail] == now[now.count() - tail])
    ++tail;

  llvm::erase_if(findings, [&](const Finding &finding) {
    const Location &where = finding.where;
    return where.file != file || (where.line > head && where.line <= old.count() - tail);
  });
  for (Finding &finding : findings) {
    if (finding.where.line > head)
      finding.where.line += now.count() - old.count();
    finding.fixes.clear();
    finding.related.clear();
  }
  return findings;
}

} // namespace lanelint
