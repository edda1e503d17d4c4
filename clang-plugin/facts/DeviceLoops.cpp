#include "clang-plugin/facts/DeviceLoops.h"

#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/Launches.h"
#include "core/NotAnalyzed.h"
#include "core/Text.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace clang;

namespace {

const FunctionDecl *declarationOf(const llvm::Function &function, const CompiledUnit &unit) {
  return dyn_cast_or_null<FunctionDecl>(unit.declarationOf(function.getName()));
}

/// The functions that `isRoot` picks and all that they call, by the pattern of each.
std::set<const FunctionDecl *>
reachedFrom(const CompiledUnit &unit,
            llvm::function_ref<bool(const llvm::Function &, const FunctionDecl &)> isRoot) {
  std::vector<const llvm::Function *> roots;
  for (const llvm::Function &function : unit.module)
    if (const FunctionDecl *declared = declarationOf(function, unit);
        declared && isRoot(function, *declared))
      roots.push_back(&function);
  std::set<const FunctionDecl *> patterns;
  for (const FunctionDecl *function : functionsRunBy(unit, roots))
    patterns.insert(patternOf(*function));
  return patterns;
}

} // namespace

std::vector<const FunctionDecl *> functionsRunBy(const CompiledUnit &unit,
                                                 ArrayRef<const llvm::Function *> roots) {
  llvm::SetVector<const llvm::Function *> reached(llvm::from_range, roots);
  std::vector<const FunctionDecl *> functions;
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const FunctionDecl *declared = declarationOf(*reached[next], unit))
      functions.push_back(declared);
    for (const llvm::Instruction &instruction : instructions(*reached[next]))
      if (const auto *call = dyn_cast<llvm::CallBase>(&instruction);
          call && call->getCalledFunction())
        reached.insert(call->getCalledFunction());
  }
  return functions;
}

Report accountForDeviceLoops(const CompiledUnit &unit, const ast::CallGraph &calls,
                             const KernelFactsByName &kernels, bool isRelocatable) {
  const auto judged = reachedFrom(unit, [&](const llvm::Function &function, const FunctionDecl &) {
    return kernels.contains(function.getName().str());
  });
  const auto running =
      reachedFrom(unit, [&](const llvm::Function &function, const FunctionDecl &declared) {
        return isKernel(declared) ||
               function.hasAddressTaken(nullptr, true, true, /*IgnoreLLVMUsed=*/true) ||
               (isRelocatable && function.hasExternalLinkage());
      });
  const Locator locate(unit.ast.getSourceManager());
  Report report;
  for (const FunctionDecl *function : calls.functions()) {
    if (!isDeviceOnly(*function))
      continue;
    const FunctionDecl *pattern = patternOf(*function);
    SiteRecord record{.function = displayName(*pattern)};
    const bool isLost =
        !judged.contains(pattern) && running.contains(pattern) && !isScalarOnly(*function);
    if (isLost)
      record.reason = "only a pointer or another file leads to it";
    else if (!judged.contains(pattern))
      record.reason = function->isDependentContext() ? Reason(Reason::NeverInstantiated)
                                                     : "no kernel's threads run it";
    record.analyzed = !isLost && !record.reason.is(Reason::NeverInstantiated);
    ast::walk(function->getBody(), [&](const Stmt &node, ArrayRef<const Stmt *>) {
      if (isLoop(node)) {
        record.where = locate(node.getBeginLoc());
        report.kernelLoops.push_back(record);
      }
      return !isa<LambdaExpr>(node);
    });
    if (isLost && record.where)
      report.findings.push_back(
          notAnalyzed(kSimtNotAnalyzed, locate(function->getLocation()), record.function,
                      text("the loops of '{0}' were not analyzed, because {1}", record.function,
                           record.reason.sentence()),
                      "call it by name from a kernel in this file"));
  }
  return report;
}

} // namespace lanelint
