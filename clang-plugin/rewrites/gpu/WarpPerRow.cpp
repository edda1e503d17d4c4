// Suggests that a whole warp, and not one thread, adds up each row.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// The one variable from outside that a loop changes, if it only adds to it and stores nothing.
const VarDecl *soleSum(const ForStmt &loop, const Variables &scope) {
  const VarDecl *sum = nullptr;
  for (const BinaryOperator *binary : allOf<BinaryOperator>(loop.getBody())) {
    const VarDecl *target = variableOf(binary->getLHS());
    if (!binary->isAssignmentOp() || scope.isDeclaredIn(target, &loop))
      continue;
    if (!target || sum || binary->getOpcode() != BO_AddAssign || mentions(binary->getRHS(), target))
      return nullptr;
    sum = target;
  }
  return sum && sum->getType()->isArithmeticType() ? sum : nullptr;
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtUncoalescedAccess ? Kernel::of(finding, context) : std::nullopt;
  const std::vector<Placed> loops = kernel ? context.loopsAt(finding.where) : std::vector<Placed>();
  const auto loop = loops.empty()
                        ? std::nullopt
                        : context.asRising(loops.front().statement, *loops.front().function);
  if (!kernel || !loop || loop->step || !loop->start || kernel->cooperates() ||
      !context.words.shuffleDown)
    return;
  const SourceEditor &source = context.source;
  const VarDecl *row = kernel->indexOn('x').second;
  const VarDecl *sum = soleSum(*loop->loop, kernel->variables());
  const auto *around = dyn_cast<CompoundStmt>(loops.front().parents.front());
  if (!row || !sum || !around || around->size() < 2 ||
      *std::prev(around->body_end(), 2) != loop->loop)
    return;
  const auto index = source.rangeOf(row->getInit()->getSourceRange());
  const auto start = source.rangeOf(loop->start->getSourceRange());
  const auto step = source.rangeOf(loop->loop->getInc()->getSourceRange());
  const auto whole = source.rangeOfStatement(*loop->loop);
  const auto result = source.rangeOfStatement(*around->body_back());
  const auto body = source.rangeOfStatement(kernel->body());
  if (!index || !start || !step || !whole || !result || !body)
    return;
  Fix fix{
      "give each row to a warp, and launch 32 times as many threads; the sum rounds differently",
      Safety::Manual,
      {index->replacedBy(operandText(*row->getInit(), source) + " / 32"),
       constantOf(loop->start, context.ast) == 0 ? start->replacedBy("threadIdx.x % 32")
                                                 : start->after(" + threadIdx.x % 32"),
       step->replacedBy(text("{0} += 32", loop->counter->getName())),
       endOfLine(*whole, source)
           .after(onNewLines(text("for (int {0} = 16; {0} > 0; {0} /= 2)\n{1}{2} += {3}{2}, {0});",
                                  freshName("distance", kernel->variables()),
                                  source.indentStep(*whole), sum->getName(),
                                  context.words.shuffleDown),
                             *whole, source)),
       result->before("if (threadIdx.x % 32 == 0) ")}};
  fix.code = excerpt(*body, fix.edits, source);
  for (const Placed &launch : kernel->launches())
    if (const Expr *grid = launchShape(launch, 0); grid->getType()->isIntegerType())
      if (const auto blocks = source.rangeOf(grid->getSourceRange()))
        fix.edits.push_back(blocks->replacedBy("32 * " + operandText(*grid, source)));
  candidates.push_back(kernel->cheaper(std::move(fix), Space::Global));
}

const Registered<Rewrite> kRewrite({"warp-per-row", propose});

} // namespace
} // namespace lanelint::gpu
