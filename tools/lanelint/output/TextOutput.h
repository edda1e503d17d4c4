// The text format: findings as a compiler prints them, and the tables of `report`.
#pragma once

#include "core/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint {

/// In colour if the stream has it enabled.
/// What a profile says of a finding; empty if nothing.
std::string profileOf(const Finding &finding);

void printFindings(llvm::raw_ostream &out, const Report &report);

/// Source text that is safe to send to a terminal: valid UTF-8, with no tab or control character.
std::string printable(llvm::StringRef source);

/// A table of `report`, in words that the terminal and the page share.
struct Table {
  struct Row {
    Location where;
    std::vector<std::string> cells;
    /// Too long for a column.
    std::string remark;
  };

  std::string title;
  /// The first is that of the places.
  std::vector<std::string> headings;
  std::vector<Row> rows;
  /// Cells refer to them as "[1]" and so on.
  std::vector<std::string> footnotes;
};

/// Those of loops, kernels and accesses that have a row.
std::vector<Table> tablesOf(const Report &report);

/// "32 sectors, ideal 4", or why that is not known.
std::string costOf(const AccessRecord &access);

void printTables(llvm::raw_ostream &out, const Report &report);

/// "2 warnings in 3 files; 1 file failed".
std::string outcomeOf(const Report &report);

/// The files that were not fully analyzed, the notices and the counts.
void printSummary(llvm::raw_ostream &out, const Report &report);

} // namespace lanelint
