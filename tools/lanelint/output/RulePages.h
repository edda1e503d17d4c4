// `lanelint rules` and `lanelint explain`.
#pragma once

#include "core/Catalogue.h"
#include "tools/lanelint/Options.h"

namespace lanelint {

/// In Markdown this is the whole of docs/rules.md.
void printRules(llvm::raw_ostream &out, Options::Format format);

void printRule(llvm::raw_ostream &out, const RuleInfo &rule, Options::Format format);

} // namespace lanelint
