// The dependences between the statements of one loop, and the orders that respect them.
#pragma once

#include "clang-plugin/rewrites/loops/LoopRewrite.h"

namespace lanelint::loops {

struct Edge {
  const Access *source = nullptr;
  const Access *sink = nullptr;
  /// It leads to a later iteration.
  bool carried = false;
  /// It spans more iterations than a vector holds, so vectors need not mind it.
  bool distant = false;

  /// A value passes along it.
  [[nodiscard]] bool flows() const { return source->writes && !sink->writes; }
};

using Steps = std::vector<size_t>;

class Schedule {
public:
  explicit Schedule(Site &site);

  /// An order of the statements in which every dependence through memory points forward, as
  /// vectors need it. The reads in `early` are made before all statements.
  [[nodiscard]] std::optional<Steps> forwardOrder(llvm::ArrayRef<const Access *> early = {}) const;
  /// The least groups of statements that must share a loop, in an order in which they may run.
  [[nodiscard]] std::vector<Steps> components() const;
  /// Whether some dependence among these statements leads back to where it came from.
  [[nodiscard]] bool isRecurrent(const Steps &steps) const;

  std::vector<Edge> edges;

private:
  void addScalar(const clang::VarDecl *scalar);

  Site &site_;
  /// The accesses to one value of a scalar that is set several times in an iteration.
  std::vector<std::vector<const Access *>> lifetimes_;
};

} // namespace lanelint::loops
