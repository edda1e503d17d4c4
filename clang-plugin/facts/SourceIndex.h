#pragma once

#include "passes/SourceFacts.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace lanelint {

struct SourceIndex {
  SourceFacts facts;

  /// Whether host code has a loop that indexes something.
  bool hasHostArrayLoops = false;
};

/// Notes the accesses, calls, branches, loops and assignments in the user's functions.
SourceIndex indexSource(clang::ASTContext &ast);

} // namespace lanelint
