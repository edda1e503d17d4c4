#pragma once

#include "core/Finding.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

inline constexpr llvm::StringLiteral kIsaDispatch = "simd-isa-dispatch";

/// Calls of a function with a wider `target` than its caller's, with no CPU check on the way there.
std::vector<Finding> findUncheckedDispatch(clang::ASTContext &ast);

} // namespace lanelint
