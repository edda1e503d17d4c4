#include "passes/cpu/loops/LoopSlice.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

namespace lanelint {

using namespace llvm;

namespace {

constexpr unsigned kDeepestContext = 12;
constexpr unsigned kMostGuards = 16;

CallInst *opaqueCall(Type &result, ArrayRef<Value *> arguments, BasicBlock::iterator before) {
  IRBuilder<> builder(before->getParent(), before);
  const FunctionCallee callee = before->getModule()->getOrInsertFunction(
      "lanelint.opaque", FunctionType::get(&result, /*isVarArg=*/true));
  CallInst *call = builder.CreateCall(callee, arguments);
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

class Slicer {
public:
  Slicer(const Loop &loop, const DominatorTree &dominators)
      : loop_(loop), dominators_(dominators), source_(*loop.getHeader()->getParent()),
        slice_(*Function::Create(FunctionType::get(Type::getVoidTy(source_.getContext()),
                                                   source_.getFunctionType()->params(), false),
                                 GlobalValue::ExternalLinkage, "lanelint.slice",
                                 source_.getParent())),
        entry_(*BasicBlock::Create(source_.getContext(), "", &slice_)) {}

  Function &build() {
    slice_.setAttributes(source_.getAttributes().removeAttributesAtIndex(
        source_.getContext(), AttributeList::ReturnIndex));
    slice_.removeFnAttr(Attribute::Memory);
    slice_.removeFnAttr(Attribute::NoReturn);
    for (auto [from, to] : zip(source_.args(), slice_.args())) {
      to.setName(from.getName());
      to.removeAttr(Attribute::Returned);
      map_[&from] = &to;
    }
    // Until they are remapped, the copied branches count as further ways into the loop.
    map_[loop_.getLoopPreheader()] = &entry_;
    SmallVector<BasicBlock *> blocks;
    for (const BasicBlock *block : loop_.blocks()) {
      blocks.push_back(CloneBasicBlock(block, map_, "", &slice_));
      map_[block] = blocks.back();
    }
    BranchInst::Create(blocks.front(), &entry_);
    copyExits();
    for (const BasicBlock *block : loop_.blocks())
      for (const Instruction &instruction : *block)
        for (const Value *operand : instruction.operand_values())
          bring(operand, 0);
    keepVariablesAlive();
    copyGuards();
    remapInstructionsInBlocks(blocks, map_);
    for (BasicBlock *block : blocks)
      if (auto *invoke = dyn_cast<InvokeInst>(block->getTerminator()))
        changeToCall(invoke);
    return slice_;
  }

private:
  [[nodiscard]] BasicBlock::iterator entryEnd() const {
    return entry_.getTerminator()->getIterator();
  }

  /// Each exit uses what the loop handed to it, and returns.
  void copyExits() {
    SmallVector<BasicBlock *> exits;
    loop_.getUniqueExitBlocks(exits);
    for (const BasicBlock *exit : exits) {
      BasicBlock *copy = BasicBlock::Create(source_.getContext(), "", &slice_);
      map_[exit] = copy;
      const auto end = ReturnInst::Create(source_.getContext(), copy)->getIterator();
      // Distinct exits must not be folded into one.
      opaqueCall(*Type::getVoidTy(source_.getContext()),
                 ConstantInt::get(Type::getInt32Ty(source_.getContext()), slice_.size()), end);
      for (const PHINode &phi : exit->phis()) {
        if (exit->isEHPad() || !all_of(phi.blocks(), [&](auto *b) { return loop_.contains(b); }))
          break;
        for (const Value *operand : phi.operand_values())
          bring(operand, 0);
        Instruction *kept = phi.clone();
        kept->insertInto(copy, copy->begin());
        RemapInstruction(kept, map_, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
        keepAlive(*kept, end);
      }
    }
  }

  /// A local number that stayed in memory, such as OpenMP's partial sum, is used after the loop.
  void keepVariablesAlive() {
    for (Instruction &instruction : entry_)
      if (auto *local = dyn_cast<AllocaInst>(&instruction);
          local && local->getAllocatedType()->isFloatingPointTy() && !local->isArrayAllocation())
        for (BasicBlock &block : slice_)
          if (auto *end = dyn_cast<ReturnInst>(block.getTerminator()))
            keepAlive(*IRBuilder<>(end).CreateLoad(local->getAllocatedType(), local),
                      end->getIterator());
  }

  void copyGuards() {
    const DomTreeNode *node = dominators_[loop_.getHeader()]->getIDom();
    for (unsigned step = 0; node && step < kMostGuards; ++step, node = node->getIDom()) {
      const auto *branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
      const auto *test =
          branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
      for (unsigned way = 0; test && way < 2; ++way)
        if (dominators_.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(way)),
                                  loop_.getHeader()) &&
            // Only arithmetic is copied faithfully: two loads of one place may have differed.
            none_of(test->operand_values(),
                    [](const Value *v) { return v->getType()->isPointerTy(); }) &&
            all_of(test->operand_values(),
                   [&](const Value *v) { return isa<Constant>(v) || map_.count(v); })) {
          IRBuilder<> builder(entry_.getTerminator());
          Value *holds = bring(test, 0);
          builder.CreateAssumption(way == 0 ? holds : builder.CreateNot(holds));
        }
    }
  }

  /// Gives the slice a value that is defined before the loop.
  Value *bring(const Value *value, unsigned depth) {
    const auto *instruction = dyn_cast<Instruction>(value);
    if (const auto known = map_.find(value); known != map_.end())
      return known->second;
    if (!instruction)
      return const_cast<Value *>(value);
    Value *copy = nullptr;
    if (depth < kDeepestContext &&
        isa<BinaryOperator, CastInst, GetElementPtrInst, CmpInst, SelectInst, FreezeInst,
            AllocaInst, LoadInst, MinMaxIntrinsic>(instruction)) {
      Instruction *clone = instruction->clone();
      for (Use &operand : clone->operands())
        operand = bring(operand, depth + 1);
      clone->insertBefore(entryEnd());
      copy = clone;
    } else {
      copy = standIn(*instruction, depth);
    }
    copy->setName(value->getName());
    map_[value] = copy;
    return copy;
  }

  /// An unknown value, which as a pointer still points into the same object.
  Value *standIn(const Instruction &instruction, unsigned depth) {
    SmallVector<const Value *> objects;
    if (instruction.getType()->isPointerTy())
      getUnderlyingObjects(&instruction, objects);
    if (objects.size() == 1 && objects.front() != &instruction && depth < 2 * kDeepestContext &&
        dominators_.dominates(objects.front(), &instruction)) {
      Value *base = bring(objects.front(), depth + 1);
      Value *offset = opaqueValue(*Type::getInt64Ty(source_.getContext()), entryEnd());
      return GetElementPtrInst::Create(Type::getInt8Ty(source_.getContext()), base, offset, "",
                                       entryEnd());
    }
    CallInst *call = opaqueCall(*instruction.getType(), {}, entryEnd());
    if (isNoAliasCall(&instruction))
      call->addRetAttr(Attribute::NoAlias);
    return call;
  }

  const Loop &loop_;
  const DominatorTree &dominators_;
  Function &source_;
  Function &slice_;
  BasicBlock &entry_;
  ValueToValueMapTy map_;
};

} // namespace

ScratchFunction::~ScratchFunction() {
  analyses_.clear(function_, function_.getName());
  function_.eraseFromParent();
}

ScratchFunction sliceLoop(const Loop &loop, FunctionAnalysisManager &analyses) {
  const auto &dominators =
      analyses.getResult<DominatorTreeAnalysis>(*loop.getHeader()->getParent());
  Function &slice = Slicer(loop, dominators).build();
  removeUnreachableBlocks(slice);
  return {slice, analyses};
}

Loop *loopOfSlice(Function &slice, FunctionAnalysisManager &analyses) {
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(slice);
  Loop *loop = loops.empty() ? nullptr : *loops.begin();
  return loop && loop->isLoopSimplifyForm() ? loop : nullptr;
}

void reoptimize(Function &slice, FunctionAnalysisManager &analyses) {
  analyses.invalidate(slice, PreservedAnalyses::none());
  FunctionPassManager passes;
  const auto tidy = [&] {
    passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
    passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    passes.addPass(SimplifyCFGPass());
  };
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  tidy();
  LoopPassManager hoist;
  hoist.addPass(LoopRotatePass());
  hoist.addPass(LICMPass(LICMOptions()));
  passes.addPass(createFunctionToLoopPassAdaptor(std::move(hoist), /*UseMemorySSA=*/true));
  passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  tidy();
  passes.addPass(LoopSimplifyPass());
  passes.addPass(LCSSAPass());
  passes.run(slice, analyses);
}

Value *opaqueValue(Type &type, BasicBlock::iterator before) { return opaqueCall(type, {}, before); }

void keepAlive(Value &value, BasicBlock::iterator before) {
  opaqueCall(*Type::getVoidTy(value.getContext()), &value, before);
}

} // namespace lanelint
