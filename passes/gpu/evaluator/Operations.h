// What one instruction of the IR becomes on the GPU. The figures for library functions and division
// are those that bench/gpu/rates.cu measures on an H100.
#pragma once

namespace llvm {
class Instruction;
} // namespace llvm

namespace lanelint {

/// Machine instructions: in all, and in each of the narrower pipes.
struct OperationCost {
  double slots = 0;
  /// In cycles, from its operands to its result.
  double latency = 0;
  double integers = 0;
  double doubles = 0;
  /// Reciprocals, exponentials and conversions.
  double specials = 0;
  double shuffles = 0;

  [[nodiscard]] OperationCost scaled(double factor) const {
    return {slots * factor,   latency * factor,  integers * factor,
            doubles * factor, specials * factor, shuffles * factor};
  }
};

/// A multiplication costs nothing where it fuses with an addition. `inFloat` gives the cost that an
/// instruction on doubles would have on floats.
OperationCost costOf(const llvm::Instruction &instruction, bool inFloat = false);

/// A rough count for one instruction by itself: 4 for a memory access, 0 for addresses and
/// branches.
unsigned issueCost(const llvm::Instruction &instruction);

/// Whether the compiler turns the updates that a warp makes to one address into one.
bool combinesInWarp(const llvm::Instruction &atomic);

} // namespace lanelint
