#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanelint {

/// Whether the process that loaded a plugin runs the LLVM that it was built for. If not, this says
/// so on standard error, and the plugin must not register anything.
bool suitsHost(llvm::StringRef plugin);

} // namespace lanelint
