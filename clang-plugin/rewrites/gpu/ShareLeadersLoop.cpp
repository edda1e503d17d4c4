// Lets the first warp do what `if (thread == 0)` leaves to one thread.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/WarpCode.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

std::optional<Fix> byFirstWarp(const Kernel &kernel, const Location &where) {
  const Variables &scope = kernel.variables();
  const SourceEditor &source = scope.program.source;
  using namespace shapes;
  static const StatementMatcher kLeader =
      ifStmt(plainIf(), unless(hasElse(anything())), hasThen(compoundStmt().bind("work")),
             hasCondition(expr(commuted("==", someExpr("thread"), constant(0))).bind("test")));
  for (const Stmt *statement : kernel.body().body()) {
    const Match leader(kLeader, statement, scope.ast);
    if (!leader || source.placeOf(statement->getBeginLoc()) != where) {
      // Some lanes of the warp might be gone.
      if (!allOf<ReturnStmt>(statement).empty())
        break;
      continue;
    }
    const Stmt *work = leader.get<Stmt>("work");
    const Expr *thread = leader.get("thread");
    const Polynomial number = kernel.polynomialOf(thread);
    const auto test = source.rangeOf(leader.get("test")->getSourceRange());
    const std::string lane = operandText(*thread, source);
    // What follows may read the results, which would need one more wait.
    const bool isLast =
        statement == kernel.body().body_back() ||
        isCallOf(*std::next(llvm::find(kernel.body().body(), statement)), "__syncthreads");
    const Stmt *previous = statement == kernel.body().body_front()
                               ? nullptr
                               : *std::prev(llvm::find(kernel.body().body(), statement));
    const bool seesAllStores = llvm::all_of(ArrayRef(kernel.body().body_begin(),
                                                     llvm::find(kernel.body().body(), statement)),
                                            llvm::IsaPred<DeclStmt>) ||
                               isCallOf(previous, "__syncthreads");
    WarpCode code(kernel, {.lane = lane,
                           .isSigned = bare(thread)->getType()->isSignedIntegerType(),
                           .sharesAnyLoop = true});
    if ((number != polynomialOf({GridValue::ThreadIndex}) && number != kernel.threadNumber()) ||
        !test || lane.empty() || !hasUniqueNames(statement, scope) || !isLast || !seesAllStores ||
        scope.jumps || scope.setsOuterVariable(work, work) ||
        gridValuesIn(work, scope).contains({GridValue::ThreadIndex}) ||
        llvm::any_of(allOf<DeclRefExpr>(work),
                     [&](const DeclRefExpr *use) {
                       const VarDecl *variable = variableOf(use);
                       return variable && variable->isLocalVarDecl() &&
                              variable->hasLocalStorage() && !scope.isDeclaredIn(variable, work) &&
                              !scope.definitionOf(variable);
                     }) ||
        !allOf<ReturnStmt>(work).empty() || !code.convert(*work) || !code.usesMask())
      break;
    Fix fix = code.fix("let the first warp share the work");
    fix.edits.push_back(test->replacedBy(text("{0} < {1}", lane, kWarpLanes)));
    return fix;
  }
  return std::nullopt;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel = finding.rule == kSimtDivergentBranch && context.dialect == Dialect::Cuda
                          ? Kernel::of(finding, context)
                          : std::nullopt;
  if (!kernel || !kernel->likelyHasWholeWarps())
    return;
  std::optional<Fix> fix = agreed(
      kernel->instances(), [&](const Kernel &each) { return byFirstWarp(each, finding.where); });
  if (!fix || !kernel->promiseAlike(*fix))
    return;
  addPromise(*fix, "every block has whole warps along x");
  Candidate made = kernel->candidate(std::move(*fix));
  made.confirm = [](const FixTrial &) { return "all its lanes work"; };
  candidates.push_back(kernel->faster(std::move(made)));
}

const Registered<Rewrite> kRewrite({"share-leaders-loop", propose});

} // namespace
} // namespace lanelint::gpu
