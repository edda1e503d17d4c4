// Rolls up a loop that was unrolled by hand.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether the counter's value goes through no conversion on its way to an expression's, so that
/// equal polynomials mean equal values.
bool keepsType(const Expr *expression, const VarDecl *counter) {
  return !anyWithin(expression, [&](const Stmt &part) {
    return mentions(&part, counter) &&
           !ASTContext::hasSameUnqualifiedType(cast<Expr>(part).getType(), counter->getType());
  });
}

/// Whether `copy` does what `model` does `shift` iterations later.
bool repeats(const Stmt *model, const Stmt *copy, std::int64_t shift, const Site &site) {
  if (!model || !copy)
    return model == copy;
  const Symbol counter = site.loop.symbol;
  if (isa<Expr>(model) && isa<Expr>(copy)) {
    const Expr *a = cast<Expr>(model)->IgnoreParens();
    const Expr *b = cast<Expr>(copy)->IgnoreParens();
    if (!ASTContext::hasSameType(a->getType(), b->getType()))
      return false;
    if (site.variables.usesIn(site.loop.counter, a).empty())
      return isSame(*a, *b, site.variables);
    const auto here = site.nest.valueOf(a);
    const auto there = site.nest.valueOf(b);
    if (here && there && keepsType(a, site.loop.counter) && keepsType(b, site.loop.counter))
      return *there == here->substituted([&](Symbol symbol) {
        return Polynomial::of(symbol) + (symbol == counter ? shift : 0);
      });
    model = a;
    copy = b;
  }
  if (model->getStmtClass() != copy->getStmtClass())
    return false;
  bool alike = isa<ArraySubscriptExpr, CastExpr, CallExpr, ConditionalOperator, IfStmt,
                   CompoundStmt, ExprWithCleanups, MaterializeTemporaryExpr>(model);
  if (const auto *binary = dyn_cast<BinaryOperator>(model))
    alike = binary->getOpcode() == cast<BinaryOperator>(copy)->getOpcode();
  else if (const auto *unary = dyn_cast<UnaryOperator>(model))
    alike = unary->getOpcode() == cast<UnaryOperator>(copy)->getOpcode();
  else if (const auto *member = dyn_cast<MemberExpr>(model))
    alike = member->getMemberDecl() == cast<MemberExpr>(copy)->getMemberDecl();
  return alike && std::ranges::equal(
                      llvm::to_vector(model->children()), llvm::to_vector(copy->children()),
                      [&](const Stmt *a, const Stmt *b) { return repeats(a, b, shift, site); });
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  const std::int64_t stride = loop.stride;
  if (stride < 2 || loop.steps.size() % stride != 0 || !site.isPlainLoop() || !site.ownsCounter())
    return;
  const size_t period = loop.steps.size() / stride;
  Writer &write = site.write;
  std::string body;
  for (size_t index = 0; index < loop.steps.size(); ++index) {
    if (!repeats(loop.steps[index % period], loop.steps[index], index / period, site))
      return;
    body += index < period ? write.step(loop, index) : write.comments(loop, index);
  }
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  const std::string end = write.fresh("end");
  const StringRef counter = loop.counter->getName();
  // The counter ended on this value.
  const Polynomial whole =
      range.first + (math.quotient(range.end - range.first - 1, stride) + 1) * stride;
  math.assumeFits(whole, loop.counter->getType());
  const std::string header =
      write.header(loop, {{loop.test, text("{0} < {1}", counter, end)},
                          {cast<ForStmt>(loop.loop)->getInc(), text("++{0}", counter)}});
  site.offer("write the body for one element, and leave unrolling to the compiler",
             write.guarded(loop, text("const {0} {1} = {2};\n", write.typeOf(loop.counter), end,
                                      write.formula(whole, loop.counter, math)) +
                                     write.block(header, body)));
}

const Registered<Rewrite> kRewrite({"reroll", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
