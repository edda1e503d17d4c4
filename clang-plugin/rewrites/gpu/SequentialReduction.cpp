// Suggests that a tree reduction fold the upper half onto the lower, in place of pairing
// neighbours.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/gpu/Kernel.h"
#include "core/Text.h"

namespace lanelint::gpu {

using namespace clang;
using namespace ast;

namespace {

/// `for (step = 1; step < size; step *= 2) { ... if (...) own[...] op= ...; barrier(); }`.
Match matchTree(const ForStmt *loop, const ASTContext &ast) {
  using namespace shapes;
  static const StatementMatcher kStep =
      expr(bared(declRefExpr(to(varDecl(hasInitializer(expr(constant(1)))).bind("step")))))
          .bind("distance");
  static const StatementMatcher kFold =
      binaryOperator(isAssignmentOperator(), hasLHS(bared(arraySubscriptExpr().bind("own"))))
          .bind("update");
  static const StatementMatcher kTree =
      forStmt(hasIncrement(
                  anyOf(operation("*=", kStep, constant(2)), operation("<<=", kStep, constant(1)))),
              hasCondition(operation("<", sameVariable("step"), someExpr("size"))),
              hasBody(compoundStmt(hasDescendant(ifStmt(unless(hasElse(anything())),
                                                        hasThen(soleStatement(kFold)))))
                          .bind("body")));
  return Match(kTree, loop, ast);
}

void propose(const Finding &finding, const RewriteContext &context,
             std::vector<Candidate> &candidates) {
  const bool conflicts = finding.rule == kSimtBankConflict;
  const auto kernel = conflicts || finding.rule == kSimtDivergentBranch
                          ? Kernel::of(finding, context)
                          : std::nullopt;
  const std::vector<Placed> loops = kernel ? context.loopsAt(finding.where) : std::vector<Placed>();
  const auto *loop = loops.empty() ? nullptr : dyn_cast<ForStmt>(loops.front().statement);
  // The new loop numbers the threads by x alone.
  if (!kernel || !loop || anyWithin(&kernel->body(), [](const Stmt &part) {
        const std::optional<GridValue> value = gridValueOf(part);
        return (value && value->kind == GridValue::ThreadIndex && value->axis > 0) ||
               isCallOf(&part, "get_local_linear_id");
      }))
    return;
  const SourceEditor &source = context.source;
  const Match tree = matchTree(loop, context.ast);
  const auto *body = tree.get<CompoundStmt>("body");
  if (!tree || allOf<IfStmt>(body).size() != 1)
    return;
  const auto *step = tree.get<VarDecl>("step");
  const Expr *size = tree.get("size");
  const Expr *update = tree.get("update");
  const auto whole = source.rangeOfStatement(*loop);
  const auto line = source.rangeOfStatement(*update);
  const auto barrier = source.rangeOfStatement(*body->body_back());
  if (!whole || !line || !barrier || !isa<CallExpr>(body->body_back()))
    return;
  const Polynomial slot = kernel->polynomialOf(tree.get<ArraySubscriptExpr>("own")->getIdx());
  const Polynomial distance = kernel->polynomialOf(tree.get("distance"));
  const char *thread = context.words.threadIndex[0];
  std::vector<Edit> indices;
  for (const auto *element : allOf<ArraySubscriptExpr>(update)) {
    const Polynomial value = kernel->polynomialOf(element->getIdx());
    const auto index = source.rangeOf(element->getIdx()->getSourceRange());
    if (!index || (value != slot && value != slot + distance))
      return;
    indices.push_back(
        index->replacedBy(value == slot ? thread : text("{0} + {1}", thread, step->getName())));
  }
  const std::string indent = source.indentStep(*whole);
  Fix fix{"fold the upper half onto the lower, for a size that is a power of two; a sum rounds "
          "differently",
          Safety::Manual};
  fix.code =
      text("for ({0} {1} = {2} / 2; {1} > 0; {1} /= 2) {{\n{3}if ({6} < "
           "{1})\n{3}{3}{4}{3}{5}\n}\n",
           typeText(step->getType(), context.ast), step->getName(), operandText(*size, source),
           indent, excerpt(*line, indices, source), source.text(*barrier), thread);
  fix.edits = {whole->replacedBy(fix.code)};
  Candidate &added = candidates.emplace_back(kernel->candidate(std::move(fix)));
  added.confirm = [conflicts](const FixTrial &) {
    return std::optional<std::string>(conflicts ? "no conflict" : "whole warps drop out");
  };
}

const Registered<Rewrite> kRewrite({"sequential-reduction", propose});

} // namespace
} // namespace lanelint::gpu
