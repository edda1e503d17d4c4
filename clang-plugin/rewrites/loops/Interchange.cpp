// Swaps a loop with the one around it, after giving the outer loop's other statements their own.
#include "clang-plugin/rewrites/loops/OuterScalars.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// An inner loop of fewer iterations would not fill a vector.
constexpr std::int64_t kFewestTrips = 8;

/// Statements of the outer loop that stay together.
struct Group {
  std::vector<size_t> steps;
  /// The loop that moves outward, and the `if` that it stands under.
  const Level *inner = nullptr;
  const IfStmt *guard = nullptr;
};

Group loopAt(size_t index, const Site &site) {
  const Stmt *step = site.loop.steps[index];
  const auto *guard = dyn_cast<IfStmt>(step);
  if (guard && !guard->getElse() && statementsOf(guard->getThen()).size() == 1)
    step = statementsOf(guard->getThen()).front();
  for (const Level &level : site.nest.levels)
    if (level.loop == step && level.counter && !level.steps.empty() &&
        llvm::none_of(site.nest.levels, [&](const Level &other) { return other.outer == &level; }))
      return {{index}, &level, guard};
  return {{index}};
}

/// Each access that jumps takes a cache line an element, and a store takes it twice.
bool pays(const Level &inner, const Site &site) {
  unsigned before = 0;
  unsigned after = 0;
  for (const Access *access : site.nest.accessesIn(inner.body)) {
    const bool indexed = llvm::is_contained(access->place.subscripts, std::nullopt);
    before += access->isContiguousIn(inner) || indexed ? 0 : 1;
    after += access->isContiguousIn(site.loop) ? 0 : 1;
    if (access->writes && !access->isContiguousIn(site.loop))
      return false;
  }
  return before > 2 * after;
}

bool canSwap(const Group &group, const OuterScalars &scalars, Site &site) {
  const Level &inner = *group.inner;
  if (!site.variables.isDeadAfter(inner.counter, inner.loop) ||
      inner.counter->getName() == site.loop.counter->getName())
    return false;
  if (group.guard)
    for (const Access *read : site.nest.accessesIn(group.guard->getCond()))
      if (read->writes || site.dependences.isOverwritten(*read))
        return false;
  const std::vector<const Access *> accesses = site.nest.accessesIn(inner.body);
  return llvm::none_of(accesses, [&](const Access *source) {
    if (source->scalar)
      return source->writes && !scalars.isGone(*source) &&
             !(site.nest.isPrivate(source->scalar, inner) &&
               site.variables.isDeadAfter(source->scalar, inner.loop));
    return llvm::any_of(accesses, [&](const Access *sink) {
      return site.dependences.exists(*source, *sink, {Direction::Later, Direction::Earlier});
    });
  });
}

bool canDistribute(ArrayRef<Group> groups, const OuterScalars &scalars, Site &site) {
  const auto groupOf = [&](const Access &access) {
    return llvm::find_if(groups, [&](const Group &group) {
      return llvm::is_contained(group.steps, static_cast<size_t>(access.step));
    });
  };
  for (const Access &source : site.nest.accesses)
    for (const Access &sink : site.nest.accesses)
      if (groupOf(source) != groups.end() && groupOf(source) > groupOf(sink) &&
          !scalars.isGone(source) && site.dependences.exists(source, sink, Direction::Later))
        return false;
  return true;
}

/// The new outer and inner headers. A triangle's slanted edge passes to the other counter.
std::optional<std::pair<std::string, std::string>> headersOf(const Level &inner, Site &site) {
  const Level &outer = site.loop;
  Writer &write = site.write;
  const bool slantedStart = !site.variables.usesIn(outer.counter, inner.start).empty();
  const bool slantedEnd = !site.variables.usesIn(outer.counter, inner.test).empty();
  if (!slantedStart && !slantedEnd)
    return std::pair(write.header(inner), write.header(outer));
  if ((slantedStart && slantedEnd) || !outer.countsUp() || !inner.countsUp() ||
      !ASTContext::hasSameType(outer.counter->getType(), inner.counter->getType()))
    return std::nullopt;
  const Formula row = Formula::term(outer.counter->getName().str());
  const Formula column = Formula::term(inner.counter->getName().str());
  const Formula shift = (slantedStart ? write.formula(inner.start) : write.endOf(inner)) - row;
  const Affine offset = (slantedStart ? *inner.first : *inner.last + 1) - Affine::of(outer.symbol);
  const Constraints &known = site.nest.facts();
  if (!shift.isNumber() || !offset.isConstant() ||
      (!inner.test->getLHS()->getType()->isSignedIntegerType() &&
       (offset.constant() < 0 || offset.constant() > 1 || !known.provesAtMost(0, *outer.first))))
    return std::nullopt;
  if (slantedStart) {
    std::string test = text("{0} <= {1}", row.str(), (column - shift).str());
    if (!known.provesAtMost(*inner.last - offset, *outer.last))
      test += " && " + write.spell(outer.test);
    return std::pair(
        write.header(inner, {{inner.start, (write.formula(outer.start) + shift).str()}}),
        write.header(outer, {{outer.test, test}}));
  }
  if (!inner.test->getLHS()->getType()->isSignedIntegerType() &&
      !known.provesAtMost(0, *inner.first))
    return std::nullopt;
  std::string start = (column - shift + 1).str();
  if (!known.provesAtMost(*outer.first, *inner.first - offset + 1))
    start = text("{0} > {1} ? {0} : {1}", start, write.formula(outer.start).str());
  return std::pair(
      write.header(inner, {{inner.test, text("{0} < {1}", column.str(),
                                             (write.endOf(outer) + shift - 1).str())}}),
      write.header(outer, {{outer.start, start}}));
}

/// Whether the header could fault or wrap around where the outer loop does not run.
bool needsOuterLoop(const Level &inner, const Site &site) {
  const auto isRisky = [&](const Stmt &node) {
    const auto *binary = dyn_cast<BinaryOperator>(&node);
    const auto *member = dyn_cast<MemberExpr>(&node);
    if (binary)
      return !binary->isEvaluatable(site.nest.ast) &&
             (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_Rem ||
              (binary->getOpcode() == BO_Sub && binary->getType()->isUnsignedIntegerType()));
    return isa<ArraySubscriptExpr, CXXOperatorCallExpr, UnaryOperator>(node) ||
           (member && member->isArrow() && !isa<CXXThisExpr>(member->getBase()));
  };
  return anyWithin(inner.start, isRisky) || anyWithin(inner.test, isRisky) ||
         inner.test->getOpcode() == BO_NE ||
         (!site.variables.usesIn(site.loop.counter, inner.test).empty() &&
          !inner.test->getLHS()->getType()->isSignedIntegerType());
}

std::optional<std::string> codeOf(const Group &group, const OuterScalars &scalars, Site &site) {
  const Level &outer = site.loop;
  Writer &write = site.write;
  const Level &source = group.inner ? *group.inner : outer;
  std::vector<const Stmt *> steps;
  std::string body;
  for (const auto &[index, step] : llvm::enumerate(source.steps))
    if (group.inner || llvm::is_contained(group.steps, index)) {
      const bool dropped = scalars.dropped.contains(step);
      if (!dropped)
        steps.push_back(step);
      if (!scalars.isRepeated(step))
        body +=
            dropped ? write.comments(source, index) : write.step(source, index, scalars.changes);
    }
  if (!group.inner)
    return steps.empty() ? body
                         : write.block(write.header(outer), scalars.declarationsFor(steps) + body);
  const auto headers = headersOf(source, site);
  const bool risky = needsOuterLoop(source, site);
  if (!headers || (risky && group.guard))
    return std::nullopt;
  std::string remarks = write.commentsAround(outer, group.steps.front());
  if (group.guard) {
    remarks += write.commentsAround(
        {.loop = group.guard, .body = group.guard->getThen(), .steps = {source.loop}}, 0);
    body = write.block("if (" + write.spell(group.guard->getCond()) + ")", body);
  }
  const std::string code =
      write.block(headers->first,
                  remarks + write.block(headers->second, scalars.declarationsFor(steps) + body));
  return risky ? write.guarded(outer, code) : code;
}

class Interchange : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Interchanged; }

protected:
  [[nodiscard]] const Stmt *nestAround(const Placed &loop) const override {
    const auto outer =
        llvm::find_if(loop.parents, [](const Stmt *s) { return !isa<CompoundStmt, IfStmt>(s); });
    return outer != loop.parents.end() && isa<ForStmt>(*outer) ? *outer : nullptr;
  }

  void plan(Site &site) const override {
    const Level &outer = site.loop;
    if (!outer.counter || !site.nest.unknown.empty() || !site.dependences.isModelled() ||
        !site.ownsCounter() || !keepsNames(site) ||
        outer.trips().value_or(kFewestTrips) < kFewestTrips)
      return;
    const OuterScalars scalars(site);
    std::vector<Group> groups;
    std::vector<std::string> swapped;
    bool atFinding = false;
    for (size_t index = 0; index < outer.steps.size(); ++index) {
      const Group next = loopAt(index, site);
      if (next.inner && pays(*next.inner, site) && canSwap(next, scalars, site)) {
        groups.push_back(next);
        atFinding |= site.context.source.spanOf(next.inner->loop->getSourceRange())
                         .contains(site.finding.where);
        if (!llvm::is_contained(swapped, quote(next.inner->counter->getName())))
          swapped.push_back(quote(next.inner->counter->getName()));
        continue;
      }
      if (groups.empty() || groups.back().inner)
        groups.emplace_back();
      groups.back().steps.push_back(index);
    }
    if (!atFinding || !canDistribute(groups, scalars, site))
      return;
    std::string code;
    for (const Group &group : groups) {
      const std::optional<std::string> part = codeOf(group, scalars, site);
      if (!part)
        return;
      code += *part;
    }
    Candidate *added =
        site.offer(text("swap the loops over {0} and {1}{2}", quote(outer.counter->getName()),
                        listed(swapped), scalars.rounds ? ", which changes rounding" : ""),
                   code + scalars.epilogue, scalars.rounds ? Safety::Unsafe : Safety::Safe);
    if (!added || site.finding.rule != "simd-strided-access")
      return;
    // The old loop may have counted as vectorized, and the new one may have become a memset.
    added->confirm = [](const FixTrial &trial) -> std::optional<std::string> {
      unsigned width = 0;
      for (const LoopRecord &loop : trial.after.loops)
        if (trial.region.contains(loop.where))
          width = std::max(width, loop.width);
      if (llvm::any_of(trial.after.findings, [&](const Finding &finding) {
            return width == 0 && finding.rule != "simd-strided-access" &&
                   trial.region.contains(finding.where);
          }))
        return std::nullopt;
      return width > 0 ? text("walks along rows, and vectorizes {0} wide", width)
                       : "walks along rows";
    };
  }
};

const Rewrites::Add<Interchange> kRegistration("interchange", "");

} // namespace
} // namespace lanelint::loops
