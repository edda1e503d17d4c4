// What the rules about faults share: the wording of a witness, and grouping by cause.
#pragma once

#include "passes/gpu/hazards/Hazards.h"
#include "passes/gpu/rules/KernelRule.h"

namespace lanelint {

/// "17" or "(1, 2)", with as many axes as the shape needs.
std::string indexName(const Shape &index);

/// "with n = 257, ", or nothing where all sizes are constants.
std::string withSizes(const Witness &witness);

/// "thread 1 of block 2".
std::string threadName(const Witness &witness);

/// An error, or a warning if the witness or the block's shape rests on an assumption.
Level levelOf(const Witness &witness, const KernelSummary &kernel);

/// A finding at an access, with its level and context; empty if that lies in a library.
std::optional<Finding> findingAt(const AccessSummary &access, const Witness &witness,
                                 std::string message, std::string evidence,
                                 const KernelSummary &kernel);

class FindingsByCause {
public:
  explicit FindingsByCause(std::vector<Finding> &findings) : findings_(findings) {}

  /// Of the findings with one cause the first of the highest level is kept, with the others' places
  /// as related.
  void add(const std::string &cause, Finding finding);

private:
  std::vector<Finding> &findings_;
  std::map<std::string, size_t> indices_;
};

} // namespace lanelint
