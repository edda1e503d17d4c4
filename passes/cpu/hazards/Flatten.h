// A private copy of the functions that make vector accesses, each with its callees inlined.
#pragma once

#include "passes/source/SourceMap.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

namespace lanelint::intrinsics {

struct Root {
  llvm::Function *function = nullptr;
  /// The functions whose code it holds, at any depth.
  llvm::DenseSet<const llvm::Function *> inlined;
  /// It is static or inline, and is called in this file.
  bool isHelper = false;
  /// The parameters for which some call passes a value on as it came.
  llvm::DenseSet<unsigned> passedOn;
};

struct Flattened {
  /// Null if the module makes no vector access.
  std::unique_ptr<llvm::Module> module;
  /// The user's functions, callees first.
  std::vector<Root> roots;
};

/// Assertions are on in the copy. Arrays stay in memory, since their alignment is in question.
Flattened flatten(const llvm::Module &module, const SourceMap &source);

} // namespace lanelint::intrinsics
