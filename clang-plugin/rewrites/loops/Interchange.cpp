// Moves a loop inside the loops that it holds, after giving its other statements loops of their
// own.
#include "clang-plugin/rewrites/loops/OuterScalars.h"
#include "clang-plugin/rewrites/loops/SwappedHeaders.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// An inner loop of fewer iterations would not fill a vector.
constexpr std::int64_t kFewestTrips = 8;

/// Statements of the outer loop that stay together.
struct Group {
  std::vector<size_t> steps;
  /// The loops that move outward, each of which holds only the next, and the `if` around them.
  std::vector<const LoopLevel *> loops;
  const IfStmt *guard = nullptr;
  /// The steps after the loop finish an element that later iterations read, as in a triangular
  /// solve.
  bool finishes = false;

  [[nodiscard]] const LoopLevel &innermost() const { return *loops.back(); }
};

bool isSlanted(const LoopLevel &inner, const LoopLevel &outer) {
  return mentions(inner.start, outer.counter) || mentions(inner.test, outer.counter);
}

Group loopAt(size_t index, const Site &site) {
  const Stmt *step = site.loop.steps[index];
  Group group{.steps = {index}, .guard = dyn_cast<IfStmt>(step)};
  if (group.guard && !group.guard->getElse() && statementsOf(group.guard->getThen()).size() == 1)
    step = statementsOf(group.guard->getThen()).front();
  for (const LoopLevel &level : site.nest.levels)
    if (level.loop == step && level.counter && !level.steps.empty()) {
      group.loops.push_back(&level);
      step = level.steps.size() == 1 ? level.steps.front() : nullptr;
    }
  const auto slants = [&](const LoopLevel *level) { return isSlanted(*level, site.loop); };
  if (group.loops.empty() || anyWithin(group.innermost().body, isLoop) ||
      (group.loops.size() > 1 && (group.guard || llvm::any_of(group.loops, slants))))
    return {{index}};
  return group;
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

std::vector<const Access *> accessesOf(const Group &group, const OuterScalars &scalars) {
  std::vector<const Access *> found;
  for (const Access &access : scalars.accesses)
    if (llvm::is_contained(group.steps, static_cast<size_t>(access.step)))
      found.push_back(&access);
  return found;
}

bool canSwap(const Group &group, const OuterScalars &scalars, Site &site) {
  const LoopLevel &inner = group.innermost();
  if (group.guard)
    for (const Access *read : site.nest.accessesIn(group.guard->getCond()))
      if (read->writes || site.dependences.isOverwritten(*read))
        return false;
  std::vector<const Access *> accesses = accessesOf(group, scalars);
  llvm::erase_if(accesses, [&](const Access *access) {
    return !site.variables.isWithin(access->expression, inner.body);
  });
  return llvm::none_of(accesses, [&](const Access *source) {
    if (source->scalar)
      return source->writes && !(site.nest.isPrivate(source->scalar, inner) &&
                                 site.variables.isDeadAfter(source->scalar, inner.loop));
    return llvm::any_of(accesses, [&](const Access *sink) {
      SmallVector<Direction> directions{Direction::Later, Direction::Earlier};
      for (; directions.size() <= group.loops.size() + 1;
           directions.insert(directions.begin() + 1, Direction::Same))
        if (site.dependences.exists(*source, *sink, directions))
          return true;
      return false;
    });
  });
}

bool canDistribute(ArrayRef<Group> groups, const OuterScalars &scalars, Site &site) {
  for (const auto [position, later] : llvm::enumerate(groups))
    for (const Group &earlier : groups.take_front(position))
      for (const Access *source : accessesOf(later, scalars))
        for (const Access *sink : accessesOf(earlier, scalars))
          if (site.dependences.exists(*source, *sink, Direction::Later))
            return false;
  return true;
}

/// With `for (k = s; k < j; ++k)` in `for (j = s; j < n; ++j)`, the steps after the inner loop are
/// like one more iteration of it, with `k == j`. So they can come first in the new outer loop,
/// unless a later `j` needs them at a smaller `k`.
bool canFinishFirst(const Group &swapped, const Group &after, const OuterScalars &scalars,
                    Site &site) {
  const LoopLevel &outer = site.loop;
  const LoopLevel &inner = swapped.innermost();
  if (swapped.guard || swapped.loops.size() > 1 || !outer.countsUp() || !inner.countsUp() ||
      outer.test->getOpcode() != BO_LT || inner.test->getOpcode() != BO_LT ||
      variableOf(inner.test->getRHS()) != outer.counter ||
      !isSame(*inner.start, *outer.start, site.variables) ||
      !ASTContext::hasSameType(outer.counter->getType(), inner.counter->getType()) ||
      configurableTypeOf(*outer.counter, site.variables) !=
          configurableTypeOf(*inner.counter, site.variables) ||
      scalars.widens() || llvm::any_of(after.steps, [&](size_t index) {
        return anyWithin(outer.steps[index], isLoop) || isa<DeclStmt>(outer.steps[index]) ||
               !scalars.declarationsFor(outer.steps[index]).empty();
      }))
    return false;
  for (const Access *source : accessesOf(after, scalars)) {
    for (const Access *sink : accessesOf(swapped, scalars))
      if (site.dependences.existsWhere(*source, *sink, Direction::Later,
                                       Polynomial::of(inner.symbol) + 1,
                                       Polynomial::of(outer.symbol)))
        return false;
  }
  return true;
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

std::string bodyOf(const LoopLevel &loop, ArrayRef<size_t> indices, const OuterScalars &scalars,
                   const Changes &changes, Writer &write) {
  std::string body;
  for (const size_t index : indices)
    if (!scalars.isRepeated(loop.steps[index]))
      body += scalars.dropped.contains(loop.steps[index]) ? write.comments(loop, index)
                                                          : write.step(loop, index, changes);
  return body;
}

std::string plainCodeOf(const Group &group, const OuterScalars &scalars, Site &site) {
  std::vector<const Stmt *> steps;
  for (const size_t index : group.steps)
    if (!scalars.dropped.contains(site.loop.steps[index]))
      steps.push_back(site.loop.steps[index]);
  const std::string body = bodyOf(site.loop, group.steps, scalars, scalars.changes, site.write);
  return steps.empty() ? body
                       : site.write.block(scalars.header(), scalars.declarationsFor(steps) + body);
}

std::optional<std::string> swappedCodeOf(const Group &group, const OuterScalars &scalars,
                                         Site &site) {
  const LoopLevel &outer = site.loop;
  const LoopLevel &first = *group.loops.front();
  Writer &write = site.write;
  std::vector<const Stmt *> steps = group.innermost().steps;
  std::string body = bodyOf(group.innermost(), llvm::to_vector(llvm::seq(steps.size())), scalars,
                            scalars.changes, write);
  llvm::erase_if(steps, [&](const Stmt *step) { return scalars.dropped.contains(step); });
  std::string remarks = write.commentsAround(outer, group.steps.front());
  if (group.finishes) {
    const StringRef counter = first.counter->getName();
    const std::string test =
        write.spell(outer.test, write.substitute(outer.counter, outer.test, counter));
    return write.block(
        write.header(first, {{first.test, test}}),
        bodyOf(outer, ArrayRef(group.steps).drop_front(), scalars,
               scalars.changesWithCounter(counter), write) +
            remarks +
            Writer::bulk(write.block(write.header(outer, {{outer.start, text("{0} + 1", counter)}}),
                                     scalars.declarationsFor(steps) + body)));
  }
  auto headers = headersOf(first, site);
  const bool runsIdle =
      llvm::all_of(group.loops, [&](const LoopLevel *level) { return canRunIdle(*level, site); });
  if (!headers || (scalars.widens() && isSlanted(first, outer)) ||
      (group.guard && (!runsIdle || protectsBound(*group.guard, first, site))))
    return std::nullopt;
  if (group.guard) {
    steps.push_back(group.guard->getCond());
    remarks += write.commentsAround(
        {.loop = group.guard, .body = group.guard->getThen(), .steps = {first.loop}}, 0);
    body = write.block("if (" + write.spell(group.guard->getCond(), scalars.changes) + ")", body);
  }
  std::string code = Writer::bulk(write.block(scalars.widens() ? scalars.header() : headers->inner,
                                              scalars.declarationsFor(steps) + body));
  for (const LoopLevel *level : llvm::reverse(llvm::drop_begin(group.loops)))
    code = write.commentsAround(*level->outer, 0) + write.block(write.header(*level), code);
  code = write.block(headers->outer, remarks + code);
  // A block of the outer loop is never empty.
  return (runsIdle && !headers->needsRow) || scalars.widens() ? code : write.guarded(outer, code);
}

/// The `for` loop that lies so many levels around a finding's.
template <unsigned Levels> const Stmt *nestAround(const Placed &loop) {
  unsigned level = 0;
  for (const Stmt *outer :
       ArrayRef(loop.parents).take_while(llvm::IsaPred<CompoundStmt, IfStmt, ForStmt>))
    if (isa<ForStmt>(outer) && ++level == Levels)
      return outer;
  return nullptr;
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
    if (!next.loops.empty() && pays(next.innermost(), site) && canSwap(next, scalars, site)) {
      groups.push_back(next);
      atFinding |= site.context.source.spanOf(next.innermost().loop->getSourceRange())
                       .contains(site.finding.where);
      for (const LoopLevel *level : next.loops)
        if (!llvm::is_contained(swapped, quote(level->counter->getName())))
          swapped.push_back(quote(level->counter->getName()));
      continue;
    }
    if (groups.empty() || !groups.back().loops.empty())
      groups.emplace_back();
    groups.back().steps.push_back(index);
  }
  if (!atFinding)
    return;
  if (const auto tail = MutableArrayRef(groups).take_back(2);
      tail.size() == 2 && tail[1].loops.empty() && !canDistribute(tail, scalars, site) &&
      canFinishFirst(tail[0], tail[1], scalars, site)) {
    llvm::append_range(tail[0].steps, tail[1].steps);
    tail[0].finishes = true;
    groups.pop_back();
  }
  if (!canDistribute(groups, scalars, site))
    return;
  std::string code;
  for (const Group &group : groups) {
    const std::optional<std::string> part = group.loops.empty()
                                                ? plainCodeOf(group, scalars, site)
                                                : swappedCodeOf(group, scalars, site);
    if (!part)
      return;
    code += *part;
  }
  const std::string counter = quote(outer.counter->getName());
  Candidate *added = site.offer(
      (swapped.size() == 1
           ? text("swap the loops over {0} and {1}", counter, swapped.front())
           : text("move the loop over {0} inside those over {1}", counter, listed(swapped))) +
          scalars.summary(),
      scalars.around(code), scalars.rounds ? kChangesRounding : "");
  if (!added)
    return;
  mergeEdits(added->fix.edits, site.undeclare(scalars.unused));
  if (site.finding.rule != kSimdStridedAccess)
    return;
  // The old loop may have counted as vectorized, and the new one may have become a memset.
  added->confirm = [bulk = added->step->bulk](const FixTrial &trial) -> std::optional<std::string> {
    unsigned width = 0;
    for (const auto &[first, last] : bulk) {
      const auto holds = [&](const Location &where) {
        const unsigned line = where.line - trial.region.begin.line;
        return trial.region.contains(where) && line >= first && line <= last;
      };
      unsigned own = 0;
      for (const LoopRecord &loop : trial.after.loops)
        own = std::max(own, holds(loop.where) ? loop.width : 0);
      if (own == 0 && llvm::any_of(trial.after.findings, [&](const Finding &finding) {
            return finding.rule != kSimdStridedAccess && finding.rule != kSimdDependence &&
                   holds(finding.where);
          }))
        return std::nullopt;
      width = std::max(width, own);
    }
    return width > 0 ? text("walks along rows, and vectorizes {0} wide", width)
                     : "walks along rows";
  };
}

const Registered<Rewrite> kPair({"interchange", forLoops(plan, nestAround<1>), Interchanged});
const Registered<Rewrite> kTriple({"interchange-three", forLoops(plan, nestAround<2>),
                                   Interchanged});

} // namespace
} // namespace lanelint::loops
