// Walks the AST once to record the loops, branches, calls and accesses that the IR rules name.
#pragma once

#include "passes/source/SourceFacts.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

namespace ast {
class CallGraph;
} // namespace ast

struct SourceIndex {
  SourceFacts facts;

  /// Whether host code has a loop that indexes something.
  bool hasHostArrayLoops = false;
  /// The file has both `main` and kernels. Only the device's side sees those.
  bool isGpuProgram = false;
  /// The host's loops that may be long, and its calls of the standard library's algorithms.
  std::vector<SourceSpan> hostLoops;
  /// The statements that OpenMP's directives apply to.
  std::vector<SourceSpan> openMpRegions;
};

/// Notes the accesses, calls, branches, loops and assignments in the user's functions.
SourceIndex indexSource(clang::ASTContext &ast, const ast::CallGraph &calls);

} // namespace lanelint
