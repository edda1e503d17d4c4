// Which bytes of one array a run touches, and whether touching them twice matters.
#pragma once

#include "passes/cpu/hazards/Machine.h"

namespace lanelint::intrinsics {

struct Coverage {
  Coverage(const Run &run, llvm::function_ref<bool(const Touch &)> counts);

  explicit operator bool() const { return highest != nullptr; }
  [[nodiscard]] std::int64_t begin() const { return lowest->begin; }
  [[nodiscard]] std::int64_t end() const { return highest->end; }

  const Touch *lowest = nullptr;
  const Touch *highest = nullptr;
  /// The first stretch between them that nothing touches.
  std::optional<std::pair<std::int64_t, std::int64_t>> gap;
};

/// The steps that belong to other passes over the object than the loop's: an earlier one with its
/// tail, and all from a later one on that uses the loop's result. `ragged` is a run with tails.
llvm::DenseSet<const Step *> otherPasses(const Run &round, const Run &ragged,
                                         const llvm::Loop &loop, unsigned object);

/// Whether the loop goes up the object with one access and down with another.
bool walksBothWays(const Run &run, const llvm::Loop &loop, unsigned object);

/// The first load after the loop that takes up part of what the loop did and changes the result by
/// that: it updates the elements in place, or adds them to a sum. Null if there is none.
const Touch *firstRepeat(const Run &run, const llvm::Loop &loop, unsigned object);

} // namespace lanelint::intrinsics
