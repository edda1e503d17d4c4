// The loops in device code, which are judged as part of the kernels that run them.
#pragma once

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/compile/Frontend.h"
#include "core/Report.h"
#include "passes/gpu/Kernels.h"

namespace lanelint {

/// The functions that the roots call, at any depth, after the roots themselves and nearest first.
std::vector<const clang::FunctionDecl *>
functionsRunBy(const CompiledUnit &unit, llvm::ArrayRef<const llvm::Function *> roots);

/// A record for each, and a finding for each function with loops that runs in some other way than
/// by a call from one of the `kernels`.
Report accountForDeviceLoops(const CompiledUnit &unit, const ast::CallGraph &calls,
                             const KernelFactsByName &kernels, bool isRelocatable);

} // namespace lanelint
