// Whether a vector loop, with whatever surrounds it, covers its arrays for every size.
//
// Runs at two round sizes show how many bytes of each array one unit of the size stands for. Sizes
// of up to three steps must then touch just that many, and update none twice. A margin that is the
// same for every size, such as a stencil's, is no fault.
#pragma once

#include "passes/cpu/hazards/Describe.h"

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
  /// With `along`, the other inputs are given the size too.
  Sweep(Machine &machine, const Valuation &base, bool along)
      : machine_(machine), base_(base), along_(along) {}

  const Run &at(std::uint64_t size);
  [[nodiscard]] unsigned input() const { return *base_.varied; }
  /// Whether a limit on steps kept it from the sizes that every verdict needs.
  [[nodiscard]] bool wasCutShort() const;
  [[nodiscard]] bool isFocused() const { return base_.focus != nullptr; }

private:
  Machine &machine_;
  Valuation base_;
  bool along_;
  std::map<std::uint64_t, Run> runs_;
};

/// For a loop whose bound follows the sweep's input.
TailVerdict judgeTail(const llvm::Loop &loop, Sweep &sweep, const Describer &describe);

/// For a loop whose bound is a constant.
std::optional<TailFault> judgeConstantTail(const llvm::Loop &loop, const Run &run,
                                           const Describer &describe);

/// The vector accesses of a run that are wider than the whole of a declared array.
std::vector<TailFault> judgeWideAccesses(const Run &run, const Describer &describe);

/// Fills in what `loop` and `touch` say. `bytes` is the stretch at fault.
TailFault tailFault(TailFault::Kind kind, const llvm::Loop &loop, const Run &run,
                    const Touch &touch, std::pair<std::int64_t, std::int64_t> bytes,
                    const Describer &describe);

} // namespace lanelint::intrinsics
