// Removes the scalars that tie the statements of an outer loop together, so that they can part.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

/// Three kinds can go: a sum that ends up in an array is kept there from the start, an index that
/// counts along is computed from the counters, and a constant is declared wherever it is used.
class OuterScalars {
public:
  explicit OuterScalars(Site &site);

  /// Whether this access is no longer made, or no longer binds one statement to another.
  [[nodiscard]] bool isGone(const Access &access) const;
  /// Whether it is a declaration that is written anew for each loop that uses it.
  [[nodiscard]] bool isRepeated(const clang::Stmt *step) const;
  /// The declarations that some statements need.
  [[nodiscard]] std::string declarationsFor(llvm::ArrayRef<const clang::Stmt *> steps) const;

  Changes changes;
  std::set<const clang::Stmt *> dropped;
  /// What gives the scalars their final values.
  std::string epilogue;
  /// A sum now starts from the element that it used to be added to.
  bool rounds = false;

private:
  bool keepInArray(const clang::VarDecl *scalar);
  bool computeFromCounters(const clang::VarDecl *scalar);
  bool declareAtUses(const clang::VarDecl *scalar);

  Site &site_;
  std::set<const clang::VarDecl *> gone_;
  /// The stores whose element holds a scalar already.
  std::set<const clang::Stmt *> homes_;
  std::vector<std::pair<const clang::VarDecl *, size_t>> repeated_;
};

} // namespace lanelint::loops
