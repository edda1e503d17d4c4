#include "clang-plugin/facts/Kernels.h"

#include "clang-plugin/ast/CallGraph.h"
#include "clang-plugin/facts/HostInterpreter.h"

#include <clang/AST/Attr.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace clang;

namespace {

/// More launches of one kernel rarely show anything new.
constexpr size_t kMostLaunches = 4;

using Functions = std::set<const FunctionDecl *>;
using Launches = std::map<const FunctionDecl *, std::vector<Launch>>;

/// The functions that launch a kernel, themselves or through others, and those of them that some
/// other function calls.
std::pair<Functions, Functions> findLaunchers(ArrayRef<const FunctionDecl *> functions,
                                              const ast::CallGraph &calls) {
  ast::CallGraph::Functions direct;
  for (const FunctionDecl *function : functions)
    if (anyWithin(function->getBody(), [](const Stmt &node) {
          return isa<CallExpr>(node) && HostInterpreter::isLaunch(cast<CallExpr>(node));
        }))
      direct.insert(function);
  Functions launchers;
  Functions called;
  for (const FunctionDecl *launcher : calls.withCallers(std::move(direct))) {
    launchers.insert(launcher->getCanonicalDecl());
    if (llvm::any_of(calls.callsOf(*launcher),
                     [&](const ast::Reference &call) { return call.user != launcher; }))
      called.insert(launcher->getCanonicalDecl());
  }
  return {launchers, called};
}

/// Whether two terms are the same formula, whatever their unknowns are called.
bool sameFormula(const TermRef &a, const TermRef &b) {
  return a->op == b->op && a->value == b->value &&
         (a->bytes && b->bytes ? sameFormula(a->bytes, b->bytes) : a->bytes == b->bytes) &&
         std::ranges::equal(a->operands, b->operands, sameFormula);
}

bool alike(const Launch &a, const Launch &b) {
  return std::ranges::equal(a.block, b.block, sameFormula) &&
         std::ranges::equal(a.grid, b.grid, sameFormula) &&
         (!a.sharedBytes || !b.sharedBytes || sameFormula(a.sharedBytes, b.sharedBytes)) &&
         llvm::equal(llvm::make_second_range(a.arguments), llvm::make_second_range(b.arguments),
                     sameFormula);
}

const FunctionDecl *patternOf(const FunctionDecl &kernel) {
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  return (pattern ? pattern : &kernel)->getCanonicalDecl();
}

void addOverlaps(const Launch &launch, Overlaps &overlaps) {
  std::multimap<const Term *, unsigned> pointers;
  for (const auto &[id, argument] : launch.arguments) {
    const Term *base = argument.get();
    while (base->op == Term::Op::Add || base->op == Term::Op::Subtract)
      base = base->operands.front().get();
    if (base->op != Term::Op::Allocation)
      continue;
    for (const unsigned other :
         llvm::make_second_range(llvm::make_range(pointers.equal_range(base))))
      if (other != id.index)
        overlaps.insert({{other, id.index}, {id.index, other}});
    pointers.emplace(base, id.index);
  }
}

/// Starts from the functions that nobody calls, so that values are followed all the way down. A
/// kernel that no such path launches takes what its launcher alone can tell.
Launches findLaunches(ASTContext &ast, const ast::CallGraph &calls,
                      ArrayRef<const FunctionDecl *> functions, const Functions &kernels,
                      std::map<const FunctionDecl *, Overlaps> &overlaps) {
  const auto [launchers, called] = findLaunchers(functions, calls);
  Launches launches;
  Functions settled;
  bool doubtful = false;
  HostInterpreter interpreter(ast, launchers, [&](const FunctionDecl &kernel, Launch launch) {
    std::vector<Launch> &known = launches[&kernel];
    launch.doubtful = doubtful;
    addOverlaps(launch, overlaps[patternOf(kernel)]);
    if (!settled.contains(&kernel) && known.size() < kMostLaunches &&
        llvm::none_of(known, [&](const Launch &other) { return alike(other, launch); }))
      known.push_back(std::move(launch));
  });
  for (const bool fallback : {false, true}) {
    doubtful = fallback;
    for (const FunctionDecl *function : functions) {
      const FunctionDecl *key = function->getCanonicalDecl();
      if (!launchers.contains(key) || (!fallback && called.contains(key)))
        continue;
      if (fallback) {
        for (const auto &entry : launches)
          settled.insert(entry.first);
        if (std::ranges::includes(settled, kernels))
          return launches;
      }
      interpreter.run(*function, fallback);
    }
  }
  return launches;
}

} // namespace

KernelIndex indexKernels(const CompiledUnit &unit) {
  ASTContext &ast = unit.ast;
  const Locator locate(ast.getSourceManager());
  std::vector<const FunctionDecl *> concrete;
  std::vector<const FunctionDecl *> templates;
  KernelIndex index;
  Functions kernels;
  const ast::CallGraph calls(ast);
  for (const FunctionDecl *function : calls.functions()) {
    if (!function->isDependentContext())
      concrete.push_back(function);
    if (isKernel(*function) && function->isDependentContext())
      templates.push_back(function);
    else if (isKernel(*function))
      kernels.insert(function->getCanonicalDecl());
    index.hasVectorCode |= isHybridEntry(*function);
  }
  std::map<const FunctionDecl *, Overlaps> overlaps;
  Launches launches = findLaunches(ast, calls, concrete, kernels, overlaps);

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
             std::move(launches[kernel->getCanonicalDecl()])};
    facts.overlaps = overlaps[patternOf(*kernel)];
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
          {.name = displayName(*pattern), .where = where, .reason = kNeverInstantiated.str()});
  return index;
}

} // namespace lanelint
