// The data for the HTML page's picture of a finding: one memory request or one branch of one warp.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <vector>

namespace lanelint {

struct Picture {
  enum class Kind : std::uint8_t { Banks, Sectors, Branch };
  static constexpr std::int64_t kIdle = -1;

  Kind kind = Kind::Banks;
  /// By lane: its address, counted from an aligned place below the lowest, or the side of the
  /// branch that it takes.
  std::vector<std::int64_t> lanes;
  /// Of one lane's access, and of a bank or a sector.
  unsigned bytes = 0;
  unsigned unitBytes = 0;
  unsigned banks = 0;
  /// By lane: the phase of a shared request that serves it.
  std::vector<std::int64_t> phases;
  /// Wavefronts, sectors, or the sides that the warp runs.
  unsigned actual = 0;
  unsigned ideal = 0;

  /// Whether it has all that its kind needs.
  [[nodiscard]] bool isComplete() const {
    const bool sized = kind == Kind::Branch || (bytes != 0 && unitBytes != 0);
    const bool phased = kind != Kind::Banks || (banks != 0 && phases.size() == lanes.size());
    return !lanes.empty() && sized && phased;
  }
};

inline llvm::StringRef kindName(Picture::Kind kind) {
  return std::array{"banks", "sectors", "branch"}[static_cast<size_t>(kind)];
}

} // namespace lanelint
