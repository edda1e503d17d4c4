// What one block of an Ascend kernel does with its buffers, outside SIMT code.
#pragma once

#include "clang-plugin/facts/HostState.h"

#include <llvm/ADT/MapVector.h>

namespace clang {
class CallExpr;
} // namespace clang

namespace lanelint {

inline constexpr std::uint64_t kVectorBytes = 256;
/// The unit of the unified buffer's addresses.
inline constexpr std::uint64_t kBufferAlignment = 32;

/// A call in the user's code, and the function that holds it.
struct UserCall {
  const clang::CallExpr *call = nullptr;
  const clang::FunctionDecl *function = nullptr;
};

struct VectorEvent {
  /// In the order of `Event` in headers/ascend/lanelint_vector.h.
  enum class Kind : std::uint8_t {
    /// Between the unified buffer and a register.
    Load,
    Store,
    /// The two sides of a copy between the unified buffer and global memory.
    CopyIn,
    CopyOut,
    GlobalRead,
    GlobalWrite,
    /// The bytes go into a sum, a minimum or a maximum.
    Reduction,
    /// The bytes are declared as an array or a tensor.
    Buffer,
    /// Code without a model may touch any of the buffer that holds `start`.
    Unknown,
    /// That address, or `bytes` as a copy's size or pitch, has to be aligned and is not.
    Address,
    Size,
    Pitch,
  };

  Kind kind;
  HostAddress start;
  std::uint64_t bytes = 0;
  unsigned elementBytes = 1;
  UserCall site;
  /// It happens only under a condition that is not known.
  bool isConditional = false;
  /// Successive loads or stores of one call are joined. This is how much the last of them moved.
  std::uint64_t lastBytes = bytes;

  [[nodiscard]] HostAddress end() const { return start + bytes; }
  [[nodiscard]] bool overlaps(HostAddress from, HostAddress to) const {
    return start < to && from < end();
  }
};

/// How often a call runs a VF function, and the most that one run does.
struct VfCalls {
  const clang::FunctionDecl *caller = nullptr;
  const clang::FunctionDecl *callee = nullptr;
  unsigned count = 0;
  /// 0 for a `__simd_vf__` function.
  std::uint64_t threads = 0;
  /// Over all its loops.
  std::uint64_t iterations = 0;
};

struct VectorTrace {
  std::vector<VectorEvent> events;
  llvm::MapVector<const clang::CallExpr *, VfCalls> vfCalls;
  /// False if a loop or an address was not known, so that `events` may lack accesses.
  bool isExact = true;
  bool ranOutOfSteps = false;
};

} // namespace lanelint
