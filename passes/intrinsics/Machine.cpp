#include "passes/intrinsics/Machine.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace lanelint::intrinsics {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr std::uint64_t kStepsPerRun = 120'000;
constexpr std::uint64_t kStepsPerFunction = 1'500'000;

bool lowBitsAreUsed(const Value &address, unsigned depth = 0) {
  return depth < 4 &&
         any_of(
             address.users(),
             [&](const User *user) {
               return match(user, m_And(m_Value(), m_ConstantInt())) ||
                      match(user, m_IRem(m_Value(), m_ConstantInt())) ||
                      (isa<BinaryOperator, CastInst>(user) && lowBitsAreUsed(*user, depth + 1));
             });
}

/// The size of what a pointer steps over; 0 if it is not seen to step.
std::uint64_t strideOf(const Value *pointer, const DataLayout &layout) {
  if (const auto *phi = dyn_cast<PHINode>(pointer))
    for (const Value *incoming : phi->incoming_values())
      if (isa<GetElementPtrInst>(incoming))
        pointer = incoming;
  const auto *address = dyn_cast<GetElementPtrInst>(pointer);
  return address ? layout.getTypeAllocSize(address->getSourceElementType()).getKnownMinValue() : 0;
}

} // namespace

bool Machine::spent() const { return steps_ > kStepsPerFunction; }

void Machine::start() {
  cells_.clear();
  copies_.clear();
  stale_ = false;
  slots_.assign(slice_.values.size(), {});
  steps_ += slots_.size() / 4;
  for (const auto [value, slot] : drop_begin(zip(slice_.values, slots_))) {
    const Key key{value, {}};
    if (auto *constant = dyn_cast<Constant>(value)) {
      slot = value->getType()->isPointerTy() ? constantAddress(*constant) : Datum::of(constant);
    } else if (const auto *parameter = dyn_cast<Argument>(value)) {
      // A member function has only its class's word for where it lies.
      const bool typed = parameter->getName() == "this" || parameter->hasByValAttr();
      if (value->getType()->isPointerTy())
        slot = addressOf(objectFor(
            key, {.source = value,
                  .alignment = typed ? parameter->getParamAlign().valueOrOne().value() : 0}));
      else if (value->getType()->isIntegerTy())
        slot = inputFor(key, *value);
    }
  }
}

Run Machine::run(const Valuation &valuation) {
  for (;;) {
    run_ = {.valuation = valuation};
    start();
    const std::uint64_t limit = steps_ + kStepsPerRun;
    for (const Block *block = &slice_.blocks.front(); block && !stale_;) {
      for (const Step &step : block->steps)
        execute(step);
      steps_ += block->steps.size() + block->phis.size();
      const Block *next = leave(*block);
      if (next && next->doomed)
        run_.end = Run::End::Refused;
      else if (next && steps_ > limit)
        run_.end = Run::End::OutOfSteps;
      if (run_.end != Run::End::Returned)
        break;
      if (next)
        enter(*block, *next);
      block = next;
    }
    if (!stale_)
      return std::move(run_);
  }
}

/// Takes the way that passes the checks, stays in the loop and does the most.
const Block *Machine::guess(const Block &block) {
  const auto stays = [&](const Block *next) {
    return !block.loop || block.loop->contains(next->loop);
  };
  // A loop that has no other way out is left after its second trip.
  const bool mustLeave = block.loop && block.loop->getExitingBlock() == block.source &&
                         run_.loops[block.loop].count % 2 == 1;
  const auto merit = [&](const Block *next) {
    return std::tuple(!next->doomed, stays(next) != mustLeave,
                      next->source->getSinglePredecessor() != nullptr,
                      !isa<ReturnInst>(next->successors.size() == 1
                                           ? next->successors.front()->source->getTerminator()
                                           : next->source->getTerminator()));
  };
  if (!all_of(block.successors, stays))
    run_.loops[block.loop].searches = true;
  else if (none_of(block.successors, [](const Block *next) { return next->doomed; }))
    run_.guessed = true;
  return *max_element(block.successors,
                      [&](const Block *a, const Block *b) { return merit(a) < merit(b); });
}

const Block *Machine::leave(const Block &block) {
  const Step &end = block.steps.back();
  if (block.successors.empty()) {
    if (isa<ReturnInst>(end.instruction) && !end.operands.empty() && slots_[end.operands[0]].known)
      run_.results.push_back(slots_[end.operands[0]].bits);
    return nullptr;
  }
  if (block.successors.size() == 1 || !isa<BranchInst, SwitchInst>(end.instruction))
    return block.successors.front();
  const Datum test = slots_[end.operands[0]];
  const Block *next = nullptr;
  if (!test.known) {
    // A test of loaded data in a loop says nothing of which sizes are allowed.
    run_.doubts |= block.loop && block.loop->getExitingBlock() != block.source ? 0 : test.inputs;
    next = guess(block);
  } else if (auto *choice = dyn_cast<SwitchInst>(end.instruction)) {
    auto *value = ConstantInt::get(cast<IntegerType>(choice->getCondition()->getType()), test.bits);
    next = block.successors[choice->findCaseValue(value)->getSuccessorIndex()];
  } else {
    next = block.successors[test.bits ? 0 : 1];
  }
  if (!block.loop || !test.known || all_of(block.successors, [&](const Block *b) {
        return b->doomed || block.loop->contains(b->loop);
      }))
    return next;
  run_.loops[block.loop].inputs |= test.inputs;
  // Where a loop leaves its counters depends on its bound.
  if (!block.loop->contains(next->loop))
    for (const Step &phi : slice_.block(block.loop->getHeader()).phis)
      if (slots_[phi.slot].known)
        slots_[phi.slot].inputs |= test.inputs;
  return next;
}

void Machine::enter(const Block &from, const Block &to) {
  if (to.loop && to.loop->getHeader() == to.source && to.loop->contains(from.loop))
    ++run_.loops[to.loop].count;
  SmallVector<Datum, 8> incoming;
  for (const Step &phi : to.phis)
    incoming.push_back(
        slots_[phi.operands[cast<PHINode>(phi.instruction)->getBasicBlockIndex(from.source)]]);
  for (const auto [phi, value] : zip(to.phis, incoming))
    slots_[phi.slot] = value;
}

/// Two neighbouring parameters or fields that are subtracted, or that end a loop by meeting, are
/// the two ends of one array.
void Machine::linkRange(const Step &step) {
  std::optional<unsigned> first = objectAt(slots_[step.operands[0]]);
  std::optional<unsigned> last = objectAt(slots_[step.operands[1]]);
  if (!first || !last || first == last || inputs_.size() >= 64)
    return;
  const auto follows = [&](const Object &a, const Object &b) {
    if (a.holder && b.holder)
      return *b.holder == std::pair(a.holder->first, a.holder->second + 8);
    return isa<Argument>(a.source) && isa<Argument>(b.source) &&
           cast<Argument>(a.source)->getArgNo() + 1 == cast<Argument>(b.source)->getArgNo();
  };
  const Instruction &instruction = *step.instruction;
  const bool compares = isa<ICmpInst>(instruction);
  if (!compares || follows(objects_[*last], objects_[*first]))
    std::swap(first, last);
  if (!follows(objects_[*first], objects_[*last]) || ends_.contains(*last) ||
      ends_.contains(*first) ||
      (compares &&
       (!step.loop || step.loop->isLoopInvariant(instruction.getOperand(0)) ==
                          step.loop->isLoopInvariant(instruction.getOperand(1))) &&
       !(step.loop && objects_[*first].holder)))
    return;
  std::uint64_t unit = 1;
  for (const Value *operand : instruction.operands())
    unit = std::max(unit, strideOf(operand, instruction.getDataLayout()));
  for (const User *user : instruction.users())
    match(user, m_Exact(m_SDiv(m_Value(), m_ConstantInt(unit))));
  ends_[*last] = inputs_.size();
  inputs_.push_back({objects_[*last].source, std::pair(*first, *last), unit});
  stale_ = true;
}

void Machine::execute(const Step &step) {
  Instruction &instruction = *step.instruction;
  Datum &result = slots_[step.slot];
  if (step.memory) {
    access(step);
  } else if (isa<CallBase>(instruction)) {
    result = call(step);
  } else if (const auto *local = dyn_cast<AllocaInst>(&instruction)) {
    Datum size = slots_[step.operands[0]];
    const TypeSize each = local->getDataLayout().getTypeAllocSize(local->getAllocatedType());
    size.bits *= each.getKnownMinValue() * (each.isScalable() ? kVectorScale : 1);
    result = allocate(*local, "", local->getAlign().value(), size);
  } else if (const auto *part = dyn_cast<ExtractValueInst>(&instruction);
             part && !isa<WithOverflowInst>(part->getAggregateOperand())) {
    // A struct that was loaded whole stands for its address.
    Datum address = slots_[step.operands[0]];
    auto *record = dyn_cast<StructType>(part->getAggregateOperand()->getType());
    address.known &= record && !record->isScalableTy() && part->getNumIndices() == 1;
    if (address.known)
      address.bits +=
          part->getDataLayout().getStructLayout(record)->getElementOffset(part->getIndices()[0]);
    result = read(step, address, part->getType());
  } else if (!instruction.isTerminator()) {
    if (isa<ICmpInst>(instruction) || instruction.getOpcode() == Instruction::Sub)
      linkRange(step);
    if (isa<PtrToIntInst>(instruction))
      if (const auto object = objectAt(slots_[step.operands[0]]);
          object && !objects_[*object].tested && lowBitsAreUsed(instruction))
        stale_ = objects_[*object].tested = true;
    result = instruction.mayReadOrWriteMemory() ? Datum{} : compute(step, slots_);
  }
}

} // namespace lanelint::intrinsics
