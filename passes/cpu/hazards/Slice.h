// The part of a function that decides its branches and addresses, in a form that is quick to run.
#pragma once

#include "passes/cpu/hazards/MemoryOp.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lanelint::intrinsics {

struct Step {
  llvm::Instruction *instruction = nullptr;
  /// Indices into `Slice::values`. Slot 0 stands for all that is left out.
  unsigned slot = 0;
  llvm::SmallVector<unsigned, 3> operands;
  std::optional<MemoryOp> memory;
  unsigned pointer = 0;
  unsigned mask = 0;
  /// Its address has no variable index, so it names a field and not an element.
  bool isField = false;
  /// The innermost loop around it.
  const llvm::Loop *loop = nullptr;
  /// For an address: a constant, and what each operand is multiplied by.
  std::int64_t offset = 0;
  llvm::SmallVector<std::int64_t, 3> scales;
};

struct Block {
  const llvm::BasicBlock *source = nullptr;
  const llvm::Loop *loop = nullptr;
  std::vector<Step> phis;
  /// The last is the terminator.
  std::vector<Step> steps;
  llvm::SmallVector<const Block *, 2> successors;
  /// For each successor, whether going there leaves `loop`, at once or after the cleanups.
  llvm::SmallVector<bool, 2> exits;
  /// Every path from it ends in a failed assertion, an abort or a throw.
  bool doomed = false;
};

struct Slice {
  explicit Slice(llvm::Function &sliced);

  [[nodiscard]] const Block &block(const llvm::BasicBlock *source) const {
    return blocks[blockIndex.lookup(source)];
  }

  llvm::Function &function;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  std::vector<Block> blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> blockIndex;
  std::vector<llvm::Value *> values{nullptr};
  /// The loops that hold a vector access, inner ones first.
  std::vector<const llvm::Loop *> vectorLoops;
  bool hasAlignedAccess = false;
  /// A vector access starts at a local or global variable.
  bool hasDeclaredArray = false;
};

} // namespace lanelint::intrinsics
