// Lets the user's code see the macros of the build's own compiler, such as `__GNUC__` and
// `__NVCC__`. System headers go on seeing Clang's, or they would use what Clang lacks.
//
// Each such macro has a shadow that holds its definition in the other view, and the two are swapped
// wherever the preprocessor passes between the user's code and a system header. All the state is
// in macros, so a precompiled header keeps it.
#pragma once

#include "clang-plugin/compile/toolchain/Toolchain.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace lanelint {

/// The flags that define the shadows.
Arguments macroViewFlags(const Macros &identity);

/// The preprocessor must have been given those flags.
void swapMacroViews(clang::Preprocessor &preprocessor, const Macros &identity);

} // namespace lanelint
