#include "passes/intrinsics/Flatten.h"

#include "passes/Assertions.h"
#include "passes/intrinsics/MemoryOp.h"
#include "passes/intrinsics/Origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

/// In instructions.
constexpr unsigned kLargestCallee = 1500;
constexpr unsigned kMostGrowth = 6000;
constexpr unsigned kWrapperSize = 40;

using Functions = SetVector<const Function *>;

Functions vectorFunctions(const Module &module) {
  Functions found;
  for (const Function &function : module)
    if (any_of(instructions(function), reachesIntoArray))
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (const User *user : found[next]->users())
      if (const auto *call = dyn_cast<CallBase>(user))
        found.insert(call->getFunction());
  return found;
}

bool isUsers(const Function &function, const SourceMap &source) {
  DISubprogram *program = function.getSubprogram();
  return program &&
         source.userFrame(DILocation::get(function.getContext(), program->getLine(), 0, program));
}

void promote(Function &function) {
  DominatorTree dominators(function);
  for (;;) {
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *local = dyn_cast<AllocaInst>(&instruction);
          local && !local->getAllocatedType()->isArrayTy() && isAllocaPromotable(local))
        variables.push_back(local);
    if (variables.empty())
      return;
    PromoteMemToReg(variables, dominators);
  }
}

/// Whether a call only computes with vectors, so that it can matter to nothing but a mask.
bool isArithmetic(const CallBase &call) {
  return call.getType()->isVectorTy() &&
         none_of(call.args(), [](const Use &use) { return use->getType()->isPointerTy(); });
}

class Inliner {
public:
  Inliner(const Origins &origins, bool masks) : origins_(origins), masks_(masks) {}

  Root &flatten(Function &function) {
    const auto [entry, added] = done_.try_emplace(&function, Root{&function});
    Root &root = entry->second;
    if (!added)
      return root;
    open_.insert(&function);
    origins_.markFields(function);
    removeUnreachableBlocks(function);
    promote(function);
    SmallVector<CallBase *> calls;
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        calls.push_back(call);
    unsigned growth = 0;
    // Last first, since inlining moves all that follows the call to a new block.
    for (CallBase *call : reverse(calls))
      inlineCall(*call, root, growth);
    removeUnreachableBlocks(function);
    promote(function);
    Origins::markContainer(function);
    open_.erase(&function);
    sizes_[&function] = function.getInstructionCount();
    order.push_back(&root);
    return root;
  }

  std::vector<Root *> order;

private:
  void inlineCall(CallBase &call, Root &caller, unsigned &growth) {
    Function &callee = *call.getCalledFunction();
    if (callee.isDeclaration() || open_.contains(&callee) || call.doesNotReturn() ||
        allocatorOf(call))
      return;
    Root &inner = flatten(callee);
    inner.isHelper = callee.isDiscardableIfUnused();
    for (const Use &argument : call.args()) {
      const Value *value = argument.get();
      while (isa<CastInst>(value))
        value = cast<CastInst>(value)->getOperand(0);
      if (isa<LoadInst, Argument>(value))
        inner.passedOn.insert(argument.getOperandNo());
    }
    const unsigned size = sizes_.lookup(&callee);
    if (size > kLargestCallee || (size > kWrapperSize && growth > kMostGrowth) ||
        (isArithmetic(call) && !masks_ && size > 3))
      return;
    InlineFunctionInfo info;
    if (!InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
      return;
    growth += size;
    caller.inlined.insert(&callee);
    caller.inlined.insert_range(inner.inlined);
  }

  const Origins &origins_;
  bool masks_;
  std::map<const Function *, Root> done_;
  DenseMap<const Function *, unsigned> sizes_;
  DenseSet<const Function *> open_;
};

} // namespace

Flattened flatten(const Module &module, const SourceMap &source) {
  Functions needed = vectorFunctions(module);
  needed.remove_if([&](const Function *function) { return !isUsers(*function, source); });
  if (needed.empty())
    return {};
  const Functions users = needed;
  bool masks = false;
  for (size_t next = 0; next < needed.size(); ++next)
    for (const Instruction &instruction : instructions(*needed[next]))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction()) {
        needed.insert(call->getCalledFunction());
        const std::optional<MemoryOp> op = memoryOp(*call);
        masks |= op && op->mask;
      }

  ValueToValueMapTy map;
  Flattened made{CloneModule(module, map, [&](const GlobalValue *global) {
    return !isa<Function>(global) || needed.contains(cast<Function>(global));
  })};
  switchAssertions(*made.module, true);
  const Origins origins(module);
  Inliner inliner(origins, masks);
  DenseSet<const Function *> copies;
  for (const Function *function : users)
    copies.insert(inliner.flatten(*cast<Function>(map[function])).function);
  for (Root *root : inliner.order)
    if (copies.contains(root->function))
      made.roots.push_back(std::move(*root));
  return made;
}

} // namespace lanelint::intrinsics
