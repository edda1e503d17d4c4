// Chooses values for what is unknown about a launch.
#pragma once

#include "passes/gpu/evaluator/Parameters.h"
#include "passes/gpu/evaluator/Trace.h"

namespace lanelint {

/// The sides of a block, where they are known.
using PartialShape = std::array<std::optional<unsigned>, 3>;

class Valuer {
public:
  struct Unknown {
    TermRef term;
    std::string name;
    /// The kernel is given something that depends on it.
    bool reachesKernel = false;
    bool isExtent = false;
    bool isShift = false;
    /// Taken to be 0: the start of a range. Taken to be 1: the last of a tensor's strides.
    bool isStart = false;
    bool isLastStride = false;
  };

  /// One number for each unknown.
  using Values = std::vector<long double>;

  enum class Scheme : std::uint8_t {
    /// Every size is the same large power of two.
    Usual,
    /// Every size is another large multiple of the warp.
    Other,
    /// Sizes differ, to get past guards such as `radius <= i && i < n - radius`.
    Falling,
    Rising,
    /// As Usual, but large enough for the sizes that the host divides down to be large too.
    Large,
  };

  /// `gridAxes` says which block indices the kernel reads.
  Valuer(const Launch &launch, const KernelFacts &facts, llvm::ArrayRef<Parameter> parameters,
         std::array<bool, 3> gridAxes);

  [[nodiscard]] llvm::ArrayRef<Unknown> unknowns() const { return unknowns_; }
  [[nodiscard]] static UnknownSet bit(size_t unknown) {
    return UnknownSet{1} << std::min<size_t>(unknown, 63);
  }

  /// The sides that come out the same, and valid, whatever large values the unknowns have.
  [[nodiscard]] PartialShape knownBlock(const Target &target) const;

  /// Values that satisfy as much as possible of what the host checks, and that give this block.
  [[nodiscard]] Values choose(Scheme scheme, const std::optional<Shape> &block) const;

  /// Whether a size that the host derives, such as `channels / heads`, comes out as 1 or less.
  [[nodiscard]] bool collapses(const Values &values) const;

  /// Makes the sizes of later choices smaller. Returns false if they cannot be.
  bool shrink();

  /// Whether `changed` passes every check of the host's that `values` passes.
  [[nodiscard]] bool allows(const Values &values, const Values &changed) const;

  /// Whether the host's checks let these values through to the launch.
  [[nodiscard]] bool admits(const Values &values) const;

  /// The side of a grid that nothing ties to the kernel's sizes.
  static constexpr unsigned kGuessedGridSide = 4;

  [[nodiscard]] LaunchPoint point(const Values &values, const Shape &block,
                                  unsigned guessedSide = kGuessedGridSide) const;

  /// As `point`, with the grid and the flags just as the host would work them out.
  [[nodiscard]] LaunchPoint exactPoint(const Values &values, const Shape &block) const;

  [[nodiscard]] const Launch &launch() const { return launch_; }
  /// Whether each unknown in a term has a value here.
  [[nodiscard]] bool covers(const Term &term) const;
  [[nodiscard]] long double evaluate(const Term &term, const Values &values) const;
  /// Of a choice, only the side that is taken counts.
  [[nodiscard]] UnknownSet unknownsIn(const Term &term, const Values &values) const;

  /// The allocation that a pointer argument points into; null if it is not made in sight.
  [[nodiscard]] const Term *allocationOf(ParameterId id, const Values &values) const;

  /// What stands for the start of any allocation.
  static constexpr std::uint64_t kAllocationStart = 1U << 30;

private:
  struct Argument {
    Parameter parameter;
    /// Null if any value is as good as another.
    TermRef term;
  };

  void collect(const TermRef &term, const Unknown &role);
  /// Sets each start to 0 where that leaves the grid as large, and each last stride to 1.
  void applyConventions(Values &values) const;
  void satisfy(llvm::ArrayRef<TermRef> conditions, Values &values) const;

  const Launch &launch_;
  std::array<bool, 3> gridAxes_;
  std::vector<Argument> arguments_;
  std::vector<Unknown> unknowns_;
  llvm::DenseMap<const Term *, size_t> indices_;
  mutable std::map<std::tuple<Scheme, std::optional<Shape>, unsigned>, Values> choices_;
  bool powersOfTwo_ = false;
  unsigned sizeLog2_ = 10;
};

} // namespace lanelint
