// The pairs of accesses that LLVM's dependence checker finds unsafe, sorted into kinds.
#pragma once

#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

struct MemoryDependence {
  enum class Kind : std::uint8_t {
    /// `other` reads what `store` wrote earlier, and `store` is computed from it.
    Chain,
    /// The same, but the store does not need the load.
    ReadAfterWrite,
    WriteAfterRead,
    WriteAfterWrite,
    /// `other` is one element of the array that `store` runs through.
    FixedElement,
    /// The two run in opposite directions.
    Crossing,
    /// The address of `store` comes from data.
    Indirect,
    /// `store` goes to one of several arrays.
    ChosenArray,
    Unknown,
  };

  Kind kind = Kind::Unknown;
  const LoopAccess *store = nullptr;
  const LoopAccess *other = nullptr;
  /// In iterations, for the first four kinds.
  std::uint64_t distance = 0;
  /// The names of the arrays of a ChosenArray.
  std::string chosen;
};

std::vector<MemoryDependence> findMemoryDependences(const LoopView &view);

/// Tells the vectorizer that no iteration touches another's memory.
void assumeIndependent(const LoopView &view);

} // namespace lanelint
