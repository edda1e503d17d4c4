#pragma once

#include "core/Settings.h"
#include "passes/warp/Summary.h"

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

} // namespace lanelint

extern template class llvm::Registry<lanelint::KernelRule>;
