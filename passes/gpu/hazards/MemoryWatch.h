// Notes how far the accesses of a launch reach, and how they are aligned.
#pragma once

#include "passes/gpu/evaluator/Executor.h"

namespace lanelint {

/// A thread by its block and its number there.
struct ThreadId {
  Shape block{};
  unsigned number = 0;
};

struct AccessEvidence {
  /// The array is what this argument points into. Accesses to any other have no reach.
  std::optional<ParameterId> array;
  /// The end of the last byte that is surely accessed, from the start of the allocation.
  std::int64_t reach = 0;
  ThreadId furthest;
  /// The same where unknown conditions let the threads through.
  std::int64_t possibleReach = 0;
  /// How many threads are likely to make it.
  std::uint64_t likelyThreads = 0;
  /// How many threads surely make it, summed over their iterations.
  std::uint64_t threads = 0;
  /// Some address was not known.
  bool inexact = false;
  UnknownSet unknowns = 0;
  /// One bit for each remainder that its addresses leave when divided by its width.
  std::uint64_t remainders = 0;
  /// The first thread with a remainder, and its address.
  std::optional<ThreadId> misplaced;
  std::uint64_t misplacedAddress = 0;
};

class MemoryWatch {
public:
  MemoryWatch(const Program &program, const LaunchPoint &launch);

  /// `first` is the thread in lane 0. The `likely` lanes come if loaded data lets them.
  void step(const Program::Step &step, LaneMask active, LaneMask sure, LaneMask likely,
            const LaneValue &address, const ThreadId &first);

  /// By access of the program.
  [[nodiscard]] const std::vector<AccessEvidence> &evidence() const { return evidence_; }

private:
  const Program &program_;
  std::map<std::uint64_t, ParameterId> arrays_;
  std::vector<AccessEvidence> evidence_;
};

} // namespace lanelint
