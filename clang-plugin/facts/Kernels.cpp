#include "clang-plugin/facts/Kernels.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/facts/DeviceLoops.h"
#include "clang-plugin/facts/Launches.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/LaunchText.h"
#include <clang/AST/Attr.h>
#include <llvm/IR/Module.h>

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Mangle.h>

namespace lanelint {

using namespace clang;

namespace {

constexpr unsigned kKokkosBlock = 128;

void nameParameters(const FunctionDecl &kernel, KernelFacts &facts) {
  for (const ParmVarDecl *parameter : kernel.parameters())
    forEachScalar(parameter->getType(), kernel.getASTContext(), parameter->getNameAsString(),
                  [&](QualType, std::uint64_t offset, const std::string &name) {
                    facts.parameterNames[{parameter->getFunctionScopeIndex(), offset}] = name;
                  });
}

bool touchesMemory(const FunctionDecl &function) {
  return anyWithin(function.getBody(), [](const Stmt &part) {
    const auto *call = dyn_cast<CXXOperatorCallExpr>(&part);
    return isLoop(part) || isa<ArraySubscriptExpr>(part) ||
           (call && llvm::is_contained({OO_Call, OO_Subscript}, call->getOperator()));
  });
}

/// "a.stride()" for "driver.m_functor.a.m_map.m_stride".
std::string nameInUsersTerms(StringRef path) {
  const StringRef own = path.contains("m_functor.") ? path.rsplit("m_functor.").second : "";
  const StringRef field = own.split('.').first;
  if (!own.contains("m_map"))
    return (own.empty() ? path.rsplit('.').second : own).str();
  return text("{0}.{1}", field == "m_map" ? "view" : field,
              own.contains("stride") ? "stride()" : "extent()");
}

/// The facts of a library's kernel that runs a lambda or a functor which touches memory itself.
std::optional<KernelFacts> factsOfFunctor(const CompiledUnit &unit, const llvm::Function &code,
                                          const FunctionDecl &kernel, const Locator &locate) {
  for (const FunctionDecl *user : functionsRunBy(unit, {&code})) {
    if (isInLibrary(*user) || !user->getBody() || !touchesMemory(*user))
      continue;
    const std::string scope = kernel.getQualifiedNameAsString();
    const auto *outer = isLambdaCallOperator(user)
                            ? dyn_cast<FunctionDecl>(user->getParent()->getParent())
                            : nullptr;
    KernelFacts facts{.name = outer ? "a lambda in " + displayName(*outer) : displayName(*user),
                      .where = locate(user->getLocation()),
                      .library = Library::Other};
    if (scope.starts_with("Kokkos::"))
      facts.library = Library::Kokkos;
    else if (scope.starts_with("cub::") || scope.starts_with("thrust::"))
      facts.library = Library::Thrust;
    nameParameters(kernel, facts);
    for (std::string &name : llvm::make_second_range(facts.parameterNames))
      name = nameInUsersTerms(name);
    // Kokkos runs a range along y.
    if (facts.library == Library::Kokkos && code.getName().contains("11RangePolicy"))
      facts.libraryBlock = {1, kKokkosBlock, 1};
    return facts;
  }
  return std::nullopt;
}

/// The kernels that are passed to cudaFuncSetAttribute, with null for one that is not named there.
std::set<const FunctionDecl *> kernelsWithAttributes(const ast::CallGraph &calls) {
  std::set<const FunctionDecl *> found;
  for (const FunctionDecl *function : calls.functions())
    for (const CallExpr *call : ast::allOf<CallExpr>(function->getBody()))
      if (!function->isDependentContext() && call->getNumArgs() > 0 &&
          ast::isNamed(call->getDirectCallee(), {"cudaFuncSetAttribute", "cuFuncSetAttribute"})) {
        const auto names = ast::allOf<DeclRefExpr>(call->getArg(0));
        const auto *kernel =
            names.size() == 1 ? dyn_cast<FunctionDecl>(names.front()->getDecl()) : nullptr;
        found.insert(kernel && isKernel(*kernel) ? patternOf(*kernel) : nullptr);
      }
  return found;
}

void addLaunchesElsewhere(StringRef symbol, ArrayRef<KernelLink> links, KernelFacts &facts) {
  for (const KernelLink &link : links)
    if (auto launch = link.symbol == symbol ? decodeLaunch(link.launch) : std::nullopt) {
      launch->where = link.where;
      addOverlaps(*launch, facts.overlaps);
      if (llvm::none_of(facts.launches,
                        [&](const Launch &other) { return areAlike(other, *launch); }))
        facts.launches.push_back(std::move(*launch));
    }
}

} // namespace

KernelIndex indexKernels(const CompiledUnit &unit, bool isRelocatable,
                         ArrayRef<KernelLink> launchesElsewhere) {
  ASTContext &ast = unit.ast;
  const Locator locate(ast.getSourceManager());
  std::vector<const FunctionDecl *> templates;
  KernelIndex index;
  std::set<const FunctionDecl *> kernels;
  const ast::CallGraph &calls = unit.calls;
  for (const FunctionDecl *function : calls.functions()) {
    if (isKernel(*function) && function->isDependentContext())
      templates.push_back(function);
    else if (isKernel(*function))
      kernels.insert(function->getCanonicalDecl());
  }
  Launches launches = findLaunches(ast, calls, kernels);
  index.account = std::move(launches.account);
  index.entryLaunches = std::move(launches.ofEntry);
  ASTNameGenerator symbols(ast);
  for (const auto &[kernel, launch] : launches.ofOtherFiles)
    index.links.push_back(
        {symbols.getName(kernel), kernel->getNameAsString(), launch.where, encodeLaunch(launch)});

  const auto optedIn = kernelsWithAttributes(calls);
  std::set<Location> emitted;
  for (const llvm::Function &function : unit.module) {
    const auto *declared = dyn_cast_or_null<FunctionDecl>(unit.declarationOf(function.getName()));
    const FunctionDecl *kernel =
        declared && !function.isDeclaration() ? declared->getDefinition() : nullptr;
    if (kernel && isKernel(*kernel) && isInLibrary(*kernel))
      if (auto facts = factsOfFunctor(unit, function, *kernel, locate))
        index.facts[function.getName().str()] = std::move(*facts);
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
    nameParameters(*kernel, facts);
    facts.mayOptIn =
        optedIn.contains(nullptr) || optedIn.contains(patternOf(*kernel)) ||
        llvm::is_contained(llvm::map_range(launchesElsewhere, std::mem_fn(&KernelLink::symbol)),
                           function.getName());
    if (kernel->isExternallyVisible()) {
      index.links.push_back({function.getName().str(), kernel->getNameAsString(), facts.where});
      addLaunchesElsewhere(function.getName(), launchesElsewhere, facts);
    }
  }
  index.account.append(accountForDeviceLoops(unit, calls, index.facts, isRelocatable));
  for (const FunctionDecl *pattern : templates)
    if (const Location where = locate(pattern->getLocation()); !emitted.contains(where))
      index.skipped.push_back(
          {.name = displayName(*pattern), .where = where, .reason = Reason::NeverInstantiated});
  return index;
}

} // namespace lanelint
