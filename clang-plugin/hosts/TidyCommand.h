// Finds the command that clang-tidy was given, of which a check sees only Clang's translation.
#pragma once

#include "clang-plugin/client/Protocol.h"

namespace lanelint {

/// Puts the build's own command in the request if GCC runs it, so that GCC gives the verdicts.
void useGccCommand(Request &request);

} // namespace lanelint
