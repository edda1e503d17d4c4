// The github format: findings as workflow commands of GitHub Actions.
#pragma once

#include "core/Report.h"

#include <llvm/Support/raw_ostream.h>

namespace lanelint {

/// GitHub Actions' workflow commands: one line for each finding, and for each file that was not
/// fully analyzed.
void printAnnotations(llvm::raw_ostream &out, const Report &report);

/// The same text, in which a CI runner finds no command. It takes a line that starts with `::` for
/// one, and `##[` or `##vso[` anywhere.
std::string withoutCommands(llvm::StringRef words);

} // namespace lanelint
