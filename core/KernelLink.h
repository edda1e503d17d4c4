// What one file tells another about a kernel that the linker joins them by.
#pragma once

#include "core/Finding.h"

namespace lanelint {

/// The definition of a kernel that other files can launch, or a launch of another file's kernel.
struct KernelLink {
  std::string symbol;
  /// As the source writes it, without a scope.
  std::string name;
  Location where;
  /// Empty for a definition. Only a worker reads it.
  std::string launch;
};

} // namespace lanelint
