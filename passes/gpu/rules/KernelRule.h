// The interface of a rule about GPU kernels, and the helpers that such rules share.
#pragma once

#include "core/Registered.h"
#include "core/RuleIds.h"
#include "passes/gpu/time/Gains.h"

namespace lanelint {

/// Each is one file that ends in a `Registered<KernelRule>`.
struct KernelRule {
  RuleId id;
  /// Is called for each launch of each kernel. The caller fills in Finding::rule.
  std::function<void(const KernelSummary &kernel, KernelFindings &findings)> check;
};

/// Fills in the function, and adds the calls that lead there, the GPU and the launch to the
/// evidence.
void addContext(Finding &finding, const KernelSummary &kernel, llvm::ArrayRef<Frame> frames);

/// Adds a place with the same cause, unless the finding has one on that line.
void addRelatedLine(Finding &finding, const Location &where);

/// Whether the kernel reads such an index or size.
bool usesBuiltin(const KernelSummary &kernel, Builtin::Kind kind);

/// The instructions that the sampled warps issue in all.
double workOf(const KernelForm &form);

/// Whether the host fixes the grid at fewer threads than this.
bool hasFewerThreads(const KernelSummary &kernel, double threads);

/// Whether it has several launches, of which one has a block that is not known.
bool blockVaries(const KernelSummary &kernel);

/// How often a warp runs the body of a loop each time that it enters it; empty if that hangs on
/// what is not known.
std::optional<double> tripsOf(unsigned loop, const KernelForm &form);

/// The most that is known of any outermost loop, and at least 1.
double outerTripsOf(const KernelForm &form);

/// Advice can be a warning only where its remedy is sure to apply, and on GPUs like that on which
/// the time model was measured.
Level levelOfAdvice(bool isSure, const KernelSummary &kernel);

} // namespace lanelint
