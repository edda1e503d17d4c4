// Computes an index in 64 bits, where its result goes into 64 bits anyway.
#include "clang-plugin/ast/Syntax.h"
#include "clang-plugin/rewrites/Spelling.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const auto kernel =
      finding.rule == kSimtIndexOverflow ? Kernel::of(finding, context) : std::nullopt;
  if (!kernel)
    return;
  const auto isArithmetic = [](const Stmt *node) {
    const auto *operation = dyn_cast<BinaryOperator>(node);
    return operation && operation->getType()->isIntegerType() &&
           llvm::is_contained({BO_Add, BO_Mul}, operation->getOpcode());
  };
  walk(&kernel->body(), [&](const Stmt &node, ArrayRef<const Stmt *> parents) {
    if (!isArithmetic(&node) ||
        context.source.placeOf(cast<BinaryOperator>(node).getOperatorLoc()) != finding.where)
      return true;
    parents = parents.drop_while(
        [&](const Stmt *parent) { return isArithmetic(parent) || isa<ParenExpr>(parent); });
    const auto *user = parents.empty() ? nullptr : dyn_cast<Expr>(parents.front());
    const bool keepsWidth =
        user && (isa<ArraySubscriptExpr>(user) ||
                 (isa<BinaryOperator>(user) && user->getType()->isPointerType()) ||
                 (isa<CastExpr>(user) && user->getType()->isIntegerType() &&
                  context.ast.getTypeSize(user->getType()) == 64));
    const Expr *first = &cast<Expr>(node);
    while (isArithmetic(first))
      first = cast<BinaryOperator>(first)->getLHS()->IgnoreImpCasts();
    if (const auto range =
            keepsWidth ? context.source.rangeOf(first->getSourceRange()) : std::nullopt)
      candidates.push_back(
          clearing(finding,
                   {"compute the index in 64 bits",
                    Safety::Unsafe,
                    {range->replacedBy("(long long)" + operandText(*first, context.source))}},
                   kernel->body(), kernel->function(), context, "it no longer wraps"));
    return false;
  });
}

const Registered<Rewrite> kRewrite({"widen-index", propose});

} // namespace
} // namespace lanelint::gpu
