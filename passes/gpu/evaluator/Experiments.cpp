#include "passes/gpu/evaluator/Experiments.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/Evaluator.h"

namespace lanelint {

using Scheme = Valuer::Scheme;

Experiments::Experiments(const Program &accesses, Valuer valuer, const IndexUse &use,
                         const std::optional<Shape> &setBlock, const Target &target,
                         std::uint64_t steps)
    : valuer_(std::move(valuer)), target_(target), steps_(steps) {
  const PartialShape known = valuer_.knownBlock(target);
  const auto &[x, y, z] = known;
  if (x && y && z) {
    shapes_ = {{*x, *y, *z}};
  } else if (const auto required = requiredBlockOf(accesses.function)) {
    blockSource_ = BlockSource::Required;
    shapes_ = {*required};
  } else if (setBlock) {
    blockSource_ = BlockSource::Setting;
    shapes_ = {*setBlock};
  } else {
    blockSource_ = BlockSource::Guess;
    shapes_ = plausibleShapes(use, known, target, [&](const Shape &shape) {
      return accesses.memory.staticSharedBytes() == 0 ||
             !run(accesses, scenario(Scheme::Usual, shape)).overranShared;
    });
  }
  while (run(accesses, scenario(Scheme::Usual, block())).overflowed && valuer_.shrink()) {
  }

  for (const Scheme scheme :
       {Scheme::Usual, Scheme::Large, Scheme::Other, Scheme::Falling, Scheme::Rising}) {
    const Scenario next = scenario(scheme, block());
    if (llvm::is_contained(sizeScenarios_, next))
      continue;
    sizeScenarios_.push_back(next);
    if (scheme == Scheme::Large)
      largeScenario_ = next;
    if (scheme == Scheme::Other || scheme == Scheme::Large)
      rivalScenarios_.push_back(next);
  }
  for (const Shape &shape : llvm::drop_begin(shapes_))
    rivalScenarios_.push_back(scenario(Scheme::Usual, shape));
}

Scenario Experiments::scenario(Scheme scheme, const Shape &shape) const {
  Valuer::Values values = valuer_.choose(scheme, shape);
  return {shape,
          valuer_.collapses(values) ? valuer_.choose(Scheme::Large, shape) : std::move(values)};
}

std::vector<std::string> Experiments::assumedTrips(const Program &program) {
  const Scenario &usual = sizeScenarios_.front();
  UnknownSet deciding = 0;
  for (const auto [block, traced] : llvm::zip(program.blocks, run(program, usual).blocks))
    if (program.exitsLoop(block))
      deciding |= traced.unknowns;
  std::vector<std::string> sentences;
  for (const auto [index, unknown] : llvm::enumerate(valuer_.unknowns()))
    if ((deciding & Valuer::bit(index)) != 0)
      sentences.push_back(text("{0} is taken to be {1}",
                               unknown.name.empty() ? "a trip count" : quote(unknown.name),
                               static_cast<long long>(usual.values[index])));
  return sentences;
}

const Trace &Experiments::run(const Program &program, const Scenario &scenario) {
  const auto [entry, added] = traces_.try_emplace({&program, scenario});
  if (added) {
    LaunchPoint point = valuer_.point(scenario.values, scenario.block, scenario.guessedSide);
    point.lanesAlongY = scenario.lanesAlongY;
    entry->second = traceLaunch(program, point, target_, steps_);
  }
  return entry->second;
}

} // namespace lanelint
