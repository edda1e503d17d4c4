// The GPUs, as the files in rules/targets/ describe them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace lanelint {

/// One bit for each lane of a warp.
using LaneMask = std::uint64_t;

struct Target {
  std::string name;
  /// Close relatives that are judged by the same model.
  std::vector<std::string> aliases;
  /// Whether the memory model was checked against this GPU's counters.
  bool measured = false;
  unsigned warpSize = 0;
  unsigned maxBlockThreads = 0;
  /// On one processor, over all its blocks.
  unsigned maxResidentThreads = 0;
  unsigned maxResidentBlocks = 0;
  /// The widest load or store of one lane.
  unsigned maxAccessBytes = 0;
  unsigned sectorBytes = 0;
  unsigned banks = 0;
  unsigned bankBytes = 0;
  unsigned sharedBytesPerProcessor = 0;
  /// What each block takes of them besides its own.
  unsigned reservedSharedBytes = 0;
  /// By the largest access width that they serve: the groups of lanes that share a pass.
  std::map<unsigned, std::vector<LaneMask>> phases;
  /// A load joins its phases in pairs if, for one of these, lane n reads what lane n ^ it reads.
  std::vector<unsigned> loadPairing;
};

inline constexpr llvm::StringLiteral kDefaultGpu = "sm_90";

llvm::ArrayRef<Target> allTargets();

/// "sm_90" for any spelling of it, such as "compute_90" or "sm_90a".
std::string plainGpuName(llvm::StringRef name);

/// The error names the nearest GPU.
llvm::Expected<const Target &> findTarget(llvm::StringRef name);

} // namespace lanelint
