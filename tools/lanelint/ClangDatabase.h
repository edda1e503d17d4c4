// `lanelint clang-db`: a copy of a compile database that Clang's own tools accept.
#pragma once

#include "tools/lanelint/Options.h"

namespace lanelint {

/// A command that cannot be translated is left out and is an error; the others are still written.
llvm::Error writeClangDatabase(const Options &options);

} // namespace lanelint
