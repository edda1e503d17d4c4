// What the calls in a kernel mean. All that the evaluator knows of NVVM and PTX is here and in
// Transfers.h; dialects/ turns the built-ins of other dialects into calls that this understands.
#pragma once

#include "passes/gpu/evaluator/MemoryCost.h"

#include <llvm/Support/Alignment.h>

namespace llvm {
class CallBase;
class Function;
class GlobalVariable;
class Instruction;
class Value;
} // namespace llvm

namespace lanelint {

struct Builtin {
  enum class Kind : std::uint8_t {
    /// A function of its operands alone.
    Pure,
    /// May give each lane anything.
    Unknown,
    /// Gives every lane the same unknown value.
    Uniform,
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
    LaneIndex,
    WarpIndex,
    WarpSize,
    LanesBelow,
    ActiveLanes,
    /// The operands from `first` on are the value, the lane or distance, and the segment word.
    ShuffleIndex,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
    /// The predicate is operand `first`.
    Ballot,
    VoteAny,
    VoteAll,
  };
  /// Whom the call waits for.
  enum class Waits : std::uint8_t {
    Nobody,
    /// The lanes that operand `mask` names.
    Lanes,
    /// The whole block, at this or any other barrier.
    Block,
    /// The whole block, with each warp at one and the same barrier.
    BlockInStep,
  };
  Kind kind = Kind::Pure;
  unsigned axis = 0;
  unsigned first = 0;
  Waits waits = Waits::Nobody;
  unsigned mask = 0;

  [[nodiscard]] bool isShuffle() const {
    return kind >= Kind::ShuffleIndex && kind <= Kind::ShuffleXor;
  }
};

/// Starts the name of a call that is an NVVM intrinsic's but for its limits, such as 32 lanes.
inline constexpr llvm::StringLiteral kNeutralPrefix = "lanelint.";
/// The same for a function of a math library, of which only the cost matters.
inline constexpr llvm::StringLiteral kMathPrefix = "lanelint.math.";
/// Metadata on a vector load or store that is one access, however it is aligned.
inline constexpr llvm::StringLiteral kWholeAccess = "lanelint.whole";
/// The attribute that makes a function a kernel.
inline constexpr llvm::StringLiteral kKernelAttribute = "lanelint.kernel";

/// Each is empty for any other kind of call.
llvm::StringRef calleeName(const llvm::CallBase &call);
llvm::StringRef assemblyOf(const llvm::CallBase &call);

Builtin classifyCall(const llvm::CallBase &call);

/// A load, store or atomic, in IR or in inline assembly.
struct MemoryOperation {
  AccessOp op = AccessOp::Load;
  const llvm::Value *address = nullptr;
  std::int64_t offset = 0;
  unsigned bytes = 0;
  llvm::Align align;
  /// The instruction takes an offset into shared memory in place of a pointer.
  bool sharedOffset = false;
  /// An ordinary access, which the compiler may join with its neighbours.
  bool plain = false;
  Transfer transfer = Transfer::Plain;
  /// The lanes whose addresses are used.
  LaneMask lanes = ~LaneMask{0};
  /// Of one side of a copy: the address of the other.
  const llvm::Value *partner = nullptr;
};

std::optional<MemoryOperation> memoryOperation(const llvm::Instruction &instruction);

bool isKernel(const llvm::Function &function);
bool isSharedVariable(const llvm::GlobalVariable &variable);
/// Whether a variable, or what a kernel's parameter points to, is in constant memory.
bool isInConstantMemory(const llvm::Value &object);
/// The limit that `__launch_bounds__` states, or 0.
unsigned maxThreadsOf(const llvm::Function &kernel);
/// What `reqd_work_group_size` states.
std::optional<Shape> requiredBlockOf(const llvm::Function &kernel);

/// Whether the call ends the kernel, as a failed assertion does.
bool aborts(const llvm::CallBase &call);

/// Whether the call moves memory in a way that has no model, as textures and bulk copies do.
bool hasUnmodelledAccess(const llvm::CallBase &call);

/// Whether the call is work for the tensor cores.
bool multipliesMatrices(const llvm::CallBase &call);

/// Turns a call of the vendor's math library that indices may pass through into plain IR, and
/// marks the rest of that library as free of effects.
void lowerLibraryCall(llvm::CallBase &call);

} // namespace lanelint
