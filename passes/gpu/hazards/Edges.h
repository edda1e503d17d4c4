// Finds the sizes at which a launch's grid fits its data exactly, and those at which it does not.
#pragma once

#include "passes/gpu/evaluator/Experiments.h"
#include "passes/gpu/hazards/Probe.h"

namespace lanelint {

/// How one axis of the grid grows with one size.
struct Tiling {
  unsigned axis = 0;
  size_t unknown = 0;
  /// How much of the size a block stands for.
  long double tile = 0;
  /// A little less of the size gives the same grid, so the host expects sizes that do not divide.
  bool roundsUp = false;
};

/// One launch of one kernel, under the values that are chosen for it. Each probe runs once.
class Edges {
public:
  using Values = Valuer::Values;

  Edges(const Program &program, const Experiments &experiments, const Target &target,
        std::uint64_t steps);

  [[nodiscard]] const Program &program() const { return program_; }
  [[nodiscard]] const Valuer &valuer() const { return valuer_; }
  /// Whether the grid and the block are the host's own, and its checks can be met.
  [[nodiscard]] bool launchKnown() const { return launchKnown_; }
  [[nodiscard]] bool blockIsConstant() const {
    return llvm::all_of(valuer_.launch().block,
                        [](const TermRef &side) { return side && side->isConstant(); });
  }
  [[nodiscard]] const Values &usual() const { return usual_; }
  /// Small sizes that fill the grid exactly.
  [[nodiscard]] const Values &round() const { return round_; }
  [[nodiscard]] llvm::ArrayRef<Tiling> tilings() const { return tilings_; }

  /// The unknowns that share this one's name. Two calls of `v.size()` are taken to agree.
  [[nodiscard]] UnknownSet namesakes(size_t unknown) const;
  [[nodiscard]] Values with(Values values, size_t unknown, long double value) const;
  /// The first of `candidates` for an unknown that the host allows, and has no other provision for.
  [[nodiscard]] std::optional<Values> firstAllowed(const Values &values, size_t unknown,
                                                   llvm::ArrayRef<long double> candidates) const;
  /// Whether the host works out the rest of a constant size that the grid leaves.
  [[nodiscard]] bool handlesConstantRest(unsigned axis) const;
  /// The unknowns that may well have any value: inputs, and sizes that the grid rounds up.
  [[nodiscard]] UnknownSet unconstrained() const { return unconstrained_; }
  [[nodiscard]] UnknownSet gridUnknowns(const Values &values) const;

  const Probe &probe(const Values &values) { return probe(values, block_); }
  const Probe &probe(const Values &values, const Shape &block);
  /// The blocks that one more on an axis would add.
  [[nodiscard]] Probe probeBeyond(const Values &values, unsigned axis) const;

  /// Whether some probe so far was cut short.
  [[nodiscard]] bool ranOutOfSteps() const {
    return llvm::any_of(llvm::make_second_range(probes_), std::mem_fn(&Probe::outOfSteps));
  }

  [[nodiscard]] std::string nameOf(size_t unknown) const;
  /// "n = 257 and k = 2".
  [[nodiscard]] std::string describe(const Values &values, UnknownSet unknowns) const;
  [[nodiscard]] AccessSummary describe(size_t access, const AccessEvidence &evidence,
                                       const SourceMap &source) const;

private:
  void findTiling(unsigned axis, const Term &side);
  bool tryTiling(unsigned axis, size_t unknown, const Values &base);

  const Program &program_;
  const Valuer &valuer_;
  const Target &target_;
  std::uint64_t steps_;
  Shape block_;
  Values usual_;
  Values round_;
  bool launchKnown_ = false;
  std::vector<Tiling> tilings_;
  /// The unknowns that the block or a tiling has settled.
  UnknownSet settled_ = 0;
  UnknownSet unconstrained_ = 0;
  /// The remainders that the launch itself makes no use of.
  std::vector<Remainder> provisions_;
  std::map<std::pair<Values, Shape>, Probe> probes_;
};

} // namespace lanelint
