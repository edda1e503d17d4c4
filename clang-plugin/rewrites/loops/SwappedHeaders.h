// The headers of two loops once they are swapped, also where they span a triangle.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

struct Headers {
  std::string outer;
  std::string inner;
  /// The new outer one has a formula that is right only if the old outer loop runs.
  bool needsRow = false;
};

/// For the site's loop and one inside it. A triangle's slanted edge passes to the other counter.
std::optional<Headers> headersOf(const LoopLevel &inner, Site &site);

/// Whether the loop may be run with an empty body where it used not to be reached: its header
/// cannot fail, and it ends soon enough whatever its bound holds.
bool canRunIdle(const LoopLevel &inner, const Site &site);

} // namespace lanelint::loops
