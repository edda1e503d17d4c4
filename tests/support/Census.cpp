#include "tests/support/Census.h"

#include "clang-plugin/ast/Ast.h"
#include "clang-plugin/compile/flags/GpuFlags.h"
#include "clang-plugin/compile/preamble/Preambles.h"
#include "clang-plugin/engine/Jobs.h"
#include "core/NotAnalyzed.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace lanelint {
namespace {

struct Census {
  std::set<Location> loops;
  std::set<Location> kernels;
  std::set<Location> launches;
};

/// With Clang's matchers, which share no code with the walks that make the records.
void count(clang::ASTContext &ast, Census &census) {
  using namespace clang::ast_matchers;
  const Locator locate(ast.getSourceManager());
  const auto own = unless(isExpansionInSystemHeader());
  const auto once = doStmt(hasCondition(
      ignoringParenImpCasts(anyOf(integerLiteral(equals(0)), cxxBoolLiteral(equals(false))))));
  const auto place = [&](const StatementMatcher &shape, std::set<Location> &places) {
    for (const BoundNodes &found : match(stmt(shape, own).bind("it"), ast))
      places.insert(locate(found.getNodeAs<clang::Stmt>("it")->getBeginLoc()));
  };
  place(stmt(anyOf(forStmt(), whileStmt(), cxxForRangeStmt(), doStmt()), unless(once),
             forCallable(functionDecl(unless(isImplicit()), unless(isDefaulted())))),
        census.loops);
  place(cudaKernelCallExpr(), census.launches);
  for (const BoundNodes &found : match(functionDecl(isDefinition(), own).bind("it"), ast))
    if (const auto *function = found.getNodeAs<clang::FunctionDecl>("it");
        isKernel(*function) && !function->isTemplateInstantiation())
      census.kernels.insert(locate(function->getLocation()));
}

Census censusOf(const Request &request) {
  const Build build = llvm::cantFail(interpret(request.command));
  const Language language = build.language.value_or(Language::Cxx);
  const JudgedGpu gpu = [&] {
    std::vector<std::string> notices;
    return chooseGpus(build.gpus, request.settings.gpu,
                      defaultGpuOf(dialectOf(language).value_or(Dialect::Cuda)), notices)
        .front();
  }();
  Preambles preambles;
  Inputs inputs;
  Jobs jobs(request, preambles, inputs);
  Census census;
  parse(jobs.make(build, {language}, request.buffers, dialectOf(language) ? &gpu : nullptr,
                  Side::Device),
        {"-w"}, [&](clang::ASTContext &ast) { count(ast, census); });
  return census;
}

} // namespace

void expectAllAccountedFor(const Request &request, const Report &report) {
  std::set<Location> settled;
  const auto settle = [&](const Location &where, llvm::StringRef function, bool analyzed,
                          const Reason &reason) {
    if (analyzed || reason.is(Reason::NeverInstantiated) ||
        llvm::any_of(report.findings, [&](const Finding &finding) {
          return isNotAnalyzed(finding) && (finding.where == where || finding.function == function);
        }))
      settled.insert(where);
  };
  for (const LoopRecord &loop : report.loops)
    settle(loop.where, loop.function, loop.analyzed, loop.reason);
  for (const SiteRecord &site : llvm::concat<const SiteRecord>(report.kernelLoops, report.launches))
    settle(site.where, site.function, site.analyzed, site.reason);
  for (const KernelRecord &kernel : report.kernels)
    settle(kernel.where, kernel.name, kernel.block.has_value(), kernel.reason);

  const Census census = censusOf(request);
  for (const auto &[kind, places] : {std::pair("loop", &census.loops),
                                     {"kernel", &census.kernels},
                                     {"launch", &census.launches}})
    for (const Location &where : *places)
      EXPECT_TRUE(settled.contains(where))
          << "nothing is said of the " << kind << " at " << where.brief();
}

} // namespace lanelint
