// The text format: findings as a compiler prints them, and the tables of `report`.
#pragma once

#include "core/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint {

/// In colour if the stream has it enabled.
void printFindings(llvm::raw_ostream &out, const Report &report);

void printTables(llvm::raw_ostream &out, const Report &report);

/// The files that were not fully analyzed, the notices and the counts.
void printSummary(llvm::raw_ostream &out, const Report &report);

} // namespace lanelint
