// Whether vectorizing or moving floating-point code can change its bits.
#pragma once

#include "clang-plugin/ast/Program.h"

namespace lanelint::ast {

/// Whether the build's compiler must give the floating-point operations in `code` the same bits in
/// any loop, scalar or vector. It need not where it may fuse across expressions, regroup, keep
/// excess precision, or call a vector math library.
bool roundsAlike(const clang::Stmt *code, const Variables &scope);

} // namespace lanelint::ast
