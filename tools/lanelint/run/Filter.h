// Keeps old findings out of sight: those in a baseline, and those on lines that did not change.
#pragma once

#include "core/Baseline.h"
#include "tools/lanelint/inputs/ChangedLines.h"
#include "tools/lanelint/run/Pool.h"

namespace lanelint {

class Filter {
public:
  static llvm::Expected<Filter> from(const Options &options);

  /// Says in a notice how many it hid. A later call is taken to be for the same files after fixes,
  /// where the lines have moved, and hides the same findings.
  /// With the pool that made the report, it also shows what a change causes on unchanged lines.
  void apply(Report &report, const Pool *pool = nullptr);

private:
  std::optional<Baseline> baseline_;
  std::optional<ChangedLines> changed_;
  /// What `changed_` hid.
  std::optional<Baseline> unchanged_;
  std::string revision_;
};

} // namespace lanelint
