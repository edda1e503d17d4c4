// How many blocks of a kernel share one processor of a GPU.
#pragma once

#include "core/Target.h"

#include <optional>

namespace lanelint {

/// What one block takes. A resource at 0 limits nothing.
struct BlockNeeds {
  unsigned threads = 0;
  /// For each thread.
  unsigned registers = 0;
  std::uint64_t sharedBytes = 0;
  unsigned barriers = 0;
};

enum class Limit : std::uint8_t { Threads, Blocks, Registers, SharedMemory, Barriers };

llvm::StringRef limitName(Limit limit);

struct Occupancy {
  /// 0 if the block cannot be launched.
  unsigned blocks = 0;
  unsigned warps = 0;
  /// Of the warps that a processor can hold.
  double share = 0;
  /// Each of these alone would keep one more block out.
  std::vector<Limit> limits;
};

/// With the largest share of the cache set aside as shared memory, and the kernel allowed to use
/// it.
Occupancy occupancyOf(const BlockNeeds &needs, const Target &target);

/// The most shared memory, and the most registers for a thread, with which `blocks` would fit as
/// far as that resource goes.
std::uint64_t sharedBytesFitting(unsigned blocks, const Target &target);
unsigned registersFitting(unsigned blocks, unsigned threads, const Target &target);

} // namespace lanelint
