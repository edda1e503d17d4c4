// Gives each performance finding of a launch its gain, and makes a note of one that gains little.
//
// The gain is the predicted time over the time with the finding's remedy, at the launch's own size
// or in a grid that fills the GPU, whichever gains more. Where findings hide each other, each gets
// the gain of curing them together.
#pragma once

#include "passes/gpu/evaluator/Summary.h"
#include "passes/gpu/time/Estimate.h"

namespace lanelint {

struct Prospect {
  /// Null if the model cannot tell what curing the finding gains.
  Remedy remedy;
  /// False to drop the finding unless its gain makes it a warning.
  bool isWorthANote = true;
  /// The launch's size is the finding's cause, or its cure is not worth having at a small size.
  bool needsOwnSize = false;
  /// What it must save in a launch of known size to be a warning.
  double leastMicroseconds = 0;
};

/// A rule gives its findings the level that they have if they pay.
class KernelFindings {
public:
  Finding &add(Finding finding, Prospect prospect = {}) {
    prospects_.resize(all.size());
    prospects_.push_back(std::move(prospect));
    return all.emplace_back(std::move(finding));
  }

  /// Sets the gains and the levels.
  void weigh(const KernelSummary &kernel);

  std::vector<Finding> all;

private:
  std::vector<Prospect> prospects_;
};

/// Records a gain in a finding, with the sentence that explains it.
void setGain(Finding &finding, const Estimate &before, const Estimate &after,
             const Settings &settings, llvm::StringRef condition = "");

} // namespace lanelint
