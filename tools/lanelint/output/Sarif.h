// The SARIF format, which code scanning services read.
#pragma once

#include "core/Report.h"

#include <llvm/Support/JSON.h>

namespace lanelint {

/// A SARIF 2.1.0 log. The report's relative paths start from `root`, the working directory.
llvm::json::Value toSarif(const Report &report, llvm::StringRef root);

} // namespace lanelint
