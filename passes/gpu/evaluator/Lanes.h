// The value that the warp evaluator computes with: one number for each lane.
#pragma once

#include "core/Target.h"

#include <llvm/ADT/bit.h>

#include <algorithm>
#include <array>

namespace lanelint {

inline constexpr unsigned kMaxLanes = 64;
using LaneBits = std::array<std::uint64_t, kMaxLanes>;

/// One bit for each unknown input of a launch.
using UnknownSet = std::uint64_t;

/// How much the bits of a value mean.
enum class Knowledge : std::uint8_t {
  /// They are the value.
  Exact,
  /// An unknown that all lanes share was replaced by a sample, so only differences are true.
  Relative,
  /// They are tokens: lanes with equal tokens hold equal values, and nothing else is known. That
  /// is enough to see that a broadcast or a butterfly reduction makes loaded data uniform.
  Opaque,
};

/// Why a value is not exact. Where several reasons meet, the later one stands.
enum class Doubt : std::uint8_t {
  None,
  Parameter,
  UniformData,
  Condition,
  Spacing,
  /// Loaded data that a few groups of lanes share.
  GroupData,
  LaneData,
  Unmodelled,
};

struct LaneValue {
  Knowledge knowledge = Knowledge::Exact;
  Doubt doubt = Doubt::None;
  /// The inputs whose assumed values went into it.
  UnknownSet unknowns = 0;
  LaneBits bits{};
  /// Of an address in a shared array: the lanes in which an index has left its dimension.
  LaneMask strayLanes = 0;

  [[nodiscard]] bool opaque() const { return knowledge == Knowledge::Opaque; }
  [[nodiscard]] bool exact() const { return knowledge == Knowledge::Exact; }

  void reset(Knowledge known = Knowledge::Exact, Doubt why = Doubt::None) {
    knowledge = known;
    doubt = why;
    unknowns = 0;
    strayLanes = 0;
  }

  /// Becomes no better known than `other`.
  void inherit(const LaneValue &other) {
    knowledge = std::max(knowledge, other.knowledge);
    doubt = std::max(doubt, other.doubt);
    unknowns |= other.unknowns;
  }

  void degrade(Knowledge known, Doubt why) {
    knowledge = std::max(knowledge, known);
    doubt = std::max(doubt, why);
  }
};

inline unsigned firstLane(LaneMask mask) { return llvm::countr_zero(mask); }
inline unsigned laneCount(LaneMask mask) { return llvm::popcount(mask); }
inline bool hasLane(LaneMask mask, unsigned lane) { return ((mask >> lane) & 1) != 0; }

template <typename Visit> void forEachLane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1)
    visit(firstLane(mask));
}

/// Whether the lanes of a mask that is not empty hold the same bits.
inline bool isUniform(const LaneBits &bits, LaneMask mask) {
  const std::uint64_t first = bits[firstLane(mask)];
  for (; mask != 0; mask &= mask - 1)
    if (bits[firstLane(mask)] != first)
      return false;
  return true;
}

/// A token that stands for something computed from `a` and `b`.
inline std::uint64_t token(std::uint64_t a, std::uint64_t b) {
  const std::uint64_t mixed = (llvm::rotl(a, 23) ^ b ^ 0x2545F4914F6CDD1D) * 0x9E3779B97F4A7C15;
  return mixed ^ (mixed >> 31);
}

} // namespace lanelint
