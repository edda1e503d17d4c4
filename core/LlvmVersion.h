// Keeps a plugin from running in a compiler with another LLVM than it was built for.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanelint {

/// The major version of the LLVM that the process runs; 0 for one before 16, which cannot be asked.
unsigned hostLlvmVersion();

/// Whether the process that loaded a plugin runs the LLVM that it was built for. If not, this says
/// so on standard error, and the plugin must not register anything.
bool suitsHost(llvm::StringRef plugin);

} // namespace lanelint
