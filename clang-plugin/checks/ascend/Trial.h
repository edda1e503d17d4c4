// A kernel's blocks, or a `__simd_vf__` function, run with one choice of the sizes that the host
// reads as input.
#pragma once

#include "clang-plugin/facts/VectorInterpreter.h"

namespace lanelint::ascend {

/// A value for each input. Without one, what depends on it is not known.
using Sizes = std::vector<std::pair<const Term *, long double>>;

/// Empty if it depends on anything but constants and those inputs.
std::optional<long double> valueOf(const TermRef &term, const Sizes &sizes);

/// No sizes, then round ones, then those with one of them ragged. Only the first is there if
/// nothing depends on an input.
std::vector<Sizes> chooseSizes(const Launch &launch);

class Trial {
public:
  /// Runs the first two blocks and the last.
  Trial(VectorInterpreter &interpreter, const clang::FunctionDecl &function,
        VectorInterpreter::Block block);
  Trial(VectorInterpreter &interpreter, const clang::FunctionDecl &function, const Launch &launch,
        const Sizes &sizes);

  /// Runs the other blocks too. Returns false if there are too many steps in them.
  bool complete();

  [[nodiscard]] const VectorInterpreter::Block &block() const { return block_; }
  /// By the block's index.
  [[nodiscard]] const std::map<std::uint64_t, VectorTrace> &traces() const { return traces_; }

private:
  void run(std::uint64_t index);

  VectorInterpreter &interpreter_;
  const clang::FunctionDecl &function_;
  VectorInterpreter::Block block_;
  std::map<std::uint64_t, VectorTrace> traces_;
};

} // namespace lanelint::ascend
