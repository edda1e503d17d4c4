// Runs one launch of a kernel in several scenarios, each with other guesses for its unknown sizes
// and block shape. A finding that holds in only some of them says so.
#pragma once

#include "passes/gpu/evaluator/BlockShapes.h"
#include "passes/gpu/evaluator/Program.h"

namespace lanelint {

/// A choice of everything that is unknown.
struct Scenario {
  Shape block{};
  Valuer::Values values;
  bool lanesAlongY = false;
  unsigned guessedSide = Valuer::kGuessedGridSide;

  auto operator<=>(const Scenario &) const = default;
};

class Experiments {
public:
  enum class BlockSource : std::uint8_t { Launch, Required, Setting, Guess };

  /// Settles the block shape and the scale of the sizes. `steps` is the budget of one scenario.
  Experiments(const Program &accesses, Valuer valuer, const IndexUse &use,
              const std::optional<Shape> &setBlock, const Target &target, std::uint64_t steps);

  [[nodiscard]] const Valuer &valuer() const { return valuer_; }
  [[nodiscard]] const Shape &block() const { return shapes_.front(); }
  /// The other shapes that a guessed block might have.
  [[nodiscard]] llvm::ArrayRef<Shape> rivalBlocks() const {
    return llvm::ArrayRef(shapes_).drop_front();
  }
  [[nodiscard]] BlockSource blockSource() const { return blockSource_; }

  /// The usual scenario, then those with other sizes, which may reach what it does not.
  [[nodiscard]] llvm::ArrayRef<Scenario> sizeScenarios() const { return sizeScenarios_; }
  /// The scenarios that a verdict has to survive besides the usual one: other sizes and shapes.
  [[nodiscard]] llvm::ArrayRef<Scenario> rivalScenarios() const { return rivalScenarios_; }

  /// Set if the usual sizes leave some parameter that the host derives from them small.
  [[nodiscard]] const std::optional<Scenario> &largeScenario() const { return largeScenario_; }

  /// A sentence for each size that was assumed in the usual scenario and decides a trip count.
  std::vector<std::string> assumedTrips(const Program &program);

  /// Each scenario runs once; the result stays valid as long as this object.
  const Trace &run(const Program &program, const Scenario &scenario);

private:
  [[nodiscard]] Scenario scenario(Valuer::Scheme scheme, const Shape &shape) const;

  Valuer valuer_;
  const Target &target_;
  std::uint64_t steps_;
  BlockSource blockSource_ = BlockSource::Launch;
  std::vector<Shape> shapes_;
  std::vector<Scenario> sizeScenarios_;
  std::vector<Scenario> rivalScenarios_;
  std::optional<Scenario> largeScenario_;
  std::map<std::pair<const Program *, Scenario>, Trace> traces_;
};

} // namespace lanelint
