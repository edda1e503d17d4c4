// What the rules about wasteful accesses share: thresholds, grouping and the lanes' pattern.
#pragma once

#include "passes/gpu/rules/KernelRule.h"

namespace lanelint {

/// How the addresses of one request lie.
struct LanePattern {
  /// The distance between neighbouring lanes at the start of the warp.
  std::int64_t stride = 0;
  /// How many lanes keep to it, and the distance from that run to the next.
  unsigned run = 0;
  std::int64_t jump = 0;
  /// The whole warp keeps to it.
  bool even = true;

  explicit LanePattern(const WarpRequest &request);

  [[nodiscard]] bool isScattered(unsigned bytes) const {
    return !even && run <= 2 && std::abs(stride) > bytes;
  }
};

/// The struct that makes an access strided: neighbouring lanes are one of these apart.
const RecordUse *strideRecord(const AccessSummary &access);

/// Whether lanes go down the rows of a buffer that an Ascend's copies fill. Those need rows of a
/// multiple of `Target::sharedUnitBytes`.
bool crossesCopiedRows(const AccessSummary &access, const KernelSummary &kernel);

/// "reading 'tile'", "writing 'out'".
std::string action(const AccessSummary &access, const KernelSummary &kernel);

struct AccessWording {
  std::string message;
  std::string evidence;
  std::string advice;
  std::any facts;
};

/// A rule that makes one finding of the accesses with one cause: the worst, with the others as
/// related. `cause` gives a key that is equal for such accesses, and empty for those of other
/// rules.
KernelRule memoryRule(RuleId id, std::string (*cause)(const AccessSummary &),
                      AccessWording (*word)(const AccessSummary &, const KernelSummary &));

/// The option of a library that cures an access inside it; empty if none is known.
llvm::StringRef libraryAdvice(const AccessSummary &access);

} // namespace lanelint
