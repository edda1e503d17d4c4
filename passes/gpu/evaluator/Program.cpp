#include "passes/gpu/evaluator/Program.h"

#include "core/Target.h"
#include "passes/gpu/evaluator/Folding.h"
#include "passes/gpu/evaluator/Operations.h"
#include "passes/gpu/evaluator/Widening.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// The steps that one entry into a loop should take, and the bounds on its iterations.
constexpr std::uint64_t kLoopSteps = 12000;
constexpr std::uint64_t kFewestIterations = 4;
constexpr std::uint64_t kMostIterations = 34;

const Value *conditionOf(const BasicBlock &block) {
  const Instruction *end = block.getTerminator();
  return isa<BranchInst, SwitchInst>(end) && end->getNumSuccessors() > 1 ? end->getOperand(0)
                                                                         : nullptr;
}

/// The tests that a condition joins with `&&` and `||`.
SmallVector<const Value *, 2> testsIn(const Value *condition) {
  SmallVector<const Value *, 2> tests;
  const Value *a = nullptr;
  const Value *b = nullptr;
  if (condition && match(condition, m_LogicalOp(m_Value(a), m_Value(b)))) {
    tests = testsIn(a);
    tests.append(testsIn(b));
  } else if (condition) {
    tests.push_back(condition);
  }
  return tests;
}

class Builder {
public:
  Builder(Program &program, const Target &target)
      : program_(program), library_(program.function.getParent()->getTargetTriple()),
        libraryInfo_(library_), assumptions_(program.function),
        evolution_(program.function, libraryInfo_, assumptions_, program.dominators,
                   program.loopInfo),
        countAccesses_(program.goal != Program::Goal::Branches) {
    // What is joined whatever its alignment claims none.
    if (countAccesses_)
      wide_ = findWideAccesses(program.function, evolution_, program.memory, target,
                               target.unalignedGlobal && program.goal == Program::Goal::Accesses);
  }

  void build() {
    for (const BasicBlock *block : ReversePostOrderTraversal<Function *>(&program_.function)) {
      program_.blockIndex[block] = program_.blocks.size();
      program_.blocks.push_back({.block = block});
    }
    findNeededValues();
    for (const Loop *loop : program_.loopInfo.getLoopsInPreorder()) {
      loopIndex_[loop] = program_.loops.size();
      program_.loops.push_back({.loop = loop,
                                .header = program_.blockIndex.at(loop->getHeader()),
                                .exitTest = findExitTest(*loop)});
      program_.loops.back().fixedDistance = hasFixedDistance(program_.loops.back().exitTest);
    }
    for (unsigned index = 0; index < program_.blocks.size(); ++index)
      buildBlock(index);
    setQuotas();
    if (program_.goal == Program::Goal::Accesses)
      program_.issued = findIssued(program_, evolution_);
  }

private:
  /// The access that an instruction stands for, if it is to be counted.
  [[nodiscard]] std::optional<MemoryOperation> countedAccess(const Instruction &instruction) const {
    auto operation = countAccesses_ ? memoryOperation(instruction) : std::nullopt;
    // A copy may fill with zeros in place of reading, and a matrix load ignores some addresses.
    if (!operation ||
        (program_.goal == Program::Goal::Hazards && operation->transfer != Transfer::Plain))
      return std::nullopt;
    const Region origin = originOf(*operation->address);
    if (const auto wide = wide_.find(&instruction); wide != wide_.end()) {
      operation->offset = wide->second.offset;
      operation->bytes = wide->second.bytes;
    }
    const bool isLocalArray = program_.goal == Program::Goal::Hazards &&
                              isa<AllocaInst>(getUnderlyingObject(operation->address, 0));
    const bool counted = operation->bytes != 0 &&
                         (origin == Region::Global || origin == Region::Shared || isLocalArray);
    return counted ? operation : std::nullopt;
  }

  void findNeededValues() {
    SmallVector<const Instruction *> work;
    const auto need = [&](const Value *value) {
      if (const auto *instruction = dyn_cast_or_null<Instruction>(value))
        if (needed_.insert(instruction).second)
          work.push_back(instruction);
    };
    DenseMap<const Value *, SmallVector<const Instruction *>> privateStores;
    const auto eachPrivateObject = [](const Value &address, auto visit) {
      SmallVector<const Value *> objects;
      if (mayBePrivate(address))
        getUnderlyingObjects(&address, objects, nullptr, 0);
      for_each(objects, visit);
    };
    for (const Program::Block &block : program_.blocks) {
      need(conditionOf(*block.block));
      for (const Instruction &instruction : *block.block) {
        if (const auto access = countedAccess(instruction)) {
          need(access->address);
          need(access->partner);
        }
        if (const auto *call = dyn_cast<CallBase>(&instruction);
            call && program_.goal == Program::Goal::Hazards &&
            (isa<AssumeInst>(call) || classifyCall(*call).waits != Builtin::Waits::Nobody))
          need(call);
        if (const auto *store = dyn_cast<StoreInst>(&instruction))
          eachPrivateObject(*store->getPointerOperand(),
                            [&](const Value *object) { privateStores[object].push_back(store); });
      }
    }
    while (!work.empty()) {
      const Instruction *next = work.pop_back_val();
      for_each(next->operand_values(), need);
      if (const auto *load = dyn_cast<LoadInst>(next))
        eachPrivateObject(*load->getPointerOperand(), [&](const Value *object) {
          for_each(std::exchange(privateStores[object], {}), need);
        });
    }
  }

  Slot slotOf(const Value *value) {
    const auto [entry, added] = program_.slots.try_emplace(value, program_.slotCount);
    if (added) {
      program_.slotCount += isa<PHINode>(value) ? 2 : 1;
      if (!isa<Instruction>(value) || isa<AllocaInst>(value))
        program_.inputs.push_back(value);
    }
    return entry->second;
  }

  void buildAddress(const GetElementPtrInst &element, Program::Step &step) {
    const DataLayout &layout = element.getDataLayout();
    step.operands.push_back(slotOf(element.getPointerOperand()));
    const Type *outer = nullptr;
    const bool shared = originOf(element) == Region::Shared;
    for (auto index = gep_type_begin(element); index != gep_type_end(element);
         outer = index.getIndexedType(), ++index) {
      const auto *constant = dyn_cast<ConstantInt>(index.getOperand());
      if (StructType *record = index.getStructTypeOrNull(); record && constant) {
        step.offset += layout.getStructLayout(record)->getElementOffset(constant->getZExtValue());
      } else if (!record) {
        step.operands.push_back(slotOf(index.getOperand()));
        step.indices.push_back(
            {std::min(index.getOperand()->getType()->getScalarSizeInBits(), 64U),
             index.getSequentialElementStride(layout),
             shared && outer && outer->isArrayTy() ? outer->getArrayNumElements() : 0});
      }
    }
  }

  void buildStep(const Instruction &instruction, unsigned block) {
    const auto counted = countedAccess(instruction);
    const bool needed = needed_.contains(&instruction);
    if ((!needed && !counted) || isa<AllocaInst>(instruction))
      return;
    Program::Step step{.instruction = &instruction, .memory = memoryOperation(instruction)};
    if (needed && !instruction.getType()->isVoidTy())
      step.result = slotOf(&instruction);
    if (counted) {
      step.access = program_.accesses.size();
      program_.accesses.push_back({&instruction, *counted, block});
    }
    if (step.memory) {
      step.origin = step.memory->sharedOffset ? Region::Shared : originOf(*step.memory->address);
      step.operands.push_back(slotOf(step.memory->address));
      if (counted && counted->partner)
        step.operands.push_back(slotOf(counted->partner));
      else if (needed && isa<StoreInst>(instruction))
        step.operands.push_back(slotOf(instruction.getOperand(0)));
    } else if (const auto *element = dyn_cast<GetElementPtrInst>(&instruction)) {
      buildAddress(*element, step);
    } else if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      step.builtin = classifyCall(*call);
      for (const Value *argument : call->args())
        step.operands.push_back(slotOf(argument));
    } else {
      for (const Value *operand : instruction.operand_values())
        step.operands.push_back(slotOf(operand));
    }
    program_.blocks[block].steps.push_back(std::move(step));
  }

  void buildBlock(unsigned index) {
    Program::Block &block = program_.blocks[index];
    const Loop *loop = program_.loopInfo.getLoopFor(block.block);
    const bool isHeader = loop && loop->getHeader() == block.block;
    if (loop)
      block.loop = loopIndex_.at(loop);
    bodyOf(loop).push_back(index);
    if (isHeader)
      bodyOf(loop->getParentLoop()).push_back(index);
    if (const auto *parent = program_.dominators[block.block]->getIDom())
      block.dominator = program_.blockIndex.at(parent->getBlock());
    if (const auto *node = program_.postDominators[block.block];
        node && node->getIDom() && node->getIDom()->getBlock())
      block.rejoin = program_.blockIndex.at(node->getIDom()->getBlock());

    for (const Instruction &instruction : *block.block) {
      block.cost += issueCost(instruction);
      const auto *phi = dyn_cast<PHINode>(&instruction);
      if (!phi)
        buildStep(instruction, index);
      else if (needed_.contains(phi))
        block.phis.push_back({phi, slotOf(phi), isHeader && stepsEvenly(*phi, *loop)});
    }
    if (const Value *condition = conditionOf(*block.block))
      block.condition = slotOf(condition);
    // A floating-point counter is compared as it is, and a result is computed first.
    block.awaitsResult = loop && loop->isLoopExiting(block.block) &&
                         any_of(testsIn(conditionOf(*block.block)), [](const Value *part) {
                           return isa<FCmpInst>(part) &&
                                  none_of(cast<FCmpInst>(part)->operand_values(), IsaPred<PHINode>);
                         });
    for (const BasicBlock *next : successors(block.block)) {
      block.edges.push_back({.to = program_.blockIndex.at(next)});
      for (const PHINode &phi : next->phis())
        if (needed_.contains(&phi))
          block.edges.back().incoming.push_back(slotOf(phi.getIncomingValueForBlock(block.block)));
    }
  }

  std::vector<unsigned> &bodyOf(const Loop *loop) {
    return loop ? program_.loops[loopIndex_.at(loop)].body : program_.body;
  }

  bool stepsEvenly(const Value &value, const Loop &loop) {
    return evolution_.isSCEVable(value.getType()) &&
           isLinear(evolution_.getSCEV(const_cast<Value *>(&value)), loop, evolution_);
  }

  const ICmpInst *findExitTest(const Loop &loop) {
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    for (const BasicBlock *block : exiting)
      for (const Value *part : testsIn(conditionOf(*block))) {
        const auto *test = dyn_cast<ICmpInst>(part);
        if (test && loop.contains(test) && loop.getLoopLatch() &&
            program_.dominators.dominates(block, loop.getLoopLatch()) &&
            all_of(test->operand_values(), [&](const Value *v) { return stepsEvenly(*v, loop); }))
          return test;
      }
    return nullptr;
  }

  bool hasFixedDistance(const ICmpInst *test) {
    const SCEV *distance = test ? evolution_.getMinusSCEV(evolution_.getSCEV(test->getOperand(0)),
                                                          evolution_.getSCEV(test->getOperand(1)))
                                : nullptr;
    return distance && !isa<SCEVCouldNotCompute>(distance) &&
           !SCEVExprContains(distance, [](const SCEV *part) {
             return isa<SCEVUnknown>(part) && isa<Instruction>(cast<SCEVUnknown>(part)->getValue());
           });
  }

  /// Inner loops come last in the list, so their cost is known when their parent is reached.
  void setQuotas() {
    std::vector<std::uint64_t> cost(program_.loops.size());
    for (unsigned index = program_.loops.size(); index-- > 0;) {
      Program::Loop &loop = program_.loops[index];
      std::uint64_t steps = 1;
      for (const unsigned member : loop.body) {
        const Program::Block &block = program_.blocks[member];
        steps += block.loop == index ? block.steps.size() + block.phis.size() : cost[block.loop];
      }
      loop.quota = std::clamp(kLoopSteps / steps, kFewestIterations, kMostIterations);
      const unsigned trips = evolution_.getSmallConstantMaxTripCount(loop.loop);
      cost[index] = steps * (trips != 0 ? std::min(trips, loop.quota) : loop.quota);
    }
  }

  Program &program_;
  TargetLibraryInfoImpl library_;
  TargetLibraryInfo libraryInfo_;
  AssumptionCache assumptions_;
  ScalarEvolution evolution_;
  bool countAccesses_;
  WideAccesses wide_;
  DenseSet<const Instruction *> needed_;
  DenseMap<const Loop *, unsigned> loopIndex_;
};

} // namespace

Program::Program(Function &kernel, Goal wanted, const Target &target)
    : function(kernel), goal(wanted), dominators(kernel), postDominators(kernel),
      loopInfo(dominators), memory(kernel) {
  Builder(*this, target).build();
}

std::vector<unsigned> Program::regionOf(unsigned block) const {
  const BasicBlock *start = blocks[block].block;
  const auto *parent = postDominators[start] ? postDominators[start]->getIDom() : nullptr;
  SmallPtrSet<const BasicBlock *, 16> seen{parent ? parent->getBlock() : start};
  SmallVector<const BasicBlock *> work(successors(start));
  std::vector<unsigned> region;
  while (!work.empty()) {
    const BasicBlock *next = work.pop_back_val();
    if (!seen.insert(next).second)
      continue;
    region.push_back(blockIndex.at(next));
    append_range(work, successors(next));
  }
  return region;
}

} // namespace lanelint
