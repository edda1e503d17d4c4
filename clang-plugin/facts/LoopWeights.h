// Estimates how often each loop's body runs, from trip counts and the call graph, to rank findings.
//
// A count that is no constant is guessed from the loop's form. A function runs as often as its
// calls in the file together, and once if it has none. Recursion is not followed.
#pragma once

#include "passes/source/SourceMap.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

/// Turns what a loop's finding saves in an iteration into what it saves in all, and makes a note
/// of it if the loop is cold. Says so if hot loops are narrow only for want of `-march`.
void weighLoops(Report &report, clang::ASTContext &ast, const ast::CallGraph &calls,
                const SourceMap &source);

} // namespace lanelint
