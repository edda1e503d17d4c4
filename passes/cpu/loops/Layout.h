// How a loop's accesses lie in memory.
#pragma once

#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

/// The loop steps across rows where a loop around it steps along them.
struct ColumnWalk {
  const llvm::Loop *outer = nullptr;
  /// The accesses that swapping the two loops would make contiguous.
  std::vector<const LoopAccess *> helped;
  /// How many that are contiguous now would stop being so.
  unsigned hurt = 0;
};

/// Whether each iteration lands in a cache line of its own, or may.
bool isFarStrided(const LoopAccess &access);

/// The struct whose size an access steps by.
const RecordUse *steppedRecord(const LoopAccess &access);

/// The view must be of a loop in its own function, not of a slice.
std::optional<ColumnWalk> findColumnWalk(const LoopView &view);

/// "the loops over 'i' and 'j'", or a description.
std::string nameLoopPair(const LoopView &view, const llvm::Loop &outer);

} // namespace lanelint
