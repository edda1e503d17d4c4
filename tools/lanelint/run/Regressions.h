// For `--changed-since`: finds the new findings on unchanged lines, as caused by a changed
// constant, header or launch.
#pragma once

#include "tools/lanelint/inputs/ChangedLines.h"
#include "tools/lanelint/run/Pool.h"

namespace lanelint {

/// Lints each source that has findings and reads an edited file, as it is and as it was. Returns
/// the places of the findings that are new or much worse.
std::set<Location> findRegressions(llvm::ArrayRef<Pool::Asked> asked, const ChangedLines &changed,
                                   Pool &pool, std::vector<std::string> &notices);

} // namespace lanelint
