// The HTML format: one page that needs no other file and no network. docs/output.md describes it.
#pragma once

#include "core/Embedded.h"
#include "core/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint {

/// page.css and page.js.
llvm::ArrayRef<EmbeddedFile> embeddedPageFiles();

namespace html {

struct PageOptions {
  bool tables = false;
  /// The order in which the findings first appear.
  bool byPlace = false;
};

/// The findings must be ranked.
void printPage(llvm::raw_ostream &out, const Report &report, PageOptions options);

} // namespace html
} // namespace lanelint
