// Applies fixes in memory, and lints again, until no more are offered.
#pragma once

#include "tools/lanelint/inputs/ProjectRoots.h"
#include "tools/lanelint/run/Filter.h"
#include "tools/lanelint/run/Run.h"

namespace lanelint {

struct Fixed {
  /// By file: its text as it was read, and with the fixes.
  Buffers before;
  Buffers after;
  unsigned applied = 0;
  /// Of the files as they are on disk, and of the fixed text.
  Report found;
  Report left;
  /// The files that changed while they were being analyzed.
  std::set<std::string> stale;
  /// The files that did not get all their fixes, each with the reason.
  std::map<std::string, std::string> withheld;
};

/// Applies the safest fix of each finding that is shown, if that is no worse than `allowed`.
Fixed fixAll(const Plan &plan, const ProjectRoots &roots, Pool &pool, Filter &filter,
             Safety allowed);

} // namespace lanelint
