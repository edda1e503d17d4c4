// A shared array, for the rewrites that change its layout.
#pragma once

#include "clang-plugin/rewrites/Rewrite.h"
#include "passes/gpu/rules/RewriteFacts.h"

#include <clang/AST/TypeLoc.h>

namespace lanelint {

struct SharedTile {
  const clang::VarDecl *variable = nullptr;
  const clang::FunctionDecl *function = nullptr;
  /// Every use: the subscript that picks an element.
  std::vector<const clang::ArraySubscriptExpr *> elements;
  const clang::DeclStmt *declaration = nullptr;
  /// The size of the largest vector or atomic that is reached through the address of an element; 0
  /// if there is none.
  std::uint64_t widestUse = 0;
  /// The leading dimensions with which WMMA loads or stores it. Each is the length of its rows.
  std::vector<const clang::Expr *> leadingDimensions;
  /// Some use would notice if the elements had a type that is derived from their own.
  bool showsElementType = false;
  /// It has the same type in every instantiation and every build.
  bool hasOneShape = true;
  /// Code that is compiled out subscripts it too.
  bool hasHiddenUses = false;
};

/// Empty unless the code reaches the array through its subscripts alone, so that nothing depends on
/// its layout.
std::optional<SharedTile> findTile(const BankConflictFacts &facts, const RewriteContext &context);

/// Whether an array has one type in every build and every instantiation.
bool hasFixedShape(const clang::VarDecl &array, const ast::Variables &scope);

/// The brackets of the last dimension, as the declaration has them.
clang::ArrayTypeLoc lastDimension(const clang::VarDecl &variable);

/// A candidate that is confirmed if the finding's accesses reach their ideal and the kernels still
/// fit. Empty if making the array `growth` bytes larger could misalign another.
std::optional<Candidate> tileCandidate(const SharedTile &tile, std::int64_t growth,
                                       const Finding &finding, const RewriteContext &context,
                                       Fix fix);

} // namespace lanelint
