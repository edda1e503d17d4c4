// Finds the barriers, shuffles and votes of one block that not all of their threads reach. It
// counts how often each thread enters each basic block: where two threads' counts first differ is
// where they parted.
#pragma once

#include "passes/gpu/evaluator/Evaluator.h"
#include "passes/gpu/hazards/Hazards.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace lanelint {

struct SyncEvidence {
  /// Without its names and places in the source.
  SyncFault fault;
  const llvm::Instruction *call = nullptr;
  /// The branch that parts the threads, or null.
  const llvm::Instruction *branch = nullptr;
  /// What that branch depends on.
  UnknownSet unknowns = 0;
  unsigned thread = 0;
  unsigned other = 0;
  /// A load of shared memory that no thread has written, or null.
  const llvm::Instruction *unwrittenRead = nullptr;
};

class SyncWatch {
public:
  SyncWatch(const Program &program, unsigned threads, unsigned warpSize);

  void startWarp(unsigned warp, LaneMask present);
  void enter(unsigned block, LaneMask active, double times);
  void step(unsigned block, const Program::Step &step, LaneMask active, LaneMask sure,
            const Executor &registers);
  void decide(unsigned block, const LaneValue &condition, LaneMask active);
  void shorten(unsigned loop, Observer::Shortcut how);
  void endWarp();
  /// To be called only if every warp was run.
  void endBlock(const llvm::Instruction *unwrittenRead);

  [[nodiscard]] std::vector<SyncEvidence> &evidence() { return evidence_; }

private:
  struct BlockFacts {
    std::vector<const Program::Step *> barriers;
    /// Those whose mask is a constant that names the whole warp, as they are met.
    llvm::SmallSetVector<const Program::Step *, 1> wholeWarpCalls;
    bool waitsForLanes = false;
    bool works = false;
    bool unknownBranch = false;
    bool branchesOnData = false;
    UnknownSet unknowns = 0;
  };
  /// A call by its intrinsic and mask: any two of a kind can meet.
  using CallKind = std::pair<const llvm::Value *, LaneMask>;
  struct Suspect {
    unsigned block;
    CallKind kind;
    SyncEvidence evidence;
  };

  [[nodiscard]] double count(unsigned block, unsigned thread) const {
    return counts_[size_t{block} * threads_ + thread];
  }
  /// Finds where the evidence's two threads parted on the way to `block`, and what the absent one
  /// did then. Returns false if that is not certain.
  bool explain(unsigned block, SyncEvidence &evidence) const;
  /// As `threadIdx.x < *count` does.
  [[nodiscard]] bool comparesIndexWithData(unsigned block, const LaneValue &condition) const;
  [[nodiscard]] bool isBalanced(unsigned block, const Program::Step &barrier) const;
  void judgeBarriers(unsigned block, const llvm::Instruction *unwrittenRead);
  void judgeDataBranch(unsigned block);

  const Program &program_;
  unsigned threads_;
  unsigned warpSize_;
  std::vector<BlockFacts> blocks_;
  std::vector<double> counts_;
  std::vector<bool> endedEarly_;
  bool lostLanes_ = false;

  unsigned firstThread_ = 0;
  LaneMask present_ = 0;
  std::map<CallKind, std::array<unsigned, kMaxLanes>> calls_;
  llvm::MapVector<const Program::Step *, Suspect> suspects_;
  std::vector<SyncEvidence> evidence_;
};

} // namespace lanelint
