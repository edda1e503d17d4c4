// Peels the first iterations off a loop whose indices trail its counter.
#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr std::int64_t kDeepest = 4;

/// A scalar that holds `counter + offset` at the top of each iteration but the first `depth`.
struct Trailer {
  size_t step = 0;
  std::int64_t offset = 0;
  std::int64_t depth = 0;
};

std::map<const VarDecl *, Trailer> findTrailers(Site &site, Arithmetic math,
                                                const Polynomial &counter) {
  const LoopLevel &loop = site.loop;
  std::map<const VarDecl *, Trailer> found;
  for (const size_t index : llvm::reverse(llvm::seq(loop.steps.size()))) {
    const BinaryOperator *assignment = assignmentOf(loop.steps[index]);
    const VarDecl *scalar = assignment ? variableOf(assignment->getLHS()) : nullptr;
    if (!site.variables.isScalar(scalar) || isConfigurable(*scalar, site.variables) ||
        !ASTContext::hasSameUnqualifiedType(scalar->getType(), loop.counter->getType()))
      continue;
    const auto uses = llvm::make_filter_range(
        site.nest.accesses, [&](const Access &access) { return access.scalar == scalar; });
    if (llvm::count_if(uses, [](const Access &use) { return use.writes; }) != 1 ||
        llvm::any_of(uses, [&](const Access &use) { return std::cmp_greater(use.step, index); }))
      continue;
    if (const auto value = site.nest.valueOf(assignment->getRHS());
        value && (*value - Polynomial::of(loop.symbol)).isConstant()) {
      if (const Polynomial offset = math.valueOf(assignment->getRHS()) - counter;
          offset.isConstant())
        found[scalar] = {index, offset.constant() - loop.stride, 1};
    } else if (const auto other = found.find(variableOf(assignment->getRHS()));
               other != found.end()) {
      found[scalar] = {index, other->second.offset - loop.stride, other->second.depth + 1};
    }
  }
  return found;
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  Writer &write = site.write;
  if (!loop.countsUp() || !site.isPlainLoop() || !site.ownsCounter())
    return;
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  const auto trailers = findTrailers(site, math, range.counter);
  const StringRef counter = loop.counter->getName();
  std::int64_t depth = 0;
  bool forget = true;
  Changes changes;
  for (const auto &[scalar, trailer] : trailers) {
    depth = std::max(depth, trailer.depth);
    forget &= site.canForget(scalar);
    // After the peeled iterations, the scalar had this value.
    Arithmetic later = math;
    later.assumeFits(range.counter + trailer.offset, scalar->getType());
    const std::string value = write.formula(range.counter + trailer.offset, scalar, later);
    for (auto &change : write.substitute(scalar, loop.body, value))
      if (!site.variables.isWrite(cast<Expr>(change.first)))
        changes.push_back(std::move(change));
  }
  if (depth == 0 || depth > kDeepest || (depth > 1 && !loop.first->isConstant()))
    return;
  std::string rest;
  std::string once;
  for (size_t index = 0; index < loop.steps.size(); ++index)
    if (!forget || llvm::none_of(llvm::make_second_range(trailers),
                                 [&](const Trailer &t) { return t.step == index; })) {
      rest += write.step(loop, index, changes);
      once += write.step(loop, index);
    }
  const std::string resume = write.formula(range.first + depth, loop.counter, math);
  const std::string early = text("{0} < {1}", counter, resume);
  // The formula for `resume` may rest on the loop's running at all.
  const bool isGuarded = !range.first.isConstant() || !loop.first->isConstant();
  const bool reaches = loop.trips().value_or(0) >= depth || (isGuarded && depth == 1);
  const std::string code =
      write.block(write.header(loop, {{loop.test,
                                       reaches ? early : early + " && " + write.spell(loop.test)}}),
                  depth == 1 ? once : write.body(loop)) +
      Writer::bulk(write.block(write.header(loop, {{loop.start, resume}}), rest));
  site.offer(text("peel off {0}, after which the index follows from {1}",
                  depth == 1 ? "the first iteration" : text("the first {0} iterations", depth),
                  quote(counter)),
             isGuarded ? write.guarded(loop, code) : code);
}

const Registered<Rewrite> kRewrite({"peel", forLoops(plan), Copied});

} // namespace
} // namespace lanelint::loops
