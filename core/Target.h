// The GPUs, as the files in rules/targets/ describe them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lanelint {

/// One bit for each lane of a warp.
using LaneMask = std::uint64_t;

struct RegisterFile {
  unsigned perProcessor = 0;
  unsigned perThread = 0;
  /// A thread gets a multiple of this many.
  unsigned unit = 1;
  /// The schedulers, each with an equal part of the file.
  unsigned partitions = 1;
};

/// The published peaks of one board, which place the ridge of the roofline.
struct Peaks {
  std::string board;
  /// Each in 10^12 a second.
  double bytes = 0;
  double floats = 0;
  double doubles = 0;
};

/// The rates of the time model. bench/gpu/rates.cu measures them.
struct Rates {
  /// The board that they are for.
  std::string board;
  /// Measured on it; or its size, clock and bandwidth are published; or it is another GPU's.
  enum class Source : std::uint8_t { Measured, Published, Borrowed };
  Source source = Source::Measured;
  double processors = 0;
  double gigahertz = 0;
  /// For one processor, in each cycle.
  double floatLanes = 0;
  double integerLanes = 0;
  double doubleLanes = 0;
  double specialLanes = 0;
  double linesPerCycle = 0;
  double l2ReadBytes = 0;
  double l2WriteBytes = 0;
  double atomicSectors = 0;
  /// The least cycles for a request to the first cache, and for each line that it asks L2 for.
  double l1RequestCycles = 0;
  double l2LineCycles = 0;
  /// Stores to so few lines are merged with those that follow before they reach L2; to twice
  /// as many, not at all.
  double mergedLines = 0;
  /// For the whole GPU, in each cycle.
  double dramBytes = 0;
  /// What DRAM reads for one sector.
  unsigned dramUnitBytes = 0;
  /// What the caches can keep from one use to the next.
  double l1Bytes = 0;
  double l2Bytes = 0;
  /// In cycles.
  double sharedLatency = 0;
  double l1Latency = 0;
  double l2Latency = 0;
  double dramLatency = 0;
  /// The part of that for which a bank of DRAM can serve no other request.
  double dramService = 0;
  /// From the end of one block to the start of the next in its place.
  double blockLatency = 0;
  /// The cycles between the starts of two blocks, and between two updates of one address.
  double dispatchCycles = 0;
  double atomicCycles = 0;
  double sharedFloatAtomicCycles = 0;
  double launchMicroseconds = 0;
  double copyMicroseconds = 0;
  double hostBytesPerMicrosecond = 0;
};

struct Target {
  std::string name;
  /// Close relatives that are judged by the same model.
  std::vector<std::string> aliases;
  /// The model comes from published descriptions: no GPU of this family was measured.
  bool unmeasured = false;
  unsigned warpSize = 0;
  unsigned maxBlockThreads = 0;
  /// The limit on a block's third side, if it has one of its own.
  std::optional<unsigned> maxBlockDepth;
  /// Of an Ascend, to which the advice of Huawei's guide applies; 0 for any other.
  unsigned vectorCores = 0;
  /// On one processor, over all its blocks.
  unsigned maxResidentThreads = 0;
  unsigned maxResidentBlocks = 0;
  /// On one processor; 0 if they limit nothing.
  unsigned barriers = 0;
  RegisterFile registers;
  std::optional<Peaks> peaks;
  Rates rates;
  /// It can copy from global to shared memory while a thread goes on.
  bool copiesAsynchronously = false;
  unsigned lineBytes = 0;
  /// The widest load or store of one lane in any memory, and in global memory.
  unsigned maxAccessBytes = 0;
  unsigned maxGlobalAccessBytes = 0;
  /// The unit in which global requests are counted.
  unsigned sectorBytes = 0;
  std::string sectorName;
  /// The smallest unit that memory may move. Waste has to show in it too for a warning.
  unsigned finestBytes = 0;
  /// A global access of any width needs no alignment, so the compiler joins all that are adjacent.
  bool unalignedGlobal = false;
  unsigned banks = 0;
  unsigned bankBytes = 0;
  unsigned sharedBytesPerProcessor = 0;
  unsigned sharedBytesPerBlock = 0;
  /// What each block takes of them besides its own.
  unsigned reservedSharedBytes = 0;
  /// A block gets a multiple of this.
  unsigned sharedUnitBytes = 1;
  /// By the largest access width that they serve: the groups of lanes that share a pass.
  using Phases = std::map<unsigned, std::vector<LaneMask>>;
  Phases phases;
  Phases storePhases;
  /// At best a request takes a pass for each phase with a lane in it, whatever its bytes would
  /// need.
  bool idealByPhases = false;
  /// A load joins its phases in pairs if, for one of these, lane n reads what lane n ^ it reads.
  std::vector<unsigned> loadPairing;
};

inline constexpr llvm::StringLiteral kDefaultGpu = "sm_90";

llvm::ArrayRef<Target> allTargets();

/// "sm_90" for any spelling of it, such as "compute_90" or "sm_90a", and "gfx90a" for
/// "gfx90a:xnack+".
std::string plainGpuName(llvm::StringRef name);

/// The error names the nearest GPU.
llvm::Expected<const Target &> findTarget(llvm::StringRef name);

/// What the findings say of a model that is unmeasured.
std::string caveatOf(const Target &target);

/// What they say of advice for Ascend.
inline constexpr const char *kFromTheGuide =
    "this advice comes from Huawei's published guide and samples, and was not measured";

/// What a GPU counts the requests to one kind of memory in, such as "sector".
llvm::StringRef unitName(llvm::StringRef gpu, bool global);

} // namespace lanelint
