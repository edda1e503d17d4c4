// Suggests a block that fills its warps, where the grid follows from the block's size.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"
#include "passes/gpu/rules/RewriteFacts.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// Whether an expression, or the initializer of a variable in it, uses `size`.
bool follows(const Expr *expression, const VarDecl *size, unsigned depth = 3) {
  return llvm::any_of(allOf<DeclRefExpr>(expression), [&](const DeclRefExpr *use) {
    const auto *variable = dyn_cast<VarDecl>(use->getDecl());
    return variable == size || (depth > 0 && variable && variable->hasInit() &&
                                follows(variable->getInit(), size, depth - 1));
  });
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto *facts = std::any_cast<BlockFacts>(&finding.facts);
  const auto kernel = facts ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel || kernel->cooperates())
    return;
  const auto *declared = kernel->indexOn('x').second;
  if (!declared ||
      kernel->polynomialOf(declared->getInit()) != polynomialOf({GridValue::GlobalIndex}))
    return;
  for (const Placed &launch : kernel->launches()) {
    if (context.source.placeOf(launch.statement->getBeginLoc()) != finding.where)
      continue;
    Fix fix{text("launch blocks of {0} threads, if the kernel checks its index", facts->better),
            Safety::Manual};
    const auto replace = [&](const Expr *within) {
      size_t count = 0;
      for (const IntegerLiteral *number : allOf<IntegerLiteral>(within))
        if (const auto range = context.source.rangeOf(number->getSourceRange());
            range && facts->threads - number->getValue().getZExtValue() <= 1) {
          fix.edits.push_back(range->replacedBy(
              std::to_string(facts->better + number->getValue().getZExtValue() - facts->threads)));
          ++count;
        }
      return count;
    };
    const Expr *grid = launchShape(launch, 0);
    const VarDecl *size = variableOf(launchShape(launch, 1));
    const VarDecl *blocks = variableOf(grid);
    const bool resized = size ? follows(grid, size) && replace(size->getInit()) == 1
                              : replace(launchShape(launch, 1)) == 1 &&
                                    replace(blocks ? blocks->getInit() : grid) > 0;
    if (!resized || facts->threads == 1)
      continue;
    candidates.push_back(clearing(finding, std::move(fix), *launch.statement, *launch.function,
                                  context, "no lane is idle"));
    candidates.back().scope.clear();
    candidates.back().hostOnly = false;
  }
}

const Registered<Rewrite> kRewrite({"resize-block", propose});

} // namespace
} // namespace lanelint::gpu
