// Writes the files that `--fix` has changed in memory.
#pragma once

#include "tools/lanelint/run/Fixer.h"

namespace lanelint {

/// Writes every file or, as far as can be foreseen, none.
llvm::Error save(const Fixed &fixed);

} // namespace lanelint
