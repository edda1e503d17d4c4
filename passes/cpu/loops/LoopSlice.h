// A copy of one loop in a function of its own, to experiment on. Cloning the whole function for
// each loop would cost the square of its size.
#pragma once

#include <llvm/IR/PassManager.h>

namespace llvm {
class Loop;
} // namespace llvm

namespace lanelint {

/// A function that is removed from its module, and from the caches, when this goes.
class ScratchFunction {
public:
  ScratchFunction(llvm::Function &function, llvm::FunctionAnalysisManager &analyses)
      : function_(function), analyses_(analyses) {}
  ~ScratchFunction();
  ScratchFunction(const ScratchFunction &) = delete;
  ScratchFunction &operator=(const ScratchFunction &) = delete;

  llvm::Function &operator*() const { return function_; }

private:
  llvm::Function &function_;
  llvm::FunctionAnalysisManager &analyses_;
};

/// Copies an innermost loop in simplified form, with the parameters, the arithmetic that leads up
/// to it and the guards around it. The rest of its function becomes opaque.
ScratchFunction sliceLoop(const llvm::Loop &loop, llvm::FunctionAnalysisManager &analyses);

/// The loop of a slice; null if nothing is left of it.
llvm::Loop *loopOfSlice(llvm::Function &slice, llvm::FunctionAnalysisManager &analyses);

/// Lets the optimizer draw the consequences of a change to a slice.
void reoptimize(llvm::Function &slice, llvm::FunctionAnalysisManager &analyses);

/// Inserts a call that yields a value of which nothing is known.
llvm::Value *opaqueValue(llvm::Type &type, llvm::BasicBlock::iterator before);

/// Inserts a call that keeps a value from being optimized away.
void keepAlive(llvm::Value &value, llvm::BasicBlock::iterator before);

} // namespace lanelint
