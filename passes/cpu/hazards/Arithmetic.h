// The interpreter's values, and its handling of the instructions that only compute.
#pragma once

#include "passes/cpu/hazards/Slice.h"

namespace lanelint::intrinsics {

/// One bit for each of `Machine::inputs()`.
using InputSet = std::uint64_t;

struct Datum {
  /// An integer, an address, or a bit for each lane of a scalable predicate.
  std::uint64_t bits = 0;
  /// What it was computed from. An unknown value has them too.
  InputSet inputs = 0;
  /// A vector or a floating-point number.
  llvm::Constant *constant = nullptr;
  bool known = false;

  static Datum of(std::uint64_t bits, InputSet inputs = 0) { return {bits, inputs, nullptr, true}; }
  static Datum of(llvm::Constant *constant, InputSet inputs = 0);
};

/// The result of a step that has no effect on memory.
Datum compute(const Step &step, llvm::ArrayRef<Datum> slots);

/// A bit for each active lane; empty if the mask is not known.
std::optional<std::uint64_t> activeLanes(const Datum &mask, unsigned lanes);

} // namespace lanelint::intrinsics
