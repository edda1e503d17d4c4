#pragma once

#include "core/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint {

/// GitHub Actions' workflow commands: one line for each finding, and for each file that was not
/// fully analyzed.
void printAnnotations(llvm::raw_ostream &out, const Report &report);

} // namespace lanelint
