// Suggests choosing a branch's side by the warp, where the thread's number chooses it now.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Target.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtDivergentBranch ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel)
    return;
  const SourceEditor &source = context.source;
  const unsigned lanes = llvm::cantFail(findTarget(finding.gpus.front())).warpSize;
  Fix fix{
      text("choose the side by warp, once the items are ordered in runs of {0} of a kind", lanes),
      Safety::Manual};
  const auto divide = [&](const Expr *condition) {
    using namespace shapes;
    static const StatementMatcher kResidue = binaryOperator(
        hasAnyOperatorName("%", "&"), hasLHS(someExpr("number")), hasRHS(someExpr("period")));
    for (const Match &residue : Match::all(kResidue, condition, context.ast)) {
      const Expr &number = *residue.get("number");
      const Polynomial value = kernel->polynomialOf(&number);
      const auto range = source.rangeOf(number.getSourceRange());
      if (range && constantOf(residue.get("period"), context.ast) &&
          (value == polynomialOf({GridValue::GlobalIndex}) ||
           value == polynomialOf({GridValue::ThreadIndex})))
        fix.edits.push_back(
            range->replacedBy(text("({0} / {1})", operandText(number, source), lanes)));
    }
  };
  walk(&kernel->body(), [&](const Stmt &part, ArrayRef<const Stmt *>) {
    const auto *branch = dyn_cast<IfStmt>(&part);
    const auto *choice = dyn_cast<SwitchStmt>(&part);
    if ((!branch && !choice) || source.placeOf(part.getBeginLoc()) != finding.where)
      return true;
    const auto head = source.rangeOf(
        {part.getBeginLoc(), branch ? branch->getRParenLoc() : choice->getRParenLoc()});
    // With one side only, that would just leave whole warps idle.
    if (branch && !branch->getElse())
      return false;
    if (choice)
      divide(choice->getCond());
    for (; branch; branch = dyn_cast_or_null<IfStmt>(branch->getElse()))
      divide(branch->getCond());
    if (head)
      fix.code = excerpt(*head, fix.edits, source);
    return false;
  });
  if (fix.edits.empty() || fix.code.empty())
    return;
  Candidate &added = candidates.emplace_back(kernel->candidate(std::move(fix)));
  added.confirm = [](const FixTrial &) { return std::optional<std::string>("no warp is split"); };
}

const Registered<Rewrite> kRewrite({"branch-by-warp", propose, /*rank=*/1});

} // namespace
} // namespace lanelint::gpu
