// Decides whether the lanes of a warp can share out the iterations of one thread's loop.
#pragma once

#include "clang-plugin/rewrites/gpu/Elements.h"

namespace lanelint::gpu {

/// A counted innermost loop, whose iterations are tied only by sums and extremes.
struct SharedLoop {
  struct Result {
    const clang::VarDecl *variable = nullptr;
    /// Empty for a sum, else the function that keeps the extreme.
    std::string combine;
  };
  /// `element += amount`, where the element is the same in every iteration.
  struct StoredSum {
    const clang::Expr *element = nullptr;
    const clang::VarDecl *array = nullptr;
    std::vector<const clang::Expr *> uses;
  };

  ast::CountedLoop counted;
  /// Some access moves by one element in each iteration.
  bool walksRow = false;
  std::vector<Result> results;
  std::vector<StoredSum> storedSums;
};

/// Arrays with different names are taken to be apart.
std::optional<SharedLoop> asSharedLoop(const clang::Stmt &loop, const Kernel &kernel);

} // namespace lanelint::gpu
