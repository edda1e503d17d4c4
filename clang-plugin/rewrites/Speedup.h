// What the time model says of a kernel before and after a fix.
#pragma once

#include "clang-plugin/rewrites/Candidate.h"

namespace lanelint {

/// The time model cannot tell kernels apart that differ by less.
inline constexpr double kNoticeable = 1.1;

/// How many times as fast its slowest launch has become; 0 unless both times are known.
inline double speedupOf(llvm::StringRef kernel, const FixTrial &trial) {
  const auto timeIn = [&](const Report &report) {
    double longest = 0;
    for (const KernelRecord &record : report.kernels)
      if (record.name == kernel)
        longest = std::max(longest, record.microseconds.value_or(0));
    return longest;
  };
  return timeIn(trial.after) > 0 ? timeIn(trial.before) / timeIn(trial.after) : 0;
}

} // namespace lanelint
