// simd-call: a loop computes numbers and appends them to a vector one at a time.
#pragma once

#include "core/Finding.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

/// Notes, which a working rewrite makes warnings. The IR of such a loop is mostly the vector's
/// growth.
std::vector<Finding> findAppendingLoops(clang::ASTContext &ast, const ast::CallGraph &calls);

} // namespace lanelint
