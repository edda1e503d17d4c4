// Tests for a new minimum and a new maximum apart. From equal starts, no value can be both.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether `copy` starts from the value of `other`, or both from one element or number.
bool startsFrom(const VarDecl *copy, const VarDecl *other, const Site &site) {
  const Variables &scope = site.variables;
  const Expr *own = scope.valueBefore(copy, site.loop.loop);
  const Expr *model = scope.valueBefore(other, site.loop.loop);
  if (!own || !model ||
      !scope.ast.getSourceManager().isBeforeInTranslationUnit(model->getBeginLoc(),
                                                              own->getBeginLoc()))
    return false;
  // Nothing can change the element between two declarators of one statement, or two neighbours.
  const std::vector<const Stmt *> block = statementsOf(scope.parentOf(site.loop.loop));
  const auto positionOf = [&](const Expr *value) {
    return llvm::find_if(block, [&](const Stmt *s) { return scope.isWithin(value, s); });
  };
  const auto hasNoOtherEffect = [&](const Stmt *statement) {
    return llvm::all_of(statement->children(), [&](const Stmt *part) {
      return isRepeatable(dyn_cast<Expr>(part), scope);
    });
  };
  return variableOf(unconverted(own, scope.ast)) == other ||
         (isSame(*own, *model, scope) && !mentions(own, other) && !mentions(own, copy) &&
          positionOf(own) - positionOf(model) <= 1 && hasNoOtherEffect(*positionOf(own)) &&
          hasNoOtherEffect(*positionOf(model)));
}

void plan(Site &site) {
  for (const Stmt *step : site.loop.steps) {
    const auto *branch = dyn_cast<IfStmt>(step);
    const auto *second = branch ? dyn_cast_or_null<IfStmt>(branch->getElse()) : nullptr;
    const auto a = second ? extremumBeforeElse(*branch, site.nest) : std::nullopt;
    const auto b = a ? extremumOf(second, site.nest) : std::nullopt;
    const auto isStrict = [](const Extremum &e) {
      return e.others.empty() && (e.wins == BO_LT || e.wins == BO_GT);
    };
    if (!b || a->largest == b->largest || !isStrict(*a) || !isStrict(*b) ||
        !isSame(*a->value, *b->value, site.variables) ||
        mentions(b->value, variableOf(a->target)) ||
        (!startsFrom(variableOf(a->target), variableOf(b->target), site) &&
         !startsFrom(variableOf(b->target), variableOf(a->target), site)))
      continue;
    Writer &write = site.write;
    const auto whole = site.context.source.rangeOf(branch->getSourceRange());
    if (!whole || write.hasComment(step))
      continue;
    const std::string both = write.spell(step);
    const StringRef first = StringRef(both).take_front(StringRef(both).rfind("else")).rtrim();
    if (StringRef(both).count("else") == 1)
      site.offer(
          "test for the minimum and the maximum apart",
          write.block(write.header(site.loop),
                      write.body(site.loop, {{step, text("{0}\n{1}{2}", first,
                                                         site.context.source.indentOf(*whole),
                                                         write.spell(second))}})));
  }
}

const Registered<Rewrite> kRewrite({"drop-else", forLoops(plan), InPlace});

} // namespace
} // namespace lanelint::loops
