// `lanelint launch`: stands in front of a compiler, as ccache does.
#pragma once

#include "tools/lanelint/Options.h"

namespace lanelint {

/// Lints the sources that the command compiles, and then becomes the compiler. Returns only if that
/// cannot be started, with the status that a shell would give.
int launch(const Options &options, const std::string &program);

} // namespace lanelint
