#include "passes/gpu/hazards/HazardRule.h"

#include "core/Text.h"

namespace lanelint {

std::string indexName(const Shape &index) {
  if (index[2] != 0)
    return text("({0}, {1}, {2})", index[0], index[1], index[2]);
  return index[1] != 0 ? text("({0}, {1})", index[0], index[1]) : std::to_string(index[0]);
}

std::string withSizes(const Witness &witness) {
  return witness.sizes.empty() ? "" : text("with {0}, ", witness.sizes);
}

std::string threadName(const Witness &witness) {
  return text("thread {0} of block {1}", indexName(witness.thread), indexName(witness.block));
}

Level levelOf(const Witness &witness, const KernelSummary &kernel) {
  return witness.assumptions.empty() && !kernel.blockIsGuessed ? Level::Error : Level::Warning;
}

std::optional<Finding> findingAt(const AccessSummary &access, const Witness &witness,
                                 std::string message, std::string evidence,
                                 const KernelSummary &kernel) {
  if (access.frames.empty())
    return std::nullopt;
  Finding finding{.level = levelOf(witness, kernel),
                  .where = access.where(),
                  .length = access.site ? access.site->length : 0,
                  .message = std::move(message),
                  .evidence = {withSizes(witness) + std::move(evidence)},
                  .assumptions = witness.assumptions};
  addContext(finding, kernel, access.frames);
  return finding;
}

void FindingsByCause::add(const std::string &cause, Finding finding) {
  const auto [entry, added] = indices_.try_emplace(cause, findings_.size());
  if (added) {
    findings_.push_back(std::move(finding));
    return;
  }
  Finding &kept = findings_[entry->second];
  if (finding.level > kept.level) {
    std::swap(finding, kept);
  }
  kept.related.push_back(finding.where);
  llvm::append_range(kept.related, finding.related);
  llvm::sort(kept.related);
  const auto sameLine = [](const Location &a, const Location &b) {
    return a.file == b.file && a.line == b.line;
  };
  kept.related.erase(llvm::unique(kept.related, sameLine), kept.related.end());
  llvm::erase_if(kept.related, [&](const Location &place) { return sameLine(place, kept.where); });
}

} // namespace lanelint
