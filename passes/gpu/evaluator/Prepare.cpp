#include "passes/gpu/evaluator/Prepare.h"

#include "core/Target.h"
#include "passes/gpu/dialects/Dialects.h"
#include "passes/gpu/evaluator/AddressSpace.h"
#include "passes/gpu/evaluator/Builtins.h"
#include "passes/gpu/evaluator/Lowering.h"
#include "passes/gpu/evaluator/Transfers.h"
#include "passes/gpu/evaluator/Unroll.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Inliner.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/InstSimplifyPass.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

#include <llvm/Analysis/CFG.h>

namespace lanelint {

using namespace llvm;

namespace {

/// SROA splits `v = p[i]; v.x += 1; p[i] = v` by field, and CSE would then drop the stores of the
/// fields that did not change. nvcc moves the struct whole, so those stores must stay.
struct KeepCopiesPass : PassInfoMixin<KeepCopiesPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    for (Instruction &instruction : instructions(function)) {
      auto *load =
          isa<StoreInst>(instruction) ? dyn_cast<LoadInst>(instruction.getOperand(0)) : nullptr;
      if (load && !load->getType()->isPointerTy() && !mayBePrivate(*instruction.getOperand(1)))
        instruction.setOperand(0, new FreezeInst(load, "", instruction.getIterator()));
    }
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

/// Cleans up without folding one branch into another or into a select.
FunctionPassManager tidyPasses() {
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  passes.addPass(KeepCopiesPass());
  passes.addPass(EarlyCSEPass());
  passes.addPass(InstSimplifyPass());
  passes.addPass(
      SimplifyCFGPass(SimplifyCFGOptions().setSimplifyCondBranch(false).speculateBlocks(false)));
  return passes;
}

FunctionPassManager hoistPasses(bool rotate) {
  LoopPassManager loopPasses;
  if (rotate)
    loopPasses.addPass(LoopRotatePass());
  loopPasses.addPass(LICMPass(LICMOptions()));
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(std::move(loopPasses), /*UseMemorySSA=*/true));
  return passes;
}

FunctionPassManager optimizePasses() {
  FunctionPassManager passes;
  passes.addPass(SimplifyCFGPass());
  passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  passes.addPass(KeepCopiesPass());
  passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  passes.addPass(InstSimplifyPass());
  passes.addPass(
      SimplifyCFGPass(SimplifyCFGOptions().hoistCommonInsts(true).sinkCommonInsts(true)));
  passes.addPass(ADCEPass());
  return passes;
}

/// A switch whose cases are complete gets a default that is unreachable, which would look like a
/// way out of the loop around it. This makes its last case the default.
void dropUnreachableDefaults(Function &function) {
  for (BasicBlock &block : function)
    if (auto *choice = dyn_cast<SwitchInst>(block.getTerminator());
        choice && choice->getNumCases() > 0 && choice->defaultDestUnreachable()) {
      const auto last = std::prev(choice->case_end());
      choice->getDefaultDest()->removePredecessor(&block);
      choice->setDefaultDest(last->getCaseSuccessor());
      choice->removeCase(last);
    }
  EliminateUnreachableBlocks(function);
}

/// Hoisting and merging drop an instruction's source line. This puts it back.
class LineKeeper {
public:
  explicit LineKeeper(Function &function) : function_(function) {
    for (Instruction &instruction : instructions(function))
      if (instruction.mayReadOrWriteMemory() && hasLine(instruction)) {
        lines_.emplace_back(&instruction, instruction.getDebugLoc());
        if (auto *store = dyn_cast<StoreInst>(&instruction))
          stores_[store->getPointerOperand()].push_back(lines_.size() - 1);
      }
  }

  void restore() {
    for (const auto &[value, line] : lines_)
      if (auto *instruction = cast_or_null<Instruction>(value);
          instruction && !hasLine(*instruction))
        instruction->setDebugLoc(line);
    // A store that was moved out of a loop is a new instruction, in place of one that is gone.
    for (Instruction &instruction : instructions(function_))
      if (auto *store = dyn_cast<StoreInst>(&instruction); store && !hasLine(instruction))
        for (const size_t index : stores_.lookup(store->getPointerOperand()))
          if (!lines_[index].first)
            store->setDebugLoc(lines_[index].second);
    // A location that was kept in a register over a loop is loaded by a new instruction.
    for (Instruction &instruction : instructions(function_))
      if (const Value *address = getLoadStorePointerOperand(&instruction);
          address && !hasLine(instruction))
        for (const User *user : (isa<Instruction>(address) ? address : &instruction)->users())
          if (const auto *other = dyn_cast<Instruction>(user); other && hasLine(*other))
            instruction.setDebugLoc(other->getDebugLoc());
  }

private:
  static bool hasLine(const Instruction &instruction) {
    const DebugLoc &line = instruction.getDebugLoc();
    return line && line.getLine() != 0 && line.getCol() != 0;
  }

  Function &function_;
  std::vector<std::pair<WeakVH, DebugLoc>> lines_;
  /// By address, into those.
  DenseMap<const Value *, SmallVector<size_t, 2>> stores_;
};

} // namespace

struct KernelPreparer::Pipelines {
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager calls;
  ModuleAnalysisManager modules;

  Pipelines() {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(calls);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, calls, modules);
  }

  void changed(Function &function) { functions.invalidate(function, PreservedAnalyses::none()); }

  void run(FunctionPassManager passes, Function &function) {
    LineKeeper lines(function);
    passes.run(function, functions);
    lines.restore();
  }

  /// The evaluator needs natural loops with one way in, whose values leave through phis.
  void canonicalize(Function &function) {
    dropUnreachableDefaults(function);
    changed(function);
    FunctionPassManager passes;
    ReversePostOrderTraversal<const Function *> order(&function);
    if (containsIrreducibleCFG<const BasicBlock *>(order,
                                                   functions.getResult<LoopAnalysis>(function))) {
      passes.addPass(LowerSwitchPass());
      passes.addPass(FixIrreduciblePass());
    }
    passes.addPass(LoopSimplifyPass());
    passes.addPass(LCSSAPass());
    passes.run(function, functions);
  }
};

KernelPreparer::KernelPreparer(Module &module, const Target &target)
    : target_(target), pipelines_(std::make_unique<Pipelines>()) {
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    function.setComdat(nullptr);
    function.setLinkage(isKernel(function) ? GlobalValue::ExternalLinkage
                                           : GlobalValue::InternalLinkage);
    if (!isKernel(function))
      function.addFnAttr(Attribute::AlwaysInline);
  }
  for (Function &function : module)
    lowerCalls(function);

  FunctionPassManager early;
  early.addPass(LowerExpectIntrinsicPass());
  early.addPass(tidyPasses());
  ModuleInlinerWrapperPass inliner;
  inliner.getPM().addPass(createCGSCCToFunctionPassAdaptor(tidyPasses()));
  ModulePassManager passes;
  passes.addPass(GlobalDCEPass());
  passes.addPass(createModuleToFunctionPassAdaptor(std::move(early)));
  passes.addPass(std::move(inliner));
  passes.run(module, pipelines_->modules);
}

KernelPreparer::~KernelPreparer() = default;

void KernelPreparer::toControlForm(Function &kernel) {
  lowerTransfers(kernel);
  settleSubGroups(kernel, target_);
  cutAborts(kernel);
  threadShortCircuits(kernel);
  lowerAggregates(kernel, target_);
  pipelines_->changed(kernel);
  // The evaluator works on scalars, and OpenCL computes indices in vectors too.
  if (kernel.hasMetadata(kOpenClMark)) {
    FunctionPassManager passes;
    passes.addPass(ScalarizerPass());
    pipelines_->run(std::move(passes), kernel);
  }
  pipelines_->run(tidyPasses(), kernel);
  pipelines_->run(hoistPasses(/*rotate=*/false), kernel);
  pipelines_->canonicalize(kernel);
}

Function &KernelPreparer::copyInMemoryForm(Function &kernel) {
  ValueToValueMapTy map;
  Function &copy = *CloneFunction(&kernel, map);
  pinWideAccesses(copy);
  pipelines_->run(optimizePasses(), copy);
  pipelines_->run(hoistPasses(/*rotate=*/true), copy);
  // Each round can make the trip counts of the next level constant.
  constexpr unsigned kRounds = 4;
  for (unsigned round = 0; round < kRounds; ++round) {
    pipelines_->canonicalize(copy);
    if (!unrollConstantLoops(copy, pipelines_->functions))
      break;
    pipelines_->run(optimizePasses(), copy);
  }
  pipelines_->canonicalize(copy);
  unrollSharedLoops(copy, pipelines_->functions);
  pipelines_->run(optimizePasses(), copy);
  FunctionPassManager deadStores;
  deadStores.addPass(DSEPass());
  pipelines_->run(std::move(deadStores), copy);
  pipelines_->canonicalize(copy);
  return copy;
}

void KernelPreparer::discard(Function &function) {
  pipelines_->functions.clear(function, function.getName());
  function.deleteBody();
}

} // namespace lanelint
