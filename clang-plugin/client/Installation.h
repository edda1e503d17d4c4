// Finds the other parts of lanelint from the program or plugin that is running. The build tree and
// an installed tree have the same layout.
#pragma once

#include <string>

namespace lanelint {

/// The program that serves as a worker.
std::string workerProgram();

/// The copy on disk of the headers that are embedded in that program.
std::string installedHeaders();

} // namespace lanelint
