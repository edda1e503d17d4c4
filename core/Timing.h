// What the time model says of a launch: how long each resource of the GPU is busy.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <vector>

namespace lanelint {

enum class Resource : std::uint8_t {
  Dram,
  L2,
  L1,
  SharedMemory,
  Issue,
  IntegerPipe,
  DoublePipe,
  SpecialPipe,
  Atomics,
  /// The time that the launch would take if no warp ever waited for another.
  Latency,
  Dispatch,
  LaunchOverhead,
  HostCopies,
  Unknown,
};

inline constexpr auto kResources = static_cast<size_t>(Resource::Unknown);

/// Empty for `Unknown`.
inline llvm::StringRef resourceName(Resource resource) {
  return std::array{"DRAM",
                    "L2",
                    "L1",
                    "shared memory",
                    "instruction issue",
                    "integer arithmetic",
                    "FP64",
                    "special functions",
                    "atomics",
                    "latency",
                    "block dispatch",
                    "launch overhead",
                    "host copies",
                    ""}[static_cast<size_t>(resource)];
}

/// In microseconds: how long one resource is busy, with a finding and with it cured.
struct Demand {
  Resource resource = Resource::Unknown;
  double before = 0;
  double after = 0;
};

} // namespace lanelint
