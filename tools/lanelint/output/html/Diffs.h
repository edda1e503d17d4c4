// The HTML page's view of what a fix changes.
#pragma once

#include "tools/lanelint/output/html/Sources.h"

namespace lanelint::html {

/// A diff for each file that the fix edits or was tried on; failing that, the code that it
/// suggests. Files other than `home` are named.
std::string changesOf(const Fix &fix, const std::string &home, Sources &sources);

} // namespace lanelint::html
