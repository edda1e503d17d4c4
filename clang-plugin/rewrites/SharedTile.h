// A shared array of several dimensions, for the rewrites that change its layout.
#pragma once

#include "clang-plugin/rewrites/Rewrite.h"
#include "passes/simt/Facts.h"

namespace lanelint {

struct SharedTile {
  const clang::VarDecl *variable = nullptr;
  const clang::FunctionDecl *function = nullptr;
  /// Every use: the subscript that picks an element.
  std::vector<const clang::ArraySubscriptExpr *> elements;
  /// Some element's address is cast to reach a vector of them.
  bool hasWideUses = false;
};

/// Empty unless the code reaches the array through its subscripts alone, so that nothing depends on
/// its layout.
std::optional<SharedTile> findTile(const BankConflictFacts &facts, const RewriteContext &context);

/// A candidate that is confirmed if the finding's accesses reach their ideal.
Candidate tileCandidate(const SharedTile &tile, const Finding &finding,
                        const RewriteContext &context, Fix fix);

} // namespace lanelint
