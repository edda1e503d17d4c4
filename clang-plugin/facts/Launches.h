// The launches in a file's host code, each with a verdict.
#pragma once

#include "clang-plugin/ast/CallGraph.h"
#include "core/Report.h"
#include "passes/gpu/evaluator/Launch.h"

#include <clang/AST/ExprCXX.h>

namespace lanelint {

struct Launches {
  /// By canonical declaration: the distinct ones.
  std::map<const clang::FunctionDecl *, std::vector<Launch>> ofKernel;
  /// The same for the entries of Ascend's hybrid kernels.
  std::map<const clang::FunctionDecl *, std::vector<Launch>> ofEntry;
  /// By the canonical declaration of a kernel or of its template.
  std::map<const clang::FunctionDecl *, Overlaps> overlaps;
  /// Those of kernels that are only declared here.
  std::vector<std::pair<const clang::FunctionDecl *, Launch>> ofOtherFiles;
  /// A record for each place, and a finding for those that could not be followed.
  Report account;
};

/// Whether they have the same formulas, whatever their unknowns are called.
bool areAlike(const Launch &a, const Launch &b);
void addOverlaps(const Launch &launch, Overlaps &overlaps);

/// What stands in `<<<...>>>`, with the defaults of what is left out; empty if it did not compile.
llvm::ArrayRef<const clang::Expr *> configurationOf(const clang::CUDAKernelCallExpr &launch);

const clang::FunctionDecl *patternOf(const clang::FunctionDecl &kernel);

/// `kernels` are the user's, by canonical declaration.
Launches findLaunches(clang::ASTContext &ast, const ast::CallGraph &calls,
                      const std::set<const clang::FunctionDecl *> &kernels);

} // namespace lanelint
