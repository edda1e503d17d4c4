// Swaps a loop with the one around it, after giving the outer loop's other statements their own.
#include "clang-plugin/ast/Effects.h"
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
  const LoopLevel *inner = nullptr;
  const IfStmt *guard = nullptr;
};

Group loopAt(size_t index, const Site &site) {
  const Stmt *step = site.loop.steps[index];
  const auto *guard = dyn_cast<IfStmt>(step);
  if (guard && !guard->getElse() && statementsOf(guard->getThen()).size() == 1)
    step = statementsOf(guard->getThen()).front();
  for (const LoopLevel &level : site.nest.levels)
    if (level.loop == step && level.counter && !level.steps.empty() &&
        llvm::none_of(site.nest.levels,
                      [&](const LoopLevel &other) { return other.outer == &level; }))
      return {{index}, &level, guard};
  return {{index}};
}

/// Each access that jumps takes a cache line an element, and a store takes it twice.
bool pays(const LoopLevel &inner, const Site &site) {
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
  const LoopLevel &inner = *group.inner;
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

struct Headers {
  std::string outer;
  std::string inner;
  /// The new outer one has a formula that is right only if the old outer loop runs.
  bool needsRow = false;
};

/// `j = i + shift` becomes `i <= j - shift`.
std::optional<Headers> withSlantedStart(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  Writer &write = site.write;
  Arithmetic math(site.variables);
  const Arithmetic::Range rows = math.enter(outer);
  const Polynomial shift = math.valueOf(inner.start) - rows.counter;
  if (!shift.isConstant())
    return std::nullopt;
  // The first row started there.
  math.assumeFits(rows.first + shift, inner.counter->getType());
  const std::string start = write.formula(rows.first + shift, inner.counter, math);
  const Polynomial lastRow = math.enter(inner).counter - shift;
  std::string test =
      text("{0} <= {1}", outer.counter->getName(), write.formula(lastRow, outer.counter, math));
  if (!math.proves(lastRow + 1, rows.end))
    test += " && " + write.spell(outer.test);
  return Headers{write.header(inner, {{inner.start, start}}),
                 write.header(outer, {{outer.test, test}}), !rows.first.isConstant()};
}

/// `j < i + shift` becomes `i = j - shift + 1`.
std::optional<Headers> withSlantedEnd(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  Writer &write = site.write;
  Arithmetic math(site.variables);
  const Arithmetic::Range rows = math.enter(outer);
  Arithmetic inRow = math;
  const Arithmetic::Range columns = inRow.enter(inner);
  const Polynomial shift = columns.end - rows.counter;
  if (!shift.isConstant() || !ASTContext::hasSameUnqualifiedType(inner.test->getLHS()->getType(),
                                                                 inner.counter->getType()))
    return std::nullopt;
  // The last row ended there.
  const Polynomial end = rows.end - 1 + shift;
  math.assumeFits(end, inner.counter->getType());
  const std::string test =
      text("{0} < {1}", inner.counter->getName(), write.formula(end, inner.counter, math));
  const Polynomial firstRow = columns.counter - shift + 1;
  const std::string isLater = write.atMost(rows.first, firstRow, inRow);
  const std::string otherwise =
      isLater.empty() ? "" : write.formula(rows.first, outer.counter, inRow);
  inRow.assume(rows.first, firstRow);
  std::string start = write.formula(firstRow, outer.counter, inRow);
  if (!isLater.empty())
    start = text("{0} ? {1} : {2}", isLater, start, otherwise);
  return Headers{write.header(inner, {{inner.test, test}}),
                 write.header(outer, {{outer.start, start}}), /*needsRow=*/true};
}

/// A triangle's slanted edge passes to the other counter.
std::optional<Headers> headersOf(const LoopLevel &inner, Site &site) {
  const LoopLevel &outer = site.loop;
  const bool slantedStart = mentions(inner.start, outer.counter);
  const bool slantedEnd = mentions(inner.test, outer.counter);
  if (!slantedStart && !slantedEnd)
    return Headers{site.write.header(inner), site.write.header(outer)};
  if ((slantedStart && slantedEnd) || !outer.countsUp() || !inner.countsUp() ||
      !ASTContext::hasSameType(outer.counter->getType(), inner.counter->getType()))
    return std::nullopt;
  return slantedStart ? withSlantedStart(inner, site) : withSlantedEnd(inner, site);
}

/// Whether the loop may be run with an empty body where it used not to be reached: its header
/// cannot fail, and it ends soon enough whatever its bound holds.
bool canRunIdle(const LoopLevel &inner, const Site &site) {
  const QualType compared = inner.test->getLHS()->getType();
  const bool isShort =
      inner.trips() ||
      (inner.countsUp() && inner.test->getOpcode() == BO_LT &&
       ((compared->isSignedIntegerType() && site.nest.ast.getIntWidth(compared) <= 32) ||
        (site.loop.countsUp() &&
         ASTContext::hasSameType(inner.counter->getType(), site.loop.counter->getType()) &&
         isSame(*inner.test->getRHS(), *site.loop.test->getRHS(), site.variables))));
  return isShort && canSpeculate(inner.start, site.variables) &&
         canSpeculate(inner.test, site.variables);
}

/// Whether an `if` may be there to keep the loop under it from a bound that means nothing.
bool protectsBound(const IfStmt &guard, const LoopLevel &inner, const Site &site) {
  const auto isInHeader = [&](const DeclRefExpr *use) {
    return use->getDecl() != site.loop.counter &&
           (mentions(inner.start, use->getDecl()) || mentions(inner.test, use->getDecl()));
  };
  return !inner.trips() && (site.nest.isInvariant(guard.getCond()) ||
                            llvm::any_of(allOf<DeclRefExpr>(guard.getCond()), isInHeader));
}

std::optional<std::string> codeOf(const Group &group, const OuterScalars &scalars, Site &site) {
  const LoopLevel &outer = site.loop;
  Writer &write = site.write;
  const LoopLevel &source = group.inner ? *group.inner : outer;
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
  const bool runsIdle = canRunIdle(source, site);
  if (!headers || (group.guard && (!runsIdle || protectsBound(*group.guard, source, site))))
    return std::nullopt;
  std::string remarks = write.commentsAround(outer, group.steps.front());
  if (group.guard) {
    steps.push_back(group.guard->getCond());
    remarks += write.commentsAround(
        {.loop = group.guard, .body = group.guard->getThen(), .steps = {source.loop}}, 0);
    body = write.block("if (" + write.spell(group.guard->getCond(), scalars.changes) + ")", body);
  }
  const std::string code = write.block(
      headers->outer,
      remarks + Writer::bulk(write.block(headers->inner, scalars.declarationsFor(steps) + body)));
  return runsIdle && !headers->needsRow ? code : write.guarded(outer, code);
}

const Stmt *nestAround(const Placed &loop) {
  const auto outer =
      llvm::find_if(loop.parents, [](const Stmt *s) { return !isa<CompoundStmt, IfStmt>(s); });
  return outer != loop.parents.end() && isa<ForStmt>(*outer) ? *outer : nullptr;
}

void plan(Site &site) {
  const LoopLevel &outer = site.loop;
  if (!outer.counter || !site.nest.unknown.empty() || !site.dependences.isModelled() ||
      !site.ownsCounter() || outer.trips().value_or(kFewestTrips) < kFewestTrips)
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
  if (!added || site.finding.rule != kSimdStridedAccess)
    return;
  // The old loop may have counted as vectorized, and the new one may have become a memset.
  added->confirm = [](const FixTrial &trial) -> std::optional<std::string> {
    unsigned width = 0;
    for (const LoopRecord &loop : trial.after.loops)
      if (trial.region.contains(loop.where))
        width = std::max(width, loop.width);
    if (llvm::any_of(trial.after.findings, [&](const Finding &finding) {
          return width == 0 && finding.rule != kSimdStridedAccess &&
                 trial.region.contains(finding.where);
        }))
      return std::nullopt;
    return width > 0 ? text("walks along rows, and vectorizes {0} wide", width)
                     : "walks along rows";
  };
}

const Registered<Rewrite> kRewrite({"interchange", forLoops(plan, nestAround), Interchanged});

} // namespace
} // namespace lanelint::loops
