// Finds the races and the reads of unwritten words in one block's shared memory, and notes how far
// the accesses of shared and local arrays reach.
//
// The warps run one after another, and log their requests by epoch: the number of barriers that
// they have passed. Two threads race if they touch one byte in one epoch and one of them writes,
// unless they are in one warp and a warp-wide operation lies between. Only lanes that surely come
// are witnesses. A kernel that synchronizes in any other way gets no evidence but the extents.
#pragma once

#include "passes/gpu/evaluator/Executor.h"
#include "passes/gpu/hazards/MemoryWatch.h"

namespace lanelint {

struct SharedEvidence {
  /// Into Program::accesses. In a race, `access` writes. For an unwritten word, `other` is kNone.
  unsigned access = kNone;
  unsigned other = kNone;
  ThreadId thread;
  unsigned otherThread = 0;
  std::uint64_t address = 0;
  /// The barrier before it, or null.
  const llvm::Instruction *barrier = nullptr;
  /// For an unwritten word: the thread that reads it surely stores to global memory later.
  bool readerStores = false;
};

/// The lowest and the highest byte that an access surely touches, from the start of its array.
struct Extent {
  const llvm::Value *array = nullptr;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  ThreadId lowest;
  ThreadId highest;
};

/// A shared object with a constructor is only declared too, but has a size.
bool isDynamicArray(const llvm::GlobalVariable &variable);

class SharedWatch {
public:
  SharedWatch(const Program &program, const Target &target);

  void startBlock(const Shape &block);
  void startWarp(unsigned warp);
  void step(const Program::Step &step, LaneMask active, LaneMask sure, double times,
            const Executor &registers);
  void shorten(unsigned loop);
  /// To be called only if every warp was run. Returns a load of an unwritten word, or null.
  const llvm::Instruction *endBlock();

  [[nodiscard]] const std::vector<SharedEvidence> &evidence() const { return evidence_; }
  [[nodiscard]] const std::vector<Extent> &extents() const { return extents_; }

private:
  struct Request {
    unsigned access;
    unsigned warp;
    /// The warp-wide operations that came before.
    unsigned clock;
    unsigned bytes;
    LaneMask active;
    LaneMask sure;
    /// Into `offsets_` and, if the stored values are known, into `values_`: one for each lane.
    size_t offsets;
    std::optional<size_t> values;
  };

  struct Epoch {
    const llvm::Instruction *barrier = nullptr;
    double times = 0;
    std::vector<Request> requests;
  };

  /// The lanes of one request that write one word.
  struct Writer {
    const Request *request;
    LaneMask lanes;
    unsigned bytes;
    unsigned next;
  };

  void passBarrier(const llvm::Instruction *barrier, double times);
  void noteExtent(unsigned access, const llvm::Value &array, std::int64_t offset, unsigned bytes,
                  unsigned lane);
  std::optional<size_t> noteValues(const Program::Step &step, const Executor &registers);
  [[nodiscard]] AccessOp opOf(const Request &request) const {
    return program_.accesses[request.access].operation.op;
  }
  /// The lanes of `writer` that nothing orders with one lane of `request`.
  [[nodiscard]] LaneMask unordered(const Writer &writer, const Request &request,
                                   unsigned lane) const;
  [[nodiscard]] bool mayStoreEqual(const Request &a, unsigned laneOfA, const Request &b,
                                   unsigned laneOfB) const;
  void judge(const Epoch &epoch);
  void checkWord(const Epoch &epoch, const Request &request, unsigned lane, unsigned word,
                 unsigned bytes);
  void add(SharedEvidence found, const Request &request, unsigned word);

  const Program &program_;
  unsigned warpSize_;
  bool lanesRunInStep_;
  bool understandsSyncs_;
  bool hasHiddenStores_ = false;
  /// Where each array starts in one flat numbering of shared memory, and the bytes that it has.
  llvm::DenseMap<const llvm::Value *, std::pair<unsigned, unsigned>> layout_;
  std::vector<SharedEvidence> evidence_;
  std::vector<Extent> extents_;
  std::uint64_t comparisons_ = 0;

  // Of the block that is running.
  Shape block_{};
  std::vector<Epoch> epochs_;
  std::vector<unsigned> offsets_;
  std::vector<std::uint64_t> values_;
  /// From this epoch on, the warps do not agree on their barriers.
  size_t trustedEpochs_ = 0;
  /// The arrays with a store that was skipped, or whose address was not known; null for any.
  llvm::DenseSet<const llvm::Value *> missedStores_;
  /// By warp: the lanes that surely write global memory.
  llvm::DenseMap<unsigned, LaneMask> storingLanes_;
  std::vector<std::uint8_t> writtenBytes_;
  std::vector<unsigned> firstWriter_;
  std::vector<Writer> writers_;
  const llvm::Instruction *unwrittenRead_ = nullptr;

  // Of the warp that is running.
  unsigned warp_ = 0;
  size_t epoch_ = 0;
  unsigned clock_ = 0;
};

} // namespace lanelint
