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
};

/// The struct that makes an access strided: neighbouring lanes are one of these apart.
const RecordUse *strideRecord(const AccessSummary &access);

/// "reading 'tile'", "writing 'out'".
std::string action(const AccessSummary &access);

class MemoryRule : public KernelRule {
public:
  explicit MemoryRule(llvm::StringRef name) : name_(name) {}

  /// Makes one finding of the accesses with one cause: the worst, with the others as related.
  void check(const KernelSummary &kernel, const Settings &settings,
             std::vector<Finding> &findings) const final;

protected:
  /// A text that is equal for accesses with one cause; empty if the access is not this rule's.
  [[nodiscard]] virtual std::string cause(const AccessSummary &access) const = 0;

  struct Wording {
    std::string message;
    std::string evidence;
    std::string advice;
    std::any facts;
  };
  [[nodiscard]] virtual Wording word(const AccessSummary &access,
                                     const KernelSummary &kernel) const = 0;

private:
  llvm::StringRef name_;
};

} // namespace lanelint
