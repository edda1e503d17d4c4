// The HTML page's source listing, with findings and figures beside their lines.
#pragma once

#include "tools/lanelint/output/html/Sources.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint::html {

/// A section for each file that has a finding, or with `tables` a loop, a kernel or an access.
void printListings(llvm::raw_ostream &out, const Report &report, bool tables, Sources &sources);

} // namespace lanelint::html
