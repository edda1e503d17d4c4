// The invariant that nothing in a file goes without a verdict or a warning.
#pragma once

#include "tests/support/Support.h"

namespace lanelint {

/// Parses the request's file anew, and fails the test for each loop, kernel and launch of the AST
/// that the report has no record of, or that is not analyzed and has no finding to say so.
void expectAllAccountedFor(const Request &request, const Report &report);

} // namespace lanelint
