// The HTML page's list of findings, and the controls that filter it.
#pragma once

#include "tools/lanelint/output/html/Sources.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint::html {

/// The findings must be ranked. Each gets the identifier "f" and its rank, from 1.
void printFindingList(llvm::raw_ostream &out, llvm::ArrayRef<Finding> findings, bool byPlace,
                      Sources &sources);

} // namespace lanelint::html
