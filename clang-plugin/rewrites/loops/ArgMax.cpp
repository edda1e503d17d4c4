// Finds an extreme value in one pass, and the place where it first occurs in another.
#include "clang-plugin/rewrites/loops/Extremum.h"
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

class ArgMax : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Copied; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
    const Nest &nest = site.nest;
    const std::optional<Extremum> found = extremumOf(loop.steps.back(), nest);
    if (!found || found->others.empty() || !found->keepsFirst || !loop.counter ||
        !site.isPlainLoop() || !site.ownsCounter())
      return;
    // Only the last winner leaves a trace, if winners set scalars that no iteration reads.
    const VarDecl *scalar = variableOf(found->target);
    const auto isLocal = [&](const VarDecl *v) {
      return site.variables.isDeclaredIn(v, loop.body);
    };
    for (const Access &access : nest.accesses) {
      const bool inLast = site.variables.isWithin(access.expression, loop.steps.back());
      if (access.writes && (!access.scalar || isLocal(access.scalar) == inLast))
        return;
      if (!access.writes && access.scalar && !isLocal(access.scalar) &&
          site.variables.isWrittenIn(access.scalar, loop.body) &&
          (access.scalar != scalar || access.conditional))
        return;
    }
    if (!llvm::all_of(found->others, assignmentOf) ||
        llvm::any_of(found->others, [&](const Stmt *other) {
          return !site.variables.usesIn(scalar, other).empty();
        }))
      return;

    Writer &write = site.write;
    const QualType type = scalar->getType();
    const std::string best = write.fresh(found->largest ? "largest" : "smallest");
    const char *beats = found->largest ? ">" : "<";
    const std::string spelled = write.spell(found->value);
    const std::string value =
        isa<BinaryOperator, ConditionalOperator>(found->value) ? "(" + spelled + ")" : spelled;
    std::string better =
        site.context.isGcc ? "" : write.extreme(found->largest, type, best, spelled);
    if (type->isIntegerType())
      better = text("{0} {1} {2} ? {0} : {2}", value, beats, best);
    if (better.empty())
      return;
    std::string lead;
    for (size_t index = 0; index + 1 < loop.steps.size(); ++index)
      lead += write.step(loop, index);
    const auto *branch = cast<IfStmt>(loop.steps.back());
    const Level action{
        .loop = branch, .body = branch->getThen(), .steps = statementsOf(branch->getThen())};
    const std::string remarks = write.comments(loop, loop.steps.size() - 1);
    const std::string matches = value + " == " + best;
    const auto offer = [&](const std::string &search) {
      site.offer(text("find the {0} value first, then where it occurs",
                      found->largest ? "largest" : "smallest"),
                 write.declare(type, best, scalar->getName().str(), /*isConst=*/false) +
                     write.block(write.header(loop), lead + text("{0} = {1};\n", best, better)) +
                     remarks +
                     write.block(text("if ({0} {1} {2})", best, beats, scalar->getName()), search));
    };
    if (!loop.countsUp() || !keepsNames(site)) {
      offer(write.block(write.header(loop), lead + write.block("if (" + matches + ")",
                                                               write.body(action) + "break;\n")));
      return;
    }
    // The least matching index is a minimum, which vectorizes where a search would not.
    const std::string first = write.fresh("first");
    const std::string match = write.fresh("match");
    const std::string index = write.typeOf(loop.counter);
    const std::string end = write.endOf(loop).str();
    const Changes atFirst = write.substitute(loop.counter, loop.body, Formula::term(first));
    std::string search =
        text("{0} {1} = {2};\n", index, first, end) +
        write.block(write.header(loop), lead +
                                            text("const {0} {1} = {2} ? {3} : {4};\n", index, match,
                                                 matches, loop.counter->getName(), end) +
                                            text("{0} = {1} < {0} ? {1} : {0};\n", first, match));
    for (size_t step = 0; step + 1 < loop.steps.size(); ++step)
      search += write.step(loop, step, atFirst);
    offer(search + write.body(action, atFirst));
  }
};

const Rewrites::Add<ArgMax> kRegistration("arg-max", "");

} // namespace
} // namespace lanelint::loops
