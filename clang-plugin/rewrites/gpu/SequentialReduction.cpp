// Suggests that a tree reduction fold the upper half onto the lower, in place of pairing
// neighbours.
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace syntax;

namespace {

/// The counter of `for (step = 1; step < size; step *= 2)`, and that size.
std::pair<const VarDecl *, const Expr *> doubling(const ForStmt &loop, const ASTContext &ast) {
  const auto *advance = dyn_cast_or_null<BinaryOperator>(bare(loop.getInc()));
  const auto *test = dyn_cast_or_null<BinaryOperator>(bare(loop.getCond()));
  const VarDecl *step = advance ? variableOf(advance->getLHS()) : nullptr;
  if (!step || !test || test->getOpcode() != BO_LT || variableOf(test->getLHS()) != step ||
      constantOf(step->getInit(), ast) != 1)
    return {};
  const auto amount = constantOf(advance->getRHS(), ast);
  if ((advance->getOpcode() == BO_MulAssign && amount == 2) ||
      (advance->getOpcode() == BO_ShlAssign && amount == 1))
    return {step, test->getRHS()};
  return {};
}

class SequentialReduction : public Rewrite {
public:
  void propose(const Finding &finding, const RewriteContext &context,
               std::vector<Candidate> &candidates) const override {
    const bool conflicts = finding.rule == "simt-bank-conflict";
    const auto kernel = conflicts || finding.rule == "simt-divergent-branch"
                            ? Kernel::of(finding, context)
                            : std::nullopt;
    const std::vector<Placed> loops =
        kernel ? context.loopsAt(finding.where) : std::vector<Placed>();
    const auto *loop = loops.empty() ? nullptr : dyn_cast<ForStmt>(loops.front().statement);
    // The new loop numbers the threads by x alone.
    if (!kernel || !loop || anyWithin(&kernel->body(), [](const Stmt &part) {
          return llvm::is_contained({"threadIdx.y", "threadIdx.z"}, builtinName(part)) ||
                 isCallOf(&part, "get_local_linear_id");
        }))
      return;
    const SourceEditor &source = context.source;
    const auto [step, size] = doubling(*loop, context.ast);
    const auto *body = dyn_cast<CompoundStmt>(loop->getBody());
    const auto branches = allOf<IfStmt>(body);
    if (!step || !body || branches.size() != 1 || branches.front()->getElse())
      return;
    const auto *inner = dyn_cast<CompoundStmt>(branches.front()->getThen());
    const auto *update = dyn_cast<BinaryOperator>(
        inner && inner->size() == 1 ? inner->body_front() : branches.front()->getThen());
    const auto *own = update && update->isAssignmentOp()
                          ? dyn_cast<ArraySubscriptExpr>(bare(update->getLHS()))
                          : nullptr;
    const auto whole = source.rangeOfStatement(*loop);
    const auto line = update ? source.rangeOfStatement(*update) : std::nullopt;
    const auto barrier = source.rangeOfStatement(*body->body_back());
    if (!own || !whole || !line || !barrier || !isa<CallExpr>(body->body_back()))
      return;
    const Polynomial slot = kernel->polynomialOf(own->getIdx());
    const Polynomial distance =
        kernel->polynomialOf(cast<BinaryOperator>(bare(loop->getInc()))->getLHS());
    std::vector<Edit> indices;
    for (const auto *element : allOf<ArraySubscriptExpr>(update)) {
      const Polynomial value = kernel->polynomialOf(element->getIdx());
      const auto index = source.rangeOf(element->getIdx()->getSourceRange());
      if (!index || (value != slot && value != slot + distance))
        return;
      indices.push_back(index->replacedBy(
          value == slot ? "threadIdx.x" : text("threadIdx.x + {0}", step->getName())));
    }
    const std::string indent = source.indentStep(*whole);
    Fix fix{"fold the upper half onto the lower, for a size that is a power of two; a sum rounds "
            "differently",
            Safety::Manual};
    fix.code =
        text("for ({0} {1} = {2} / 2; {1} > 0; {1} /= 2) {{\n{3}if (threadIdx.x < "
             "{1})\n{3}{3}{4}{3}{5}\n}\n",
             typeText(step->getType(), context.ast), step->getName(), operandText(*size, source),
             indent, excerpt(*line, indices, source), source.text(*barrier));
    fix.edits = {whole->replacedBy(fix.code)};
    Candidate &added = candidates.emplace_back(kernel->candidate(std::move(fix)));
    added.confirm = [conflicts](const FixTrial &) {
      return std::optional<std::string>(conflicts ? "no conflict" : "whole warps drop out");
    };
  }
};

const Rewrites::Add<SequentialReduction> kRegistration("sequential-reduction", "");

} // namespace
} // namespace lanelint::gpu
