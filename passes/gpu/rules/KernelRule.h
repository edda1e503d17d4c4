#pragma once

#include "core/Occupancy.h"
#include "core/Settings.h"
#include "passes/gpu/evaluator/Summary.h"

#include <llvm/Support/Registry.h>

namespace lanelint {

/// A rule about kernels. Each is one file that ends in a `KernelRules::Add`.
class KernelRule {
public:
  virtual ~KernelRule() = default;
  virtual void check(const KernelSummary &kernel, const Settings &settings,
                     std::vector<Finding> &findings) const = 0;
};

using KernelRules = llvm::Registry<KernelRule>;

/// Fills in the function, the calls that lead there, the GPU and the launch.
void addContext(Finding &finding, const KernelSummary &kernel, llvm::ArrayRef<Frame> frames);

/// Adds a place with the same cause, unless the finding has one on that line.
void addRelatedLine(Finding &finding, const Location &where);

/// As far as it is known.
BlockNeeds needsOf(const KernelSummary &kernel);

/// The instructions that the sampled warps issue in all.
double workOf(const KernelForm &form);

/// The fewest threads for which advice on local memory, atomics or division is a warning.
inline constexpr double kLargeGrid = 4096;

/// Whether the host fixes the grid at fewer threads than this.
bool hasFewerThreads(const KernelSummary &kernel, double threads);

/// Whether it has several launches, of which one has a block that is not known.
bool blockVaries(const KernelSummary &kernel);

/// How often a warp runs the body of a loop each time that it enters it; empty if that hangs on
/// what is not known.
std::optional<double> tripsOf(unsigned loop, const KernelForm &form);

/// Advice is a warning only where it pays, on GPUs like that on which its gain was measured.
Level levelOfAdvice(bool pays, const KernelSummary &kernel);

} // namespace lanelint

extern template class llvm::Registry<lanelint::KernelRule>;
