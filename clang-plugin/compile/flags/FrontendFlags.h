// A plugin sees no driver's command, only the flags of Clang's front end.
#pragma once

#include "clang-plugin/compile/flags/Command.h"

namespace lanelint {

/// C and C++ keep those flags, without any that write files, load code or instrument. GPU code is
/// taken back to the driver's, so that it gets the same workarounds as on the command line.
Build interpretFrontendFlags(llvm::ArrayRef<std::string> flags);

} // namespace lanelint
