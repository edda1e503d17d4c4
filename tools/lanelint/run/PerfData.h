// Reads the samples of a `perf record` file, and finds their source lines in the programs that ran.
#pragma once

#include "core/Finding.h"

#include <llvm/Support/Error.h>

namespace lanelint {

struct Hotspot {
  /// The line of an instruction, and those of the calls through which it was inlined.
  std::vector<Location> frames;
  /// Of all the samples, with or without a line.
  double share = 0;
};

bool isPerfData(const std::string &file);

/// The programs must still be where they ran, and have line tables.
llvm::Expected<std::vector<Hotspot>> readPerfData(const std::string &file);

} // namespace lanelint
