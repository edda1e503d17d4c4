// The installation of the Clang whose library is loaded. It is found at run time, so that lanelint
// can be packaged and moved together with it.
#pragma once

#include <string>

namespace lanelint {

/// The folder that holds its `bin` and `lib`.
const std::string &clangPrefix();

/// Its driver, from whose place Clang finds its own headers and the C++ library.
std::string clangDriver();

std::string clangResourceFolder();

} // namespace lanelint
