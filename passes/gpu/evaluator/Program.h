// A kernel, laid out once so that sample warps can run over it quickly.
#pragma once

#include "passes/gpu/evaluator/AddressSpace.h"
#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

namespace lanelint {

struct Target;

/// The index of a register of the evaluator.
using Slot = unsigned;
inline constexpr unsigned kNone = ~0U;

struct Program {
  /// Only what these depend on is computed.
  enum class Goal : std::uint8_t { Branches, Accesses, Hazards };

  /// A global or shared access as the hardware sees it. For hazards, also one of a local array.
  struct Access {
    const llvm::Instruction *instruction;
    MemoryOperation operation;
    unsigned block;
  };

  struct Index {
    unsigned width;
    /// The size that it counts in.
    std::uint64_t scale;
    /// The length of the dimension of a shared array that it indexes, or 0.
    std::uint64_t extent;
  };

  struct Step {
    const llvm::Instruction *instruction = nullptr;
    /// kNone if the value is not needed.
    Slot result = kNone;
    /// For a memory operation: the address, then the value of a store to private memory or the
    /// other address of a copy.
    llvm::SmallVector<Slot, 3> operands;
    Builtin builtin;
    std::optional<MemoryOperation> memory;
    Region origin = Region::Global;
    unsigned access = kNone;
    /// For an address computation: one for each operand after the base, and the constant part.
    llvm::SmallVector<Index, 2> indices;
    std::uint64_t offset = 0;
  };

  /// A phi has two registers: its value, and after that the one where incoming values gather.
  struct Phi {
    const llvm::PHINode *node;
    Slot slot;
    /// It grows by the same amount in each iteration, so iterations can be skipped.
    bool affine = false;
  };

  struct Edge {
    unsigned to;
    /// One for each phi of the target.
    llvm::SmallVector<Slot, 2> incoming;
  };

  struct Block {
    const llvm::BasicBlock *block = nullptr;
    llvm::SmallVector<Phi, 2> phis;
    std::vector<Step> steps;
    Slot condition = kNone;
    /// In the order of the terminator's successors.
    llvm::SmallVector<Edge, 2> edges;
    unsigned dominator = kNone;
    /// The first block that all ways from here pass through.
    unsigned rejoin = kNone;
    /// The innermost loop around it.
    unsigned loop = kNone;
    unsigned cost = 0;
    /// It ends a loop when a floating-point result converges or escapes, which is up to each lane.
    bool awaitsResult = false;
  };

  struct Loop {
    const llvm::Loop *loop = nullptr;
    unsigned header = 0;
    /// Its own blocks, and the headers of the loops directly inside, in execution order.
    std::vector<unsigned> body;
    /// A comparison that ends the loop, and whose sides draw together at a steady pace.
    const llvm::ICmpInst *exitTest = nullptr;
    /// The distance between those sides involves nothing that was loaded, even if each side does.
    bool fixedDistance = false;
    /// How many iterations to run before sampling.
    unsigned quota = 0;
  };

  Program(llvm::Function &kernel, Goal wanted, const Target &target);

  /// The blocks that run between a branch and the place where its lanes rejoin.
  [[nodiscard]] std::vector<unsigned> regionOf(unsigned block) const;

  /// Whether a block can leave its innermost loop.
  [[nodiscard]] bool exitsLoop(const Block &block) const {
    return block.loop != kNone && loops[block.loop].loop->isLoopExiting(block.block);
  }

  llvm::Function &function;
  Goal goal;
  llvm::DominatorTree dominators;
  llvm::PostDominatorTree postDominators;
  llvm::LoopInfo loopInfo;
  /// Addresses are handed out as they are first needed.
  mutable AddressSpace memory;

  /// In reverse post-order.
  std::vector<Block> blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> blockIndex;
  std::vector<Loop> loops;
  /// As Loop::body, for the kernel itself.
  std::vector<unsigned> body;
  std::vector<Access> accesses;
  llvm::DenseMap<const llvm::Value *, Slot> slots;
  /// The constants, parameters and local arrays, which are set before a warp runs.
  std::vector<const llvm::Value *> inputs;
  unsigned slotCount = 0;
  /// For the goal of accesses: the instructions that the compiler does not fold away.
  llvm::DenseSet<const llvm::Instruction *> issued;
};

} // namespace lanelint
