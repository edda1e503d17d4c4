// Cuts a loop's range in two where a dependence changes its direction.
#include "clang-plugin/rewrites/loops/Schedule.h"

namespace lanelint::loops {

using namespace clang;

namespace {

/// The only subscript in which two accesses differ, as the source spells it for each.
std::optional<std::pair<Formula, Formula>> indicesOf(const Access &a, const Access &b, Site &site) {
  const Place &x = a.place;
  const Place &y = b.place;
  if (x.array != y.array || !x.index || !y.index || x.indexAt != y.indexAt ||
      x.subscripts.size() != y.subscripts.size())
    return std::nullopt;
  for (size_t at = 0; at < x.subscripts.size(); ++at)
    if (!x.subscripts[at] || !y.subscripts[at] ||
        (at != x.indexAt &&
         (x.subscripts[at] != y.subscripts[at] || !site.nest.isInvariant(*x.subscripts[at]))))
      return std::nullopt;
  // The indices are computed before the loop, so they must not be guarded or use its variables.
  for (const Access *access : {&a, &b})
    if (llvm::any_of(site.nest.accessesIn(access->place.index), [&](const Access *part) {
          return access->conditional || !site.nest.isInvariant(part->expression);
        }))
      return std::nullopt;
  return std::pair(site.write.formula(x.index), site.write.formula(y.index));
}

/// The two loops. Any cut keeps the order of the iterations, as long as it lies in the range.
struct Halves {
  Halves(Site &site, const Formula &point, const Constraints &known, const Affine &value) {
    const Level &loop = site.loop;
    Writer &write = site.write;
    const std::string name = write.fresh("split");
    const bool notBelow = known.provesAtMost(*loop.first, value);
    const bool notAbove = known.provesAtMost(value, *loop.last + 1);
    setUp = text("{0}{1} {2} = {3};\n", notBelow && notAbove ? "const " : "",
                 write.typeOf(loop.counter), name, point.str());
    const auto clamp = [&](StringRef relation, const Formula &limit) {
      setUp += write.block(text("if ({0} {1} {2})", name, relation, limit.str()),
                           text("{0} = {1};\n", name, limit.str()));
    };
    if (!notBelow)
      clamp("<", write.formula(loop.start));
    if (!notAbove)
      clamp(">", write.endOf(loop));
    first = write.header(loop, {{loop.test, text("{0} < {1}", loop.counter->getName(), name)}});
    second = write.header(loop, {{loop.start, name}});
  }

  std::string setUp;
  std::string first;
  std::string second;
};

Constraints whenItRuns(const Site &site) {
  return Constraints(site.nest.facts()).atMost(*site.loop.first, *site.loop.last);
}

/// `a[i] = a[k] + ...`: the iterations up to k see one value, and the others see another.
void splitAtPivot(const Access &store, const Access &pivot, const Formula &point,
                  const Affine &value, Site &site) {
  // The iteration that stores the pivot may read it only before it does.
  if (pivot.conditional || &pivot > &store || site.variables.isWrite(pivot.expression))
    return;
  Changes changes;
  Writer &write = site.write;
  const std::string name = write.fresh("pivot");
  for (const Access &other : site.nest.accesses) {
    if (&other != &store && other.writes && site.dependences.exists(other, pivot, {}))
      return;
    if (!other.scalar && isSame(*other.expression, *pivot.expression, site.nest.ast) &&
        &other < &store)
      changes.emplace_back(other.expression, name);
  }
  const Halves halves(site, point + 1, whenItRuns(site), value + 1);
  const std::string spelled = write.spell(pivot.expression);
  const std::string body = write.body(site.loop, changes);
  site.offer(
      text("split the loop where {0} is overwritten, and read that once for each part",
           quote(spelled)),
      write.guarded(site.loop,
                    halves.setUp + write.declare(pivot.type, name, spelled, /*isConst=*/false) +
                        write.block(halves.first, body) + text("{0} = {1};\n", name, spelled) +
                        write.block(halves.second, body)));
}

/// `a[i] = a[k - i] + ...`: two iterations that meet lie on different sides of k / 2.
void splitAtCrossing(const Formula &sum, const Affine &value, bool independent, Site &site) {
  if (!site.loop.first->isConstant() || site.loop.first->constant() < 0)
    return;
  Writer &write = site.write;
  // A symbol that nothing else uses stands for the rounded half.
  const Affine half = Affine::of(~0U);
  Constraints known = whenItRuns(site);
  known.atMost(value, half * 2);
  const bool positive = known.provesAtMost(0, value + 1);
  known.atMost(half * 2, value + (positive ? 1 : 2));
  const Halves halves(site, (sum + 1) / 2, known, half);
  const std::string body = write.body(site.loop);
  const auto offer = [&](const std::string &title, const std::string &pragma) {
    site.offer(title,
               write.guarded(site.loop, halves.setUp + pragma + write.block(halves.first, body) +
                                            pragma + write.block(halves.second, body)));
  };
  offer("split the loop where its reads and writes cross", "");
  if (independent)
    offer("split the loop where its reads and writes cross, and declare each half independent",
          site.context.isGcc ? "#pragma GCC ivdep\n"
                             : "#pragma clang loop vectorize(assume_safety)\n");
}

class SplitRange : public LoopRewrite {
public:
  [[nodiscard]] unsigned rank() const override { return Copied; }

protected:
  void plan(Site &site) const override {
    const Level &loop = site.loop;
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
    const auto indices = indicesOf(store, read, site);
    if (!indices)
      return;
    const auto &[stored, loaded] = *indices;
    const std::string name = loop.counter->getName().str();
    const Formula counter = Formula::term(name);
    const Affine symbol = Affine::of(loop.symbol);
    const Affine offset = *store.place.subscripts[store.place.indexAt] - symbol;
    const Affine &position = *read.place.subscripts[read.place.indexAt];
    if (stored.factorOf(name) != 1 || !site.nest.isInvariant(offset))
      return;
    if (site.nest.isInvariant(read.expression)) {
      splitAtPivot(store, read, loaded - stored + counter, position - offset, site);
    } else if (loaded.factorOf(name) == -1 && site.nest.isInvariant(position + symbol)) {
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
      splitAtCrossing(loaded - stored + counter * 2, position - offset + symbol, independent, site);
    }
  }
};

const Rewrites::Add<SplitRange> kRegistration("split-range", "");

} // namespace
} // namespace lanelint::loops
