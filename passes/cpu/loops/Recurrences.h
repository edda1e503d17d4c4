// The values that one iteration hands to the next, where the vectorizer cannot cope with them.
#pragma once

#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

struct Recurrence {
  enum class Kind : std::uint8_t {
    /// Floating-point, and used only after the loop.
    Sum,
    Product,
    /// A minimum or maximum that is kept by a comparison.
    Extreme,
    /// Where that extreme was found.
    Position,
    /// The index of the best element so far, which is loaded again to compare with.
    BestIndex,
    /// Floating-point with a fixed step, and used in the loop.
    FloatCounter,
    /// An integer whose step grows evenly.
    GrowingCounter,
    /// An integer that only some iterations advance.
    ConditionalCounter,
    /// A sum that the loop itself uses.
    RunningTotal,
    /// It keeps its value unless a condition replaces it.
    Latch,
    /// What the iteration before computed, without regard to what that one was handed.
    Carried,
    /// A load that the optimizer took over from the iteration before.
    ReusedLoad,
    Other,
  };

  Kind kind = Kind::Other;
  llvm::PHINode *phi = nullptr;
  /// Quoted; or a description, where the source has no name for it.
  std::string name;
  bool conditional = false;
  bool isMaximum = false;
  /// Set if the source reads from memory what the iteration before stored there.
  const LoopAccess *store = nullptr;
};

std::vector<Recurrence> findRecurrences(const LoopView &view);

/// Cuts the tie between iterations: each starts from the same unknown value.
void cut(const Recurrence &recurrence, const LoopView &view);

} // namespace lanelint
