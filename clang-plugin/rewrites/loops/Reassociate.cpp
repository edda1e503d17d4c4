// Lets the compiler reorder the floating-point sums and products of one loop.
#include "clang-plugin/ast/Matchers.h"
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// `if (c) s += x;` as `s += c ? x : 0;`, or empty.
std::string asSelect(const Stmt *step, Site &site) {
  using namespace shapes;
  static const StatementMatcher kGuardedStatement =
      ifStmt(plainIf(), unless(hasElse(anything())), hasThen(soleStatement(someExpr("inner"))),
             hasCondition(expr(unless(ignoringImplicit(anyOf(
                                   conditionalOperator(), binaryOperator(isAssignmentOperator()),
                                   binaryOperator(hasOperatorName(","))))))
                              .bind("test")));
  const Match found(kGuardedStatement, step, site.nest.ast);
  const auto update = updateOf(found.get("inner"), site.variables);
  Writer &write = site.write;
  if (!update || !update->amount || !variableOf(accumulatorOf(found.get("inner"), site)) ||
      write.hasComment(step))
    return "";
  const std::string old = write.spell(step);
  const Expr *test = found.get("test");
  return text("{0} {1}= {2} ? {3} : {4}{5}", write.spell(update->target),
              BinaryOperator::getOpcodeStr(update->operation), write.spell(test),
              write.spell(update->amount), update->operation == BO_Mul ? 1 : 0,
              old.ends_with('}') ? ";" : "");
}

void plan(Site &site) {
  if (site.context.isGcc || site.finding.rule == kSimdStridedAccess || !onlyAccumulates(site))
    return;
  Writer &write = site.write;
  const std::string pragma = "#ifdef __clang__\n#pragma clang fp reassociate(on)\n#endif\n";
  const std::string plain = write.body(site.loop);
  std::string selected;
  for (const auto &[index, step] : llvm::enumerate(site.loop.steps)) {
    const std::string select = asSelect(step, site);
    selected += write.step(site.loop, index, select.empty() ? Changes() : Changes{{step, select}});
  }
  if (selected != plain)
    site.offer("add a zero where the test fails, and let the sum be reordered",
               write.block(write.header(site.loop), pragma + selected), kChangesRounding);
  site.offer("let this loop's arithmetic be reordered",
             write.block(write.header(site.loop), pragma + plain), kChangesRounding);
}

const Registered<Rewrite> kRewrite({"reassociate", forLoops(plan), Reordered});

} // namespace
} // namespace lanelint::loops
