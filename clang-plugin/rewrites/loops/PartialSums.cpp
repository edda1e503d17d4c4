// Keeps a sum in one accumulator a lane, for GCC, which has no pragma to reorder one loop's sums.
#include "clang-plugin/rewrites/loops/Reductions.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Two vectors of AVX2, or four of SSE or NEON, hide the latency of an addition.
constexpr unsigned kBitsOfLanes = 512;

class PartialSums : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Copied; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
    const ASTContext &ast = site.nest.ast;
    if (!site.context.isGcc || site.finding.rule != "simd-reduction" || !loop.countsUp() ||
        !site.isPlainLoop() || !site.ownsCounter() || !keepsNames(site) || !onlyAccumulates(site) ||
        llvm::any_of(site.nest.accesses, [&](const Access &a) { return !a.isContiguousIn(loop); }))
      return;
    std::vector<const VarDecl *> sums;
    if (anyWithin(loop.body, [&](const Stmt &node) {
          const Expr *target =
              isa<BinaryOperator, UnaryOperator>(node) ? accumulatorOf(&node, site) : nullptr;
          const auto update = updateOf(&node, ast);
          if (target && !llvm::is_contained(sums, variableOf(target)))
            sums.push_back(variableOf(target));
          return target &&
                 (!update || update->operation == BO_Mul ||
                  !site.variables.isScalar(variableOf(target)) ||
                  !site.variables
                       .usesIn(variableOf(target), update->amount ? update->amount : target)
                       .empty());
        }))
      return;

    Writer &write = site.write;
    const unsigned lanes = kBitsOfLanes / ast.getTypeSize(sums.front()->getType());
    const std::string done = write.fresh("done");
    const std::string lane = write.fresh("lane");
    const std::string eachLane = text("for (int {0} = 0; {0} < {1}; ++{0})", lane, lanes);
    Changes changes =
        write.substitute(loop.counter, loop.body, Formula::term(done) + Formula::term(lane));
    std::string code;
    std::string total;
    for (const VarDecl *sum : sums) {
      const std::string name = write.fresh(sum->getName(), "lanes");
      const std::string element = text("{0}[{1}]", name, lane);
      code += text("{0} {1}[{2}] = ", write.typeOf(sum), name, lanes) + "{0};\n";
      total += text("{0} += {1};\n", sum->getName(), element);
      for (const Expr *use : site.variables.usesIn(sum, loop.body))
        changes.emplace_back(use, element);
    }
    const Formula end = write.endOf(loop);
    code += text("{0} {1} = {2};\n", write.typeOf(loop.counter), done, write.spell(loop.start)) +
            write.block(text("for (; {0} < {1} && {2} >= {3}; {0} += {3})", done, end.str(),
                             (end - Formula::term(done)).str(), lanes),
                        write.block(eachLane, write.body(loop, changes))) +
            write.block(write.header(loop, {{loop.start, done}}), write.body(loop)) +
            write.block(eachLane, total);
    site.offer(text("keep {0} partial sums, which changes rounding", lanes), code, Safety::Unsafe);
  }
};

const Rewrites::Add<PartialSums> kRegistration("partial-sums", "");

} // namespace
} // namespace lanelint::loops
