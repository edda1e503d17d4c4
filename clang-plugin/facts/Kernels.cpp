#include "clang-plugin/facts/Kernels.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/facts/DeviceLoops.h"
#include "clang-plugin/facts/Launches.h"

#include <clang/AST/Attr.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace clang;

KernelIndex indexKernels(const CompiledUnit &unit, bool isRelocatable) {
  ASTContext &ast = unit.ast;
  const Locator locate(ast.getSourceManager());
  std::vector<const FunctionDecl *> templates;
  KernelIndex index;
  std::set<const FunctionDecl *> kernels;
  const ast::CallGraph calls(ast);
  for (const FunctionDecl *function : calls.functions()) {
    if (isKernel(*function) && function->isDependentContext())
      templates.push_back(function);
    else if (isKernel(*function))
      kernels.insert(function->getCanonicalDecl());
    index.hasVectorCode |= isHybridEntry(*function);
  }
  Launches launches = findLaunches(ast, calls, kernels);
  index.account = std::move(launches.account);
  index.account.append(accountForDeviceLoops(unit, calls, isRelocatable));

  std::set<Location> emitted;
  for (const llvm::Function &function : unit.module) {
    const auto *declared = dyn_cast_or_null<FunctionDecl>(unit.declarationOf(function.getName()));
    const FunctionDecl *kernel =
        declared && !function.isDeclaration() ? declared->getDefinition() : nullptr;
    if (!kernel || !kernels.contains(kernel->getCanonicalDecl()))
      continue;
    const FunctionDecl *pattern = kernel->getTemplateInstantiationPattern();
    KernelFacts &facts = index.facts[function.getName().str()];
    facts = {displayName(*kernel),
             locate((pattern ? pattern : kernel)->getLocation()),
             {},
             std::move(launches.ofKernel[kernel->getCanonicalDecl()])};
    facts.overlaps = launches.overlaps[patternOf(*kernel)];
    emitted.insert(facts.where);
    for (const ParmVarDecl *parameter : kernel->parameters())
      forEachScalar(parameter->getType(), ast, parameter->getNameAsString(),
                    [&](QualType, std::uint64_t offset, const std::string &name) {
                      facts.parameterNames[{parameter->getFunctionScopeIndex(), offset}] = name;
                    });
  }
  for (const FunctionDecl *pattern : templates)
    if (const Location where = locate(pattern->getLocation()); !emitted.contains(where))
      index.skipped.push_back(
          {.name = displayName(*pattern), .where = where, .reason = Reason::NeverInstantiated});
  return index;
}

} // namespace lanelint
