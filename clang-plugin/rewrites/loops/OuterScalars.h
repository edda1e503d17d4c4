// Removes the scalars that tie the statements of an outer loop together, so that they can part.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

/// Four kinds can go. A constant is declared wherever it is used, a value that ends up in an array
/// is kept there from the start, and an index that counts along is computed from the counters. Any
/// other temporary is widened to a row, and the outer loop then runs in blocks of that row's
/// length.
class OuterScalars {
public:
  explicit OuterScalars(Site &site);

  /// Whether it is a declaration that is written anew for each loop that uses it.
  [[nodiscard]] bool isRepeated(const clang::Stmt *step) const;
  /// The declarations that some statements need.
  [[nodiscard]] std::string declarationsFor(llvm::ArrayRef<const clang::Stmt *> steps) const;
  [[nodiscard]] bool widens() const { return !rows_.empty(); }
  /// The header of the outer loop, or of one block of it.
  [[nodiscard]] std::string header() const;
  /// The new loops, with the loop over the blocks and what gives the scalars their final values.
  [[nodiscard]] std::string around(const std::string &code) const;
  /// What a title says of the rows.
  [[nodiscard]] std::string summary() const;
  /// `changes`, with another name in the place of the outer loop's counter.
  [[nodiscard]] Changes changesWithCounter(llvm::StringRef name) const;

  /// Those of the nest, with an element in the place of a scalar that is kept in one, and without
  /// those that no longer bind one statement to another.
  std::vector<Access> accesses;
  Changes changes;
  std::set<const clang::Stmt *> dropped;
  /// The scalars that the new code does not name.
  std::vector<const clang::VarDecl *> unused;
  /// A sum now starts from the element that it used to be added to.
  bool rounds = false;

private:
  bool keepInArray(const clang::VarDecl *scalar);
  bool computeFromCounters(const clang::VarDecl *scalar);
  bool declareAtUses(const clang::VarDecl *scalar);
  [[nodiscard]] bool needsRow(const clang::VarDecl *scalar) const;
  void widen(std::vector<const clang::VarDecl *> scalars);

  Site &site_;
  std::set<const clang::VarDecl *> gone_;
  /// By scalar: the store to the element that holds it.
  std::map<const clang::VarDecl *, const Access *> homes_;
  std::vector<std::pair<const clang::VarDecl *, size_t>> repeated_;
  std::string epilogue_;
  /// Each widened scalar with the name of its row, and the names of a block's ends.
  std::vector<std::pair<const clang::VarDecl *, std::string>> rows_;
  std::string blockBegin_;
  std::string blockEnd_;
};

} // namespace lanelint::loops
