// Puts a barrier between two accesses that race, at a place that every thread surely reaches.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/ast/Threads.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/gpu/hazards/Hazards.h"

#include <clang/Analysis/Analyses/ExprMutationAnalyzer.h>

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Whether it is made only of numbers, the block's indices and sizes, `counter`, and variables that
/// never change and are made so too.
bool isSameForAll(const Stmt *part, const VarDecl *counter, const FunctionDecl &kernel) {
  if (const auto builtin = part ? gridValueOf(*part) : std::nullopt)
    return builtin->kind != GridValue::ThreadIndex && builtin->kind != GridValue::GlobalIndex;
  if (const auto *use = dyn_cast_or_null<DeclRefExpr>(part)) {
    const auto *variable = dyn_cast<VarDecl>(use->getDecl());
    return variable &&
           (variable == counter ||
            variable->isUsableInConstantExpressions(kernel.getASTContext()) ||
            (variable->hasLocalStorage() && variable->getType()->isIntegerType() &&
             !ExprMutationAnalyzer(*kernel.getBody(), kernel.getASTContext()).isMutated(variable) &&
             (isa<ParmVarDecl>(variable) || isSameForAll(variable->getInit(), nullptr, kernel))));
  }
  const auto *unary = dyn_cast_or_null<UnaryOperator>(part);
  return (isa_and_nonnull<IntegerLiteral, ParenExpr, CastExpr, BinaryOperator>(part) ||
          (unary && unary->getOpcode() != UO_Deref)) &&
         llvm::all_of(part->children(),
                      [&](const Stmt *child) { return isSameForAll(child, counter, kernel); });
}

bool runsAlikeForAll(const Stmt &statement, const FunctionDecl &kernel) {
  const auto *loop = dyn_cast<ForStmt>(&statement);
  const auto *start = loop ? dyn_cast_or_null<DeclStmt>(loop->getInit()) : nullptr;
  const auto *counter =
      start && start->isSingleDecl() ? dyn_cast<VarDecl>(start->getSingleDecl()) : nullptr;
  if (!counter)
    return isa<CompoundStmt, AttributedStmt>(statement);
  return isSameForAll(counter->getInit(), nullptr, kernel) &&
         isSameForAll(loop->getCond(), counter, kernel) &&
         isSameForAll(loop->getInc(), counter, kernel) &&
         !ExprMutationAnalyzer(*loop->getBody(), kernel.getASTContext()).isMutated(counter);
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *fault =
      finding.rule == kSimtSharedRace ? std::any_cast<SharedFault>(&finding.facts) : nullptr;
  const auto kernel =
      fault && fault->other && !fault->inOneWarp ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel || kernel->instances().size() > 1 ||
      anyWithin(&kernel->body(),
                llvm::IsaPred<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, IndirectGotoStmt>))
    return;
  const auto holds = [&](const Stmt &statement, const AccessSummary &access) {
    return context.source.spanOf(statement.getSourceRange()).contains(access.frames.back().where);
  };
  const std::string barrier = text("{0};", context.words.barrier);
  // The statements that have just one of the two accesses.
  std::vector<const Stmt *> places;
  walk(&kernel->body(), [&](const Stmt &node, ArrayRef<const Stmt *> parents) {
    const bool writes = holds(node, fault->access);
    const bool touches = holds(node, *fault->other);
    if (!parents.empty() && isa<CompoundStmt>(parents.front()) && writes != touches)
      places.push_back(&node);
    return writes && touches && runsAlikeForAll(node, kernel->function());
  });
  for (const Stmt *place : places)
    if (const auto range = context.source.rangeOfStatement(*place)) {
      Fix fix{
          text("add a barrier after line {0}", context.source.placeOf(place->getEndLoc()).line),
          Safety::Unsafe,
          {endOfLine(*range, context.source).after(onNewLines(barrier, *range, context.source))}};
      candidates.push_back(clearing(finding, std::move(fix), kernel->body(), kernel->function(),
                                    context, "the race is gone"));
    }
}

const Registered<Rewrite> kRewrite({"insert-barrier", propose});

} // namespace
} // namespace lanelint::gpu
