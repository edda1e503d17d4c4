#include "passes/gpu/hazards/Edges.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/AccessSummaries.h"

#include <cmath>

namespace lanelint {

using namespace llvm;

namespace {

constexpr long double kLargestTile = 1U << 20;

/// The least number above `from` at which a function that never falls has grown; 0 if none is near.
long double nextStep(function_ref<long double(long double)> blocks, long double from) {
  long double same = from;
  long double grown = from + kLargestTile;
  if (from == 0 || blocks(grown) <= blocks(from))
    return 0;
  while (grown - same > 1) {
    const long double middle = std::floor((same + grown) / 2);
    (blocks(middle) > blocks(from) ? grown : same) = middle;
  }
  return grown;
}

bool uses(const Launch &launch, const Term &wanted) {
  bool found = false;
  for (const TermRef &term :
       concat<const TermRef>(launch.grid, launch.conditions, make_second_range(launch.arguments)))
    if (term)
      term->walk([&](const Term &part) { found |= &part == &wanted; });
  return found;
}

} // namespace

Edges::Edges(const Program &program, const Experiments &experiments, const Target &target,
             std::uint64_t steps)
    : program_(program), valuer_(experiments.valuer()), target_(target), steps_(steps),
      block_(experiments.block()), usual_(experiments.sizeScenarios().front().values),
      round_(usual_) {
  const Launch &launch = valuer_.launch();
  for (const auto [index, unknown] : enumerate(valuer_.unknowns()))
    if (unknown.term->isInput || !launch.where)
      unconstrained_ |= Valuer::bit(index);
  // Beyond 64 unknowns, a set no longer tells them apart.
  launchKnown_ = launch.where && valuer_.admits(usual_) && usual_.size() < 64;
  for (const auto [side, size] : zip(launch.block, block_))
    if (launchKnown_) {
      launchKnown_ = valuer_.evaluate(*side, usual_) == size;
      settled_ |= valuer_.unknownsIn(*side, usual_);
    }
  if (!launchKnown_)
    return;
  if (launch.remainders)
    copy_if(*launch.remainders, std::back_inserter(provisions_), [&](const Remainder &rest) {
      return valuer_.covers(*rest.dividend) && (!rest.divisor || valuer_.covers(*rest.divisor)) &&
             // Another launch may round the same size up in the same way.
             none_of(*launch.remainders, [&](const Remainder &other) {
               return other.dividend == rest.dividend && uses(launch, *other.result);
             });
    });
  for (const auto [axis, side] : enumerate(launch.grid))
    findTiling(axis, *side);
}

void Edges::findTiling(unsigned axis, const Term &side) {
  const UnknownSet sizes = valuer_.unknownsIn(side, round_);
  for (const Tiling &known : tilings_)
    if ((sizes & namesakes(known.unknown)) != 0)
      return;
  SmallVector<size_t> free;
  forEachLane(sizes & ~settled_, [&](unsigned unknown) {
    if (!valuer_.unknowns()[unknown].isShift)
      free.push_back(unknown);
  });
  for (const size_t unknown : free)
    if (tryTiling(axis, unknown, round_))
      return;
  // In a product such as `rows * columns`, a large factor hides the steps of the other.
  for (const size_t unknown : free) {
    Values lowered = round_;
    for (const size_t other : free)
      if (const auto least = firstAllowed(lowered, other, {1, 2, 4, 8, 16, 32, 64});
          least && (namesakes(unknown) & Valuer::bit(other)) == 0)
        lowered = *least;
    if (tryTiling(axis, unknown, lowered))
      return;
  }
}

bool Edges::tryTiling(unsigned axis, size_t unknown, const Values &base) {
  const Term &side = *valuer_.launch().grid[axis];
  const auto blocks = [&](long double size) {
    return valuer_.evaluate(side, with(base, unknown, size));
  };
  const long double first = nextStep(blocks, 1);
  const long double second = nextStep(blocks, first);
  const long double tile = second - first;
  if (tile < 2)
    return false;
  long double size = 2 * tile;
  // `3 * n / 256` has steps of uneven length.
  constexpr long double kFar = 64;
  if (blocks(size + kFar * tile) - blocks(size) != kFar && tile < block_[axis])
    size = block_[axis];
  const auto round =
      firstAllowed(base, unknown, {size, 2 * size, 8 * size, 64 * size, 1024 * size});
  if (!round)
    return false;
  round_ = *round;
  const bool roundsUp = blocks(round_[unknown] - std::floor(tile / 2)) == blocks(round_[unknown]);
  tilings_.push_back({axis, unknown, tile, roundsUp});
  settled_ |= namesakes(unknown);
  if (roundsUp)
    unconstrained_ |= valuer_.unknownsIn(side, round_) | namesakes(unknown);
  return true;
}

UnknownSet Edges::namesakes(size_t unknown) const {
  const std::string &name = valuer_.unknowns()[unknown].term->name;
  UnknownSet found = Valuer::bit(unknown);
  for (const auto [index, other] : enumerate(valuer_.unknowns()))
    if (!name.empty() && other.term->name == name)
      found |= Valuer::bit(index);
  return found;
}

Edges::Values Edges::with(Values values, size_t unknown, long double value) const {
  forEachLane(namesakes(unknown), [&](unsigned index) { values[index] = value; });
  return values;
}

std::optional<Edges::Values> Edges::firstAllowed(const Values &values, size_t unknown,
                                                 ArrayRef<long double> candidates) const {
  for (const long double candidate : candidates) {
    Values changed = with(values, unknown, candidate);
    const auto leavesRest = [&](const Remainder &rest) {
      return rest.divisor &&
             (valuer_.unknownsIn(*rest.dividend, changed) & namesakes(unknown)) != 0 &&
             std::fmod(valuer_.evaluate(*rest.dividend, changed),
                       valuer_.evaluate(*rest.divisor, changed)) > 0;
    };
    if (candidate >= 1 && valuer_.admits(changed) && none_of(provisions_, leavesRest))
      return changed;
  }
  return std::nullopt;
}

bool Edges::handlesConstantRest(unsigned axis) const {
  const long double blocks = valuer_.launch().grid[axis]->value;
  return any_of(provisions_, [&](const Remainder &rest) {
    if (!rest.divisor)
      return rest.dividend->value == blocks;
    return rest.result->isConstant() && rest.divisor->value > 0 &&
           std::floor(rest.dividend->value / rest.divisor->value) == blocks;
  });
}

UnknownSet Edges::gridUnknowns(const Values &values) const {
  UnknownSet found = 0;
  for (const TermRef &side : concat<const TermRef>(valuer_.launch().grid, valuer_.launch().block))
    if (side)
      found |= valuer_.unknownsIn(*side, values);
  for (const Tiling &tiling : tilings_)
    found |= namesakes(tiling.unknown);
  return found;
}

const Probe &Edges::probe(const Values &values, const Shape &block) {
  const auto [entry, added] = probes_.try_emplace({values, block});
  if (added)
    entry->second = probeCorners(
        program_, launchKnown_ ? valuer_.exactPoint(values, block) : valuer_.point(values, block),
        target_, steps_);
  return entry->second;
}

Probe Edges::probeBeyond(const Values &values, unsigned axis) const {
  LaunchPoint point = valuer_.exactPoint(values, block_);
  ++point.grid[axis];
  return probeCorners(program_, point, target_, steps_, axis);
}

std::string Edges::nameOf(size_t unknown) const {
  const Valuer::Unknown &named = valuer_.unknowns()[unknown];
  return named.name.empty() ? "the size" : named.name;
}

std::string Edges::describe(const Values &values, UnknownSet unknowns) const {
  std::vector<std::string> parts;
  for (size_t index = 0; index < values.size(); ++index)
    if ((unknowns & Valuer::bit(index)) != 0) {
      parts.push_back(text("{0} = {1}", nameOf(index), static_cast<long long>(values[index])));
      unknowns &= ~namesakes(index);
    }
  return listed(parts);
}

AccessSummary Edges::describe(size_t access, const AccessEvidence &evidence,
                              const SourceMap &source) const {
  AccessSummary summary = describeAccess(program_.accesses[access], source);
  // A helper knows the array only by the name of its own parameter.
  if (const Argument *parameter =
          evidence.array ? program_.function.getArg(evidence.array->index) : nullptr;
      parameter && summary.frames.size() > 1 && !parameter->hasByValAttr() && parameter->hasName())
    summary.array = variableName(*parameter);
  return summary;
}

} // namespace lanelint
