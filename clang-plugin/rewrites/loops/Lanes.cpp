// Keeps a sum or an extreme in one accumulator a lane, where neither a pragma nor fmax will do.
#include "clang-plugin/rewrites/loops/Reductions.h"

#include <clang/Basic/TargetInfo.h>

namespace lanelint::loops {

using namespace clang;

namespace {

/// Four vectors hide the latency of an addition.
constexpr unsigned kVectorsInFlight = 4;
/// GCC unrolls a shorter loop before its vectorizer sees it, and then often keeps the sums scalar.
constexpr unsigned kLanesForGcc = 32;
/// Elements that are picked by index are loaded one at a time, so more sums would gain nothing.
constexpr unsigned kLanesForGathers = 4;
constexpr double kLeastGatherGain = 1.3;
/// Adding up the lanes pays from this many iterations, or from two steps if that is more.
constexpr unsigned kFewestTrips = 32;

unsigned lanesFor(QualType type, const Site &site) {
  const unsigned bits = site.nest.ast.getTargetInfo().hasFeature("avx") ? 256 : 128;
  return site.context.isGcc ? kLanesForGcc
                            : kVectorsInFlight * bits / site.nest.ast.getTypeSize(type);
}

/// The scalars that the loop adds to; empty if it accumulates in some other way.
std::optional<std::vector<const VarDecl *>> sumsOf(const Site &site) {
  std::vector<const VarDecl *> sums;
  const bool others = anyWithin(site.loop.body, [&](const Stmt &node) {
    const Expr *target =
        isa<BinaryOperator, UnaryOperator>(node) ? accumulatorOf(&node, site) : nullptr;
    if (!target)
      return false;
    const auto update = updateOf(&node, site.variables);
    const VarDecl *sum = variableOf(target);
    if (!llvm::is_contained(sums, sum))
      sums.push_back(sum);
    return !update || !update->amount || update->operation == BO_Mul ||
           !site.variables.isScalar(sum) || !site.variables.usesIn(sum, update->amount).empty() ||
           isa<Expr>(site.variables.parentOf(&node));
  });
  return others || (!sums.empty() && !onlyAccumulates(site)) ? std::nullopt : std::optional(sums);
}

std::string keeping(bool largest, const std::string &best, const std::string &value) {
  return text("{0} = {1} {2} {0} ? {1} : {0}", best, value, largest ? ">" : "<");
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  const auto isIndexed = [](const Access &a) {
    return !a.writes && llvm::is_contained(a.place.subscripts, std::nullopt);
  };
  const bool gathers = llvm::any_of(site.nest.accesses, isIndexed);
  if (site.finding.rule != kSimdReduction || !loop.countsUp() || !site.isPlainLoop() ||
      !site.ownsCounter() || (gathers && site.finding.gain < kLeastGatherGain) ||
      llvm::any_of(site.nest.accesses,
                   [&](const Access &a) { return !a.isContiguousIn(loop) && !isIndexed(a); }))
    return;
  const auto sums = sumsOf(site);
  if (!sums)
    return;
  std::vector<std::pair<const Stmt *, Extremum>> extremes;
  for (const Stmt *step : loop.steps)
    if (const auto found = extremumOf(step, site.nest);
        found && found->others.empty() && !site.write.hasComment(step))
      extremes.emplace_back(step, *found);
  if (sums->empty() && extremes.empty())
    return;

  Writer &write = site.write;
  const QualType type =
      sums->empty() ? extremes.front().second.target->getType() : sums->front()->getType();
  const unsigned lanes = gathers ? kLanesForGathers : lanesFor(type, site);
  const unsigned fewest = std::max(2 * lanes, kFewestTrips);
  if (loop.trips().value_or(fewest) < fewest)
    return;
  const std::string done = write.fresh("done");
  const std::string lane = write.fresh("lane");
  const std::string eachLane =
      text("for ({0} {1} = 0; {1} < {2}; ++{1})", write.typeOf(loop.counter), lane, lanes);
  // A whole step is left, so this is less than the bound.
  const std::string position = text("{0} + {1}", done, lane);
  Changes changes;
  for (const Stmt *step : loop.steps)
    if (!llvm::is_contained(llvm::make_first_range(extremes), step))
      llvm::append_range(changes, write.substitute(loop.counter, step, position));
  std::string code;
  std::string fill;
  std::string total;
  const auto declare = [&](const VarDecl *scalar, StringRef initializer) {
    const std::string name = write.fresh(scalar->getName(), "lanes");
    code += text("{0} {1}[{2}]{3};\n", write.typeOf(scalar), name, lanes, initializer);
    return text("{0}[{1}]", name, lane);
  };
  for (const VarDecl *sum : *sums) {
    const std::string element = declare(sum, " = {0}");
    total += text("{0} += {1};\n", sum->getName(), element);
    for (const Expr *use : site.variables.usesIn(sum, loop.body))
      changes.emplace_back(use, element);
  }
  for (const auto &[step, found] : extremes) {
    const VarDecl *scalar = variableOf(found.target);
    const std::string element = declare(scalar, "");
    fill += text("{0} = {1};\n", element, scalar->getName());
    const std::string value =
        write.spell(found.value, write.substitute(loop.counter, found.value, position));
    total += keeping(found.largest, scalar->getName().str(), element) + ";\n";
    changes.emplace_back(
        step,
        keeping(found.largest, element,
                isa<BinaryOperator, ConditionalOperator>(found.value) ? "(" + value + ")" : value) +
            (write.spell(step).ends_with('}') ? ";" : ""));
  }
  Arithmetic ahead(site.variables);
  const Polynomial first = ahead.valueOf(loop.start);
  const std::string isLong = write.atMost(
      first + fewest,
      ahead.valueOf(loop.test->getRHS()) + (loop.test->getOpcode() == BO_LE ? 1 : 0), ahead);
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop, Arithmetic::Exit::AtBound, done);
  const std::string steps =
      write.block(text("for (; {0} >= {1}; {2} += {1})",
                       write.number(range.end - range.counter, math), lanes, done),
                  write.block(eachLane, write.body(loop, changes)));
  code += (fill.empty() ? "" : write.block(eachLane, fill)) +
          (gathers ? steps : Writer::bulk(steps)) + write.block(eachLane, total);
  Candidate *added = site.offer(
      text("keep {0} partial results", lanes),
      text("{0} {1} = {2};\n", write.typeOf(loop.counter), done, write.spell(loop.start)) +
          (isLong.empty() ? code : write.block("if (" + isLong + ")", code)) +
          write.block(write.header(loop, {{loop.start, done}}), write.body(loop)),
      sums->empty() ? "may treat NaN and the sign of zero differently" : kChangesRounding);
  if (added && gathers)
    added->confirm = [](const FixTrial &) { return "no addition waits for the one before"; };
}

const Registered<Rewrite> kRewrite({"lanes", forLoops(plan), Distributed});

} // namespace
} // namespace lanelint::loops
