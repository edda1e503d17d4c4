// A shared array, for the rewrites that change its layout.
#pragma once

#include "clang-plugin/rewrites/Rewrite.h"
#include "passes/simt/Facts.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint {

struct SharedTile {
  const clang::VarDecl *variable = nullptr;
  const clang::FunctionDecl *function = nullptr;
  /// Every use: the subscript that picks an element.
  std::vector<const clang::ArraySubscriptExpr *> elements;
  const clang::DeclStmt *declaration = nullptr;
  /// The size of the largest vector that is reached through a cast of an element; 0 if there is
  /// none.
  std::uint64_t widestUse = 0;
  /// Some element is handed to a function, or its address is taken.
  bool passesElements = false;
  /// It has the same type in every instantiation.
  bool hasOneShape = true;
};

/// Empty unless the code reaches the array through its subscripts alone, so that nothing depends on
/// its layout.
std::optional<SharedTile> findTile(const BankConflictFacts &facts, const RewriteContext &context);

/// The brackets of the last dimension, as the declaration has them.
clang::ArrayTypeLoc lastDimension(const clang::VarDecl &variable);

/// A candidate that is confirmed if the finding's accesses reach their ideal.
Candidate tileCandidate(const SharedTile &tile, const Finding &finding,
                        const RewriteContext &context, Fix fix);

} // namespace lanelint
