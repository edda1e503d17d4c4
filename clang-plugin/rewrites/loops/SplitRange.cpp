// Cuts a loop's range in two where a dependence changes its direction.
#include "clang-plugin/ast/Effects.h"
#include "clang-plugin/rewrites/loops/Schedule.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// Whether two accesses differ in one subscript alone, which can be worked out before the loop.
bool differInOneIndex(const Access &a, const Access &b, const Site &site) {
  const Place &x = a.place;
  const Place &y = b.place;
  if (x.array != y.array || !x.index || !y.index || x.indexAt != y.indexAt ||
      x.subscripts.size() != y.subscripts.size())
    return false;
  for (size_t at = 0; at < x.subscripts.size(); ++at)
    if (!x.subscripts[at] || !y.subscripts[at] ||
        (at != x.indexAt &&
         (x.subscripts[at] != y.subscripts[at] || !site.nest.isInvariant(*x.subscripts[at]))))
      return false;
  // The indices must not be guarded, or use the loop's variables.
  return llvm::all_of(std::array{&a, &b}, [&](const Access *access) {
    return site.variables.isWithin(access->place.index, access->expression) &&
           (!access->conditional || canSpeculate(access->place.index, site.variables) ||
            site.nest.accessesIn(access->place.index).empty()) &&
           llvm::all_of(site.nest.accessesIn(access->place.index), [&](const Access *part) {
             return site.nest.isInvariant(part->expression);
           });
  });
}

/// The two loops. Any cut keeps the order of the iterations, and one that would fall outside the
/// range is made at its end.
struct Halves {
  Halves(const Polynomial &point, const Polynomial &lowest, const Polynomial &end, Arithmetic math,
         Site &site) {
    const LoopLevel &loop = site.loop;
    Writer &write = site.write;
    const std::string name = write.fresh("split");
    std::vector<std::string> tests;
    const std::string otherwise = write.formula(end, loop.counter, math);
    for (const auto &[low, high] : {std::pair(lowest, point), std::pair(point, end)}) {
      tests.push_back(write.atMost(low, high, math));
      math.assume(low, high);
    }
    llvm::erase(tests, "");
    const std::string value = write.formula(point, loop.counter, math);
    setUp =
        text("const {0} {1} = {2};\n", write.typeOf(loop.counter), name,
             tests.empty() ? value
                           : text("{0} ? {1} : {2}", llvm::join(tests, " && "), value, otherwise));
    first = write.header(loop, {{loop.test, text("{0} < {1}", loop.counter->getName(), name)}});
    second = write.header(loop, {{loop.start, name}});
  }

  std::string setUp;
  std::string first;
  std::string second;
};

/// `a[i] = a[k] + ...`: the iterations up to k see one value, and the others see another.
void splitAtPivot(const Access &store, const Access &pivot, const Polynomial &iteration,
                  const Arithmetic::Range &range, const Arithmetic &math, Site &site) {
  // The iteration that stores the pivot may read it only before it does.
  if (pivot.conditional || &pivot > &store || site.variables.isWrite(pivot.expression))
    return;
  Changes changes;
  Writer &write = site.write;
  const std::string name = write.fresh("pivot");
  for (const Access &other : site.nest.accesses) {
    if (&other != &store && other.writes && site.dependences.exists(other, pivot, {}))
      return;
    if (!other.scalar && isSame(*other.expression, *pivot.expression, site.variables) &&
        &other < &store)
      changes.emplace_back(other.expression, name);
  }
  const Halves halves(iteration + 1, range.first + 1, range.end, math, site);
  const std::string spelled = write.spell(pivot.expression);
  const std::string body = write.body(site.loop, changes);
  site.offer(text("split the loop where {0} is overwritten, and read that once for each part",
                  quote(spelled)),
             write.guarded(site.loop,
                           halves.setUp +
                               write.declare(*pivot.expression, name, spelled, /*isConst=*/false) +
                               Writer::bulk(write.block(halves.first, body) +
                                            text("{0} = {1};\n", name, spelled) +
                                            write.block(halves.second, body))));
}

/// `a[i] = a[k - i] + ...`: two iterations that meet lie on different sides of k / 2.
void splitAtCrossing(const Polynomial &sum, bool independent, const Arithmetic::Range &range,
                     Arithmetic math, Site &site) {
  if (!math.proves(0, range.first))
    return;
  Writer &write = site.write;
  const Polynomial half = math.quotient(sum + 1, 2);
  const Halves halves(half, range.first, range.end, math, site);
  const std::string body = write.body(site.loop);
  const auto offer = [&](const std::string &title, const std::string &pragma) {
    site.offer(title,
               write.guarded(site.loop, halves.setUp + pragma +
                                            Writer::bulk(write.block(halves.first, body)) + pragma +
                                            Writer::bulk(write.block(halves.second, body))));
  };
  offer("split the loop where its reads and writes cross", "");
  const Build &build = site.context.build;
  // Clang warns where it cannot obey its pragma, as under -Os or with a sanitizer's checks.
  if (independent && (site.context.isGcc || (!build.isInstrumented && !build.hasFatalWarnings)))
    offer("split the loop where its reads and writes cross, and declare each half independent",
          independencePragma(site.context.isGcc));
}

void plan(Site &site) {
  const LoopLevel &loop = site.loop;
  if (!loop.countsUp() || !site.isPlainLoop() || !site.ownsCounter())
    return;
  const Schedule schedule(site);
  const auto edge = llvm::find_if(schedule.edges, [&](const Edge &e) {
    return e.carried && e.source->writes != e.sink->writes &&
           (e.flows() ? e.source : e.sink)->movesWith(loop) &&
           e.source->place.subscripts != e.sink->place.subscripts &&
           (!e.source->movesWith(loop) || e.flows());
  });
  if (edge == schedule.edges.end())
    return;
  const Access &store = edge->flows() ? *edge->source : *edge->sink;
  const Access &read = edge->flows() ? *edge->sink : *edge->source;
  if (!differInOneIndex(store, read, site))
    return;
  Arithmetic math(site.variables);
  const Arithmetic::Range range = math.enter(loop);
  const Polynomial offset = math.valueOf(store.place.index) - range.counter;
  const Polynomial position = math.valueOf(read.place.index);
  if (math.mentions(offset, loop.counter))
    return;
  if (site.nest.isInvariant(read.expression)) {
    splitAtPivot(store, read, position - offset, range, math, site);
  } else if (!math.mentions(position + range.counter, loop.counter)) {
    const auto isMirrored = [&](const Access *a, const Access *b) {
      return a->place.array == store.place.array && b->place.array == store.place.array &&
             a->place.subscripts == store.place.subscripts &&
             b->place.subscripts == read.place.subscripts;
    };
    const bool independent = llvm::all_of(schedule.edges,
                                          [&](const Edge &e) {
                                            return !e.carried || isMirrored(e.source, e.sink) ||
                                                   isMirrored(e.sink, e.source);
                                          }) &&
                             llvm::all_of(site.nest.accesses, [&](const Access &a) {
                               return a.scalar ? !a.writes || site.nest.isPrivate(a.scalar, loop)
                                               : a.isContiguousIn(loop) && !a.conditional;
                             });
    splitAtCrossing(position + range.counter - offset, independent, range, math, site);
  }
}

const Registered<Rewrite> kRewrite({"split-range", forLoops(plan), Copied});

} // namespace
} // namespace lanelint::loops
