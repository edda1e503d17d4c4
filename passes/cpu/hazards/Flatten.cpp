#include "passes/cpu/hazards/Flatten.h"

#include "passes/cpu/hazards/MemoryOp.h"
#include "passes/cpu/hazards/Origins.h"
#include "passes/source/Assertions.h"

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
constexpr unsigned kLargestCallee = 2500;
constexpr unsigned kMostGrowth = 6000;
constexpr unsigned kWrapperSize = 40;
/// How many calls through pointers one function has inlined.
constexpr unsigned kMostResolved = 32;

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

/// Where Clang sees the array behind a cast, it gives the access the array's own alignment. The
/// cast still claims more, and GCC takes it at its word.
void restoreClaims(Function &function, const SourceMap &source) {
  for (Instruction &instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(instruction) || !reachesIntoArray(instruction))
      continue;
    const MemoryOp op = *memoryOp(instruction);
    const Location where = source.place(instruction);
    const AccessSite *site = source.access(where, {op.writes, false, op.bytes});
    if (site && site->anchor == where && site->bytes == op.bytes && !site->inSystemMacro &&
        site->claimedAlignment > op.alignment)
      setLoadStoreAlignment(&instruction, Align(site->claimedAlignment));
  }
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
  Inliner(const Module &original, bool masks) : origins_(original), masks_(masks) {
    for (const Function &function : original)
      if (function.hasAddressTaken())
        passed_.insert(function.getName());
  }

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
    for (unsigned resolved = 0; !calls.empty();)
      for (CallBase *call : inlineCall(*calls.pop_back_val(), root, growth))
        // A function that was passed by pointer may be known now.
        if (const Function *callee = call->getCalledFunction();
            callee && passed_.contains(callee->getName()) && resolved++ < kMostResolved)
          calls.push_back(call);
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
  /// Returns the calls that came with the callee.
  SmallVector<CallBase *, 8> inlineCall(CallBase &call, Root &caller, unsigned &growth) {
    Function &callee = *call.getCalledFunction();
    if (callee.isDeclaration() || open_.contains(&callee) || call.doesNotReturn() ||
        allocatorOf(call))
      return {};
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
      return {};
    InlineFunctionInfo info;
    if (!InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false).isSuccess())
      return {};
    growth += size;
    caller.inlined.insert(&callee);
    caller.inlined.insert_range(inner.inlined);
    return info.InlinedCallSites;
  }

  Origins origins_;
  DenseSet<StringRef> passed_;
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
        for (const Value *operand : call->operand_values())
          if (const auto *function = dyn_cast<Function>(operand))
            needed.insert(function);
        const std::optional<MemoryOp> op = memoryOp(*call);
        masks |= op && op->mask;
      }

  ValueToValueMapTy map;
  Flattened made{CloneModule(module, map, [&](const GlobalValue *global) {
    return !isa<Function>(global) || needed.contains(cast<Function>(global));
  })};
  switchAssertions(*made.module, true);
  for (const Function *function : users)
    restoreClaims(*cast<Function>(map[function]), source);
  // Inlining would fold a load of a constant table away, even one that overruns it.
  const auto tables = to_vector(make_pointer_range(
      make_filter_range(made.module->globals(), std::mem_fn(&GlobalVariable::isConstant))));
  for (GlobalVariable *table : tables)
    table->setConstant(false);
  Inliner inliner(module, masks);
  DenseSet<const Function *> copies;
  for (const Function *function : users)
    copies.insert(inliner.flatten(*cast<Function>(map[function])).function);
  for (GlobalVariable *table : tables)
    table->setConstant(true);
  for (Root *root : inliner.order)
    if (copies.contains(root->function))
      made.roots.push_back(std::move(*root));
  return made;
}

} // namespace lanelint::intrinsics
