// The interface of a rule about CPU loops: it looks for one kind of obstacle to vectorization.
#pragma once

#include "core/Registered.h"
#include "core/RuleIds.h"
#include "passes/cpu/loops/LoopView.h"

namespace lanelint {

/// One thing that keeps a loop from running well in vectors.
struct Obstacle {
  std::string message;
  std::string advice;
  /// False where the loop is sequential by nature, or no simple change helps. That makes a note.
  bool hasRemedy = true;
  std::vector<std::string> evidence;
  /// What else it would take for the loop to vectorize.
  std::vector<std::string> caveats;
  /// Removes it from a slice, with no regard for the result, to see whether the loop then
  /// vectorizes. Null if there is nothing to try.
  std::function<void()> lift;
  /// For a finding at an access and not at the loop.
  Location where;
  unsigned length = 0;
  std::vector<Location> related;
  /// A floating-point sum or product, which GCC calls vectorized even when it keeps the order.
  bool keepsOrder = false;
  /// Its remedy makes the accesses contiguous too, so it is enough that the loop becomes legal.
  bool fixesLayout = false;
  /// Where the loop also walks down a column, swapping the loops removes this obstacle too.
  bool yieldsToSwap = false;
  /// For Finding::facts.
  std::any facts;
  /// Filled in from the registry.
  RuleId rule;
};

/// A rule about loops. Each is one file that ends in a `Registered<LoopRule>`.
struct LoopRule {
  /// Rules are asked in this order, because an obstacle of one kind can pose as a later one: an
  /// aliased bound looks like an early exit.
  enum class Turn : std::uint8_t { Call, Aliasing, Exit, Reduction, Dependence, Layout };

  using Explain = std::optional<Obstacle> (*)(const LoopView &view);

  RuleId id;
  Turn turn;
  /// Why the loop stays scalar, if the cause is this rule's. A layout is blamed only once the
  /// vectorizer has found the loop legal but not worth it.
  Explain explainFailure;
  /// What robs a loop of its gain although it was vectorized. May be null.
  Explain explainWaste = nullptr;
};

} // namespace lanelint
