// Splits a run into shards, and joins their reports.
#pragma once

#include "tools/lanelint/inputs/Plan.h"

namespace lanelint {

/// Deals the files out in the order of their paths, and keeps this shard's. Sets `shard.files`.
void keepShard(Plan &plan, Shard &shard);

struct Merged {
  /// With canonical paths.
  Report report;
  /// Every report came with its tables.
  bool tables = true;
};

/// It is an error if one of a set of shards is missing.
llvm::Expected<Merged> mergeReports(llvm::ArrayRef<std::string> files);

} // namespace lanelint
