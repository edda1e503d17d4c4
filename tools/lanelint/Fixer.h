// Applies fixes in memory, and lints again, until no more are offered.
#pragma once

#include "tools/lanelint/Filter.h"
#include "tools/lanelint/Run.h"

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
};

/// Applies the safest fix of each finding that is shown, if that is no worse than `allowed`.
Fixed fixAll(const Plan &plan, Pool &pool, Filter &filter, Safety allowed);

/// Writes every file or, as far as can be foreseen, none.
llvm::Error save(const Fixed &fixed);

} // namespace lanelint
