// Reads the kernel times that Nsight Systems and Nsight Compute export as CSV, for `--profile`.
#pragma once

#include "core/Report.h"

#include <llvm/Support/Error.h>

#include <map>

namespace lanelint {

class KernelTimes {
public:
  static llvm::Expected<KernelTimes> load(const std::string &file);

  /// Gives each finding with a gain the share of all the profile's time that curing it would save.
  void addShares(std::vector<Finding> &findings) const;

private:
  /// By a kernel's name, without its scope, template arguments and parameters.
  std::map<std::string, double> nanoseconds_;
  double total_ = 0;
};

} // namespace lanelint
