#include "passes/gpu/evaluator/Sampling.h"

#include <llvm/IR/Instructions.h>

#include <cmath>
#include <numeric>

namespace lanelint {

using namespace llvm;

namespace {

constexpr unsigned kSampledBlocks = 8;

/// Spreads the samples over an axis, and over the remainders that decide a row's alignment.
unsigned coordinate(unsigned sample, unsigned axis, unsigned extent) {
  constexpr std::array<double, 3> kIrrationalSteps{0.6180339887, 0.4142135624, 0.7320508076};
  double whole = 0;
  const auto spread =
      static_cast<unsigned>(std::modf(0.5 + sample * kIrrationalSteps[axis], &whole) * extent);
  const unsigned remainder = (sample * (2 * axis + 3) + 1) % kSampledBlocks;
  const unsigned adjusted = spread - spread % kSampledBlocks + remainder;
  return adjusted < extent ? adjusted : spread;
}

std::vector<std::pair<Shape, double>> sampleBlocks(const Shape &grid) {
  std::vector<std::pair<Shape, double>> blocks;
  const double count = static_cast<double>(grid[0]) * grid[1] * grid[2];
  if (count <= 2 * kSampledBlocks) {
    for (unsigned index = 0; index < volume(grid); ++index)
      blocks.push_back(
          {{index % grid[0], index / grid[0] % grid[1], index / grid[0] / grid[1]}, 1});
    return blocks;
  }
  for (unsigned sample = 0; sample < kSampledBlocks; ++sample)
    blocks.push_back({{coordinate(sample, 0, grid[0]), coordinate(sample, 1, grid[1]),
                       coordinate(sample, 2, grid[2])},
                      1});
  // The first block often has work of its own, and it passes every bounds check.
  blocks.insert(blocks.begin() + 1, {{0, 0, 0}, kSampledBlocks / count});
  return blocks;
}

} // namespace

std::vector<WarpSample> sampleWarps(const LaunchPoint &launch, unsigned warpSize) {
  const unsigned warps = divideCeil(volume(launch.block), warpSize);
  // Any step that is coprime to the count visits every warp; this one mixes near and far.
  unsigned step = warps * 5 / 8;
  while (std::gcd(step, warps) != 1)
    ++step;
  std::vector<WarpSample> samples;
  for (const auto &[block, weight] : sampleBlocks(launch.grid))
    for (unsigned index = 0; index < warps; ++index)
      samples.push_back({block, index * step % warps, weight});
  return samples;
}

std::uint64_t LoopSampler::advance(LaneMask active, unsigned iterationsRun) {
  endInSight_ = false;
  if (!loop_.exitTest)
    return 1;
  const LaneValue &a = registers_[program_.slots.at(loop_.exitTest->getOperand(0))];
  const LaneValue &b = registers_[program_.slots.at(loop_.exitTest->getOperand(1))];
  const unsigned width = integerWidth(*loop_.exitTest->getOperand(0)->getType());
  if (!a.exact() || !b.exact() || width == 0)
    return 1;

  std::int64_t soonest = std::numeric_limits<std::int64_t>::max();
  std::int64_t latest = 0;
  forEachLane(active, [&](unsigned lane) {
    const std::int64_t gap = SignExtend64(a.bits[lane] - b.bits[lane], width);
    const double closed =
        static_cast<double>(std::exchange(gap_[lane], gap)) - static_cast<double>(gap);
    const double left =
        closed != 0 ? static_cast<double>(gap) * static_cast<double>(lastJump_) / closed : -1;
    const auto iterations = static_cast<std::int64_t>(std::clamp(left, -1.0, 0x1p40));
    soonest = std::min(soonest, iterations);
    latest = std::max(latest, iterations);
  });
  endInSight_ = lastJump_ != 0 && soonest >= 0;

  // No lane may jump past its end, and an odd jump meets every alignment in turn.
  const std::int64_t samplesLeft =
      std::max<std::int64_t>(1, std::int64_t{loop_.quota} - iterationsRun);
  std::int64_t jump = std::min(divideCeilSigned(latest, samplesLeft) | 1, soonest - 1);
  if (jump < 2)
    jump = 1;
  for (const Program::Phi &phi : program_.blocks[loop_.header].phis) {
    if (!phi.affine || jump == 1)
      continue;
    const LaneValue &current = registers_[phi.slot];
    LaneValue &next = registers_[phi.slot + 1];
    const auto mask = maskTrailingOnes<std::uint64_t>(integerWidth(*phi.node->getType()));
    if (!next.opaque())
      forEachLane(active, [&](unsigned lane) {
        next.bits[lane] =
            (current.bits[lane] + (next.bits[lane] - current.bits[lane]) * jump) & mask;
      });
  }
  lastJump_ = jump;
  return jump;
}

} // namespace lanelint
