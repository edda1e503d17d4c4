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
  /// On one processor, over all its blocks.
  unsigned maxResidentThreads = 0;
  unsigned maxResidentBlocks = 0;
  /// On one processor; 0 if they limit nothing.
  unsigned barriers = 0;
  RegisterFile registers;
  std::optional<Peaks> peaks;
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

/// What a GPU counts the requests to one kind of memory in, such as "sector".
llvm::StringRef unitName(llvm::StringRef gpu, bool global);

} // namespace lanelint
