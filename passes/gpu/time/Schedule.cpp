#include "passes/gpu/time/Schedule.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lanelint {

using namespace llvm;

namespace {

/// nvcc unrolls a counted loop of up to so much work 16 times, and of up to so much 4 times.
constexpr unsigned kTinyBody = 16;
constexpr unsigned kSmallBody = 100;

bool isBarrier(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && classifyCall(*call).waits >= Builtin::Waits::Block;
}

double unrollingOf(const Program::Loop &loop, const Program &program) {
  unsigned work = 0;
  for (const unsigned member : loop.body)
    work +=
        any_of(*program.blocks[member].block, isBarrier) ? kSmallBody : program.blocks[member].cost;
  if (!loop.exitTest || !loop.loop->isInnermost() || work >= kSmallBody ||
      hasUnrollTransformation(loop.loop) & TM_Disable)
    return 1;
  return work <= kTinyBody ? 16 : 4;
}

/// The test, the branch and the steps of the counters, which an unrolled loop has only once.
bool controlsLoop(const Instruction &instruction, const Program::Loop &loop,
                  const Program &program) {
  return &instruction == loop.exitTest ||
         (instruction.isTerminator() && loop.loop->isLoopExiting(instruction.getParent())) ||
         any_of(program.blocks[loop.header].phis, [&](const Program::Phi &phi) {
           return phi.affine && is_contained(phi.node->incoming_values(), &instruction);
         });
}

/// The compiler tells apart the elements of one array, and arrays that are declared apart.
bool mayOverlap(const Instruction &a, const Instruction &b) {
  const Value *one = getUnderlyingObject(memoryOperation(a)->address, 0);
  const Value *other = getUnderlyingObject(memoryOperation(b)->address, 0);
  return one == other ? originOf(*one) != Region::Global
                      : !isIdentifiedObject(one) && !isIdentifiedObject(other);
}

class Scheduler {
public:
  Scheduler(const Program &program, Workload &workload) : program_(program), workload_(workload) {
    for (const auto [index, access] : enumerate(workload.accesses))
      accesses_[access.instruction] = index;
  }

  void schedule(const Program::Block &source, Workload::Block &block) {
    const Program::Loop *loop = source.loop == kNone ? nullptr : &program_.loops[source.loop];
    block.unrolled = loop ? unrollingOf(*loop, program_) : 1;
    indices_.clear();
    stores_.clear();
    unsigned barrier = kNone;
    for (const Instruction &instruction : *source.block) {
      Workload::Operation operation = operationOf(instruction, block);
      if (loop && controlsLoop(instruction, *loop, program_))
        operation.cost = operation.cost.scaled(1 / block.unrolled);
      operation.isCarried = loop && any_of(instruction.users(), [&](const User *user) {
                              return isa<PHINode>(user) &&
                                     cast<PHINode>(user)->getParent() == loop->loop->getHeader();
                            });
      if (operation.access != kNone)
        operation.barrier = barrier;
      if (isBarrier(instruction)) {
        operation.inputs.append(std::exchange(stores_, {}));
        operation.barrier = std::exchange(barrier, block.operations.size());
        workload_.hasBarriers = true;
      }
      if (operation.access != kNone && workload_.accesses[operation.access].op != AccessOp::Load)
        stores_.push_back(block.operations.size());
      indices_[&instruction] = block.operations.size();
      block.operations.push_back(std::move(operation));
    }
    // Loads are not moved across a branch.
    block.storesMayOverlap =
        loop &&
        (loop->body.size() > 1 || any_of(block.operations, [&](const Workload::Operation &load) {
           return isLoad(load) && lastOverlappingStore(load, block) != kNone;
         }));
  }

private:
  [[nodiscard]] bool isLoad(const Workload::Operation &operation) const {
    return operation.access != kNone && workload_.accesses[operation.access].op == AccessOp::Load;
  }

  [[nodiscard]] unsigned lastOverlappingStore(const Workload::Operation &load,
                                              const Workload::Block &block) const {
    constexpr size_t kMostCompared = 8;
    for (const unsigned store : reverse(ArrayRef(stores_).take_back(kMostCompared)))
      if (mayOverlap(*block.operations[store].instruction, *load.instruction))
        return store;
    return kNone;
  }

  [[nodiscard]] Workload::Operation operationOf(const Instruction &instruction,
                                                const Workload::Block &block) const {
    Workload::Operation operation{.instruction = &instruction,
                                  .access = accesses_.lookup_or(&instruction, kNone)};
    // Any other access is joined with its neighbour, or is of a register or a constant.
    if (operation.access != kNone ||
        (program_.issued.contains(&instruction) && !memoryOperation(instruction)))
      operation.cost = costOf(instruction);
    for (const Value *operand : instruction.operand_values())
      if (const auto found = indices_.find(operand);
          found != indices_.end() && !isa<PHINode>(instruction))
        operation.inputs.push_back(found->second);
    if (isLoad(operation))
      operation.store = lastOverlappingStore(operation, block);
    return operation;
  }

  const Program &program_;
  Workload &workload_;
  DenseMap<const Instruction *, unsigned> accesses_;
  /// In the block that is being scheduled.
  DenseMap<const Value *, unsigned> indices_;
  SmallVector<unsigned> stores_;
};

} // namespace

void scheduleOperations(const Program &program, Workload &workload) {
  Scheduler scheduler(program, workload);
  for (const auto [source, block] : zip(program.blocks, workload.blocks))
    if (block.runs > 0)
      scheduler.schedule(source, block);
}

} // namespace lanelint
