// Whether a vector loop, with whatever surrounds it, covers its arrays for every size.
#pragma once

#include "passes/intrinsics/Describe.h"

namespace lanelint::intrinsics {

/// Sizes that every usual step divides.
inline constexpr std::uint64_t kRoundSize = 768;

struct TailVerdict {
  /// The loop was seen to follow a size, so the absence of a fault means something.
  bool judged = false;
  std::optional<TailFault> fault;
};

/// The runs of one function as one input varies.
class Sweep {
public:
  /// `others` is what the other inputs are given; if it is empty, they vary along.
  Sweep(Machine &machine, unsigned input, std::optional<std::uint64_t> others)
      : machine_(machine), input_(input), others_(others) {}

  const Run &at(std::uint64_t size);
  [[nodiscard]] unsigned input() const { return input_; }

private:
  Machine &machine_;
  unsigned input_;
  std::optional<std::uint64_t> others_;
  std::map<std::uint64_t, Run> runs_;
};

/// For a loop whose bound follows the sweep's input.
TailVerdict judgeTail(const llvm::Loop &loop, Sweep &sweep, const Describer &describe);

/// For a loop whose bound is a constant.
std::optional<TailFault> judgeConstantTail(const llvm::Loop &loop, const Run &run,
                                           const Describer &describe);

/// Fills in what `loop` and `touch` say. `bytes` is the stretch at fault.
TailFault tailFault(TailFault::Kind kind, const llvm::Loop &loop, const Run &run,
                    const Touch &touch, std::pair<std::int64_t, std::int64_t> bytes,
                    const Describer &describe);

} // namespace lanelint::intrinsics
