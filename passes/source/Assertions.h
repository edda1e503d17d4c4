// Under NDEBUG the front end still compiles each `assert`, behind a call that asks whether it is
// on.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace lanelint {

inline constexpr llvm::StringLiteral kAssertionSwitch = "__lanelint_assertions";

/// Off leaves the code that the build has. On leaves each assertion as a branch to `llvm.trap`.
void switchAssertions(llvm::Module &module, bool on);

} // namespace lanelint
