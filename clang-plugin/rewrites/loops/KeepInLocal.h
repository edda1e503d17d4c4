// Keeps in a local variable the element that every iteration updates, such as a sum in `y[i]`.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

void keepInLocal(Site &site);

} // namespace lanelint::loops
