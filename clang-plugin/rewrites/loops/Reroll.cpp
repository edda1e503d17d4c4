// Rolls up a loop that was unrolled by hand.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether `copy` does what `model` does `shift` iterations later.
bool repeats(const Stmt *model, const Stmt *copy, std::int64_t shift, const Site &site) {
  if (!model || !copy)
    return model == copy;
  const ASTContext &ast = site.nest.ast;
  const Symbol counter = site.loop.symbol;
  if (isa<Expr>(model) && isa<Expr>(copy)) {
    const Expr *a = cast<Expr>(model)->IgnoreParens();
    const Expr *b = cast<Expr>(copy)->IgnoreParens();
    if (!ASTContext::hasSameType(a->getType(), b->getType()))
      return false;
    if (site.variables.usesIn(site.loop.counter, a).empty())
      return isSame(*a, *b, ast);
    const auto here = site.nest.valueOf(a);
    const auto there = site.nest.valueOf(b);
    if (here && there)
      return *there == here->substituted([&](Symbol symbol) {
        return Affine::of(symbol) + (symbol == counter ? shift : 0);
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

class Reroll : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return InPlace; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
    const std::int64_t stride = loop.stride;
    if (stride < 2 || loop.steps.size() % stride != 0 || !site.isPlainLoop() ||
        !site.ownsCounter() ||
        (!loop.counter->getType()->isSignedIntegerType() && !loop.first->isConstant()))
      return;
    const size_t period = loop.steps.size() / stride;
    Writer &write = site.write;
    std::string body;
    for (size_t index = 0; index < loop.steps.size(); ++index) {
      if (!repeats(loop.steps[index % period], loop.steps[index], index / period, site))
        return;
      body += index < period ? write.step(loop, index) : write.comments(loop, index);
    }
    const Formula start = write.formula(loop.start);
    const std::string end = write.fresh("end");
    const StringRef counter = loop.counter->getName();
    const Formula whole = (write.endOf(loop) - start - 1) / stride * stride + stride + start;
    const std::string header =
        write.header(loop, {{loop.test, text("{0} < {1}", counter, end)},
                            {cast<ForStmt>(loop.loop)->getInc(), text("++{0}", counter)}});
    site.offer("write the body for one element, and leave unrolling to the compiler",
               write.guarded(loop, text("const {0} {1} = {2};\n", write.typeOf(loop.counter), end,
                                        whole.str()) +
                                       write.block(header, body)));
  }
};

const Rewrites::Add<Reroll> kRegistration("reroll", "");

} // namespace
} // namespace lanelint::loops
