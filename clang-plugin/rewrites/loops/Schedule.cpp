#include "clang-plugin/rewrites/loops/Schedule.h"

#include <numeric>

namespace lanelint::loops {

using namespace clang;

namespace {

constexpr std::int64_t kWidestVector = 64;

/// `graph[a][b]` says that a comes before b.
using Graph = std::vector<std::vector<bool>>;

Graph closed(Graph graph) {
  for (size_t via = 0; via < graph.size(); ++via)
    for (std::vector<bool> &from : graph)
      for (size_t to = 0; to < graph.size(); ++to)
        from[to] = from[to] || (from[via] && graph[via][to]);
  return graph;
}

/// The strongly connected components, as near to the written order as the graph allows.
std::vector<Steps> sorted(const Graph &direct) {
  const Graph graph = closed(direct);
  std::vector<Steps> groups;
  Steps left(graph.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    const size_t next = *llvm::find_if(left, [&](size_t step) {
      return llvm::none_of(left, [&](size_t o) { return graph[o][step] && !graph[step][o]; });
    });
    const auto joins = [&](size_t o) { return o == next || (graph[o][next] && graph[next][o]); };
    llvm::copy_if(left, std::back_inserter(groups.emplace_back()), joins);
    llvm::erase_if(left, joins);
  }
  return groups;
}

} // namespace

Schedule::Schedule(Site &site) : site_(site) {
  for (const Access &source : site.nest.accesses)
    for (const Access &sink : site.nest.accesses) {
      if (source.scalar || sink.scalar || source.step < 0 || sink.step < 0)
        continue;
      if (source.step < sink.step && site.dependences.exists(source, sink, Direction::Same))
        edges.push_back({&source, &sink});
      if (site.dependences.exists(source, sink, Direction::Later))
        edges.push_back({&source, &sink, /*carried=*/true,
                         !site.dependences.exists(source, sink, Direction::Later, kWidestVector)});
    }
  for (const VarDecl *scalar : site.nest.writtenScalars())
    addScalar(scalar);
}

void Schedule::addScalar(const VarDecl *scalar) {
  const bool isPrivate = site_.nest.isPrivate(scalar, site_.loop);
  const bool renamable = isPrivate && !site_.variables.isDeclaredIn(scalar, site_.loop.loop) &&
                         site_.variables.isDeadAfter(scalar, site_.loop.loop);
  std::vector<std::vector<const Access *>> own;
  for (const Access &access : site_.nest.accesses) {
    if (access.scalar != scalar)
      continue;
    if (own.empty() || (renamable && access.writes && !access.conditional &&
                        access.step > own.back().back()->step))
      own.emplace_back();
    own.back().push_back(&access);
  }
  for (const std::vector<const Access *> &lifetime : own) {
    for (const Access *source : lifetime)
      for (const Access *sink : lifetime)
        if (source->step < sink->step && (source->writes || sink->writes))
          edges.push_back({source, sink});
    lifetimes_.push_back(lifetime);
  }
}

std::optional<Steps> Schedule::forwardOrder(ArrayRef<const Access *> early) const {
  const size_t count = site_.loop.steps.size();
  Graph graph(count, std::vector<bool>(count));
  for (const Edge &edge : edges) {
    if (edge.distant)
      continue;
    if (llvm::is_contained(early, edge.sink) ||
        (edge.source->step == edge.sink->step && edge.source >= edge.sink &&
         !llvm::is_contained(early, edge.source)))
      return std::nullopt;
    if (llvm::is_contained(early, edge.source) || edge.source->step == edge.sink->step)
      continue;
    graph[edge.source->step][edge.sink->step] = true;
    // What must come before part of a lifetime comes before all of it, so that two never mingle.
    for (const std::vector<const Access *> &lifetime : lifetimes_) {
      const auto holds = [](const auto &accesses, int step) {
        return llvm::any_of(accesses, [&](const Access *a) { return a->step == step; });
      };
      const auto isRival = [&](const auto &other) {
        return &other != &lifetime && other.front()->scalar == lifetime.front()->scalar &&
               holds(other, edge.source->step);
      };
      if (holds(lifetime, edge.sink->step) && llvm::any_of(lifetimes_, isRival))
        graph[edge.source->step][lifetime.front()->step] = true;
    }
  }
  Steps order;
  for (const Steps &group : sorted(graph)) {
    if (group.size() > 1)
      return std::nullopt;
    order.push_back(group.front());
  }
  const auto extent = [&](const std::vector<const Access *> &lifetime) {
    std::set<std::ptrdiff_t> places;
    for (const Access *access : lifetime)
      places.insert(llvm::find(order, static_cast<size_t>(access->step)) - order.begin());
    return std::pair(*places.begin(), *places.rbegin());
  };
  for (const auto &a : lifetimes_)
    for (const auto &b : lifetimes_)
      if (&a != &b && a.front()->scalar == b.front()->scalar &&
          extent(a).first <= extent(b).second && extent(b).first <= extent(a).second)
        return std::nullopt;
  return order;
}

std::vector<Steps> Schedule::components() const {
  const size_t count = site_.loop.steps.size();
  Graph graph(count, std::vector<bool>(count));
  for (const Edge &edge : edges)
    graph[edge.source->step][edge.sink->step] = true;
  // A scalar holds one iteration's value only, so its uses stay together and in their order.
  for (const std::vector<const Access *> &lifetime : lifetimes_)
    for (const Access *a : lifetime)
      for (const Access *b : lifetime)
        graph[a->step][b->step] = true;
  return sorted(graph);
}

bool Schedule::isRecurrent(const Steps &steps) const {
  const auto holds = [&](const Access *access) {
    return llvm::is_contained(steps, static_cast<size_t>(access->step));
  };
  return llvm::any_of(edges,
                      [&](const Edge &edge) {
                        return edge.carried && !edge.distant && holds(edge.source) &&
                               holds(edge.sink) && edge.source >= edge.sink;
                      }) ||
         llvm::any_of(lifetimes_, [&](const std::vector<const Access *> &lifetime) {
           const VarDecl *scalar = lifetime.front()->scalar;
           return holds(lifetime.front()) && scalar->getType()->isFloatingType() &&
                  !site_.nest.isPrivate(scalar, site_.loop);
         });
}

} // namespace lanelint::loops
