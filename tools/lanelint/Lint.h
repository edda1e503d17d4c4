// The commands that end in findings: the plain one, `report` and `merge`.
#pragma once

#include "tools/lanelint/Options.h"

namespace lanelint {

enum ExitStatus : std::uint8_t { Clean, Found, Trouble };

/// `program` is lanelint itself.
llvm::Expected<ExitStatus> lint(Options options, const std::string &program);

} // namespace lanelint
