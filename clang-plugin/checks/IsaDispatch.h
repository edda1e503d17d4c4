// simd-isa-dispatch: code for a wider instruction set is called with no CPU check. It follows the
// call graph up from the call, and recognizes checks by their names, so it gives only notes.
#pragma once

#include "core/Finding.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

/// Calls of a function with a wider `target` than its caller's, with no CPU check on the way there.
std::vector<Finding> findUncheckedDispatch(clang::ASTContext &ast, const ast::CallGraph &calls);

} // namespace lanelint
