#pragma once

#include "passes/cpu/loops/LoopView.h"

#include <llvm/Support/Registry.h>

namespace lanelint {

/// One thing that keeps a loop from running well in vectors.
struct Obstacle {
  std::string message;
  /// The evidence, then what to change.
  std::vector<std::string> notes;
  /// False where the loop is sequential by nature, or no simple change helps. That makes a note.
  bool curable = true;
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
  bool curesLayout = false;
  /// Where the loop also walks down a column, swapping the loops removes this obstacle too.
  bool yieldsToSwap = false;
  /// Filled in from the registry.
  std::string rule;
};

/// A rule about loops. Each is one file that ends in a `LoopRules::Add`.
class LoopRule {
public:
  /// Rules are asked in this order, because an obstacle of one kind can pose as a later one: an
  /// aliased bound looks like an early exit.
  enum class Turn : std::uint8_t { Call, Aliasing, Exit, Reduction, Dependence, Layout };

  virtual ~LoopRule() = default;
  [[nodiscard]] virtual Turn turn() const = 0;

  /// Why the loop stays scalar, if the cause is this rule's. A layout is blamed only once the
  /// vectorizer has found the loop legal but not worth it.
  [[nodiscard]] virtual std::optional<Obstacle> explainFailure(const LoopView &view) const = 0;

  /// What robs a loop of its gain although it was vectorized.
  [[nodiscard]] virtual std::optional<Obstacle> explainWaste(const LoopView & /*view*/) const {
    return std::nullopt;
  }
};

using LoopRules = llvm::Registry<LoopRule>;

} // namespace lanelint

extern template class llvm::Registry<lanelint::LoopRule>;
