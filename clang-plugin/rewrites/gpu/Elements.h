// The elements of arrays that a piece of a kernel reads and writes.
#pragma once

#include "clang-plugin/rewrites/gpu/Kernel.h"

namespace lanelint::gpu {

struct Element {
  const clang::Expr *lvalue = nullptr;
  /// The parameter, global or shared array that it lies in.
  const clang::VarDecl *array = nullptr;
  /// Null unless it is `base[index]`.
  const clang::ArraySubscriptExpr *subscript = nullptr;
  bool writes = false;
  /// An atomic updates it, and its old value is dropped.
  bool isAtomic = false;
};

/// Empty if the code may reach memory in any other way, such as through a callee or a local array.
std::optional<std::vector<Element>> elementsIn(const clang::Stmt *code,
                                               const ast::Variables &scope);

/// Whether a statement is a whole one, whose value nothing uses.
bool standsAlone(const clang::Stmt *node, const ast::Variables &scope);

} // namespace lanelint::gpu
