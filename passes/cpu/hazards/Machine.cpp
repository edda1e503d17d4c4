#include "passes/cpu/hazards/Machine.h"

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

bool mayExit(const Block &block) {
  return any_of(zip(block.successors, block.exits),
                [](const auto &way) { return std::get<1>(way) && !std::get<0>(way)->doomed; });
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

/// The same for an iterator, which lives in memory and is stepped somewhere in the loop.
std::uint64_t strideIn(const Loop &loop, const DataLayout &layout) {
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      if (const auto *store = dyn_cast<StoreInst>(&instruction))
        if (const std::uint64_t stride = strideOf(store->getValueOperand(), layout))
          return stride;
  return 0;
}

} // namespace

bool Machine::spent() const { return steps_ > kStepsPerFunction * effort_; }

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
    run_ = Run();
    run_.valuation = valuation;
    start();
    const std::uint64_t limit = steps_ + kStepsPerRun * effort_;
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
unsigned Machine::guess(const Block &block) {
  // A loop that has no other way out is left after its second trip.
  const bool mustLeave = block.loop && block.loop->getExitingBlock() == block.source &&
                         run_.loops[block.loop].count % 2 == 1;
  const auto merit = [&](unsigned way) {
    const Block *next = block.successors[way];
    const Block *after = next->successors.size() == 1 ? next->successors.front() : next;
    return std::tuple(!next->doomed, block.exits[way] == mustLeave,
                      next->source->getSinglePredecessor() != nullptr,
                      !isa<ReturnInst>(after->source->getTerminator()));
  };
  if (mayExit(block))
    run_.loops[block.loop].searches = true;
  else if (none_of(block.successors, [](const Block *next) { return next->doomed; }))
    run_.guessed = true;
  unsigned best = 0;
  for (unsigned way = 1; way < block.successors.size(); ++way)
    best = merit(way) > merit(best) ? way : best;
  return best;
}

/// Whether the loop is one that a run with a focus leaves after one trip.
bool Machine::isCutShort(const Loop &loop, const Datum &test) const {
  const Valuation &given = run_.valuation;
  if (!given.focus || &loop == given.focus)
    return false;
  const bool follows = (test.inputs >> *given.varied & 1) != 0;
  return loop.contains(given.focus) ? follows || test.inputs == 0
                                    : follows && loop.getLoopDepth() > given.focus->getLoopDepth();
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
  if (!test.known) {
    // A test of loaded data in a loop says nothing of which sizes are allowed.
    run_.doubts |= block.loop && block.loop->getExitingBlock() != block.source ? 0 : test.inputs;
    return block.successors[guess(block)];
  }
  unsigned way = test.bits ? 0 : 1;
  if (auto *choice = dyn_cast<SwitchInst>(end.instruction)) {
    auto *value = ConstantInt::get(cast<IntegerType>(choice->getCondition()->getType()), test.bits);
    way = choice->findCaseValue(value)->getSuccessorIndex();
  }
  if (!mayExit(block))
    return block.successors[way];
  if (repeats_ && isCutShort(*block.loop, test))
    way = find(block.exits, true) - block.exits.begin();
  run_.loops[block.loop].inputs |= test.inputs;
  // Where a loop leaves its counters depends on its bound.
  if (block.exits[way])
    for (const Step &phi : slice_.block(block.loop->getHeader()).phis)
      if (slots_[phi.slot].known)
        slots_[phi.slot].inputs |= test.inputs;
  return block.successors[way];
}

/// Remembers the number that an input is compared with, as in `channels == 4`.
void Machine::notePin(const Step &step) {
  const auto &test = cast<ICmpInst>(*step.instruction);
  const Value *tested = nullptr;
  std::uint64_t number = 0;
  const InputSet inputs = slots_[step.operands[0]].inputs;
  if (test.isEquality() && has_single_bit(inputs) &&
      match(&test, m_ICmp(m_ZExtOrSExtOrSelf(m_Value(tested)), m_ConstantInt(number))) &&
      isa<Argument, LoadInst>(tested) && number > 0 && number <= 64)
    if (Input &input = inputs_[countr_zero(inputs)]; !input.pin)
      input.pin = number;
}

void Machine::enter(const Block &from, const Block &to) {
  repeats_ = to.loop && to.loop->getHeader() == to.source && to.loop->contains(from.loop);
  if (repeats_)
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
      ends_.contains(*first))
    return;
  std::uint64_t unit = compares ? 0 : 1;
  for (const User *user : instruction.users())
    match(user, m_Exact(m_SDiv(m_Value(), m_ConstantInt(unit))));
  if (compares && step.loop && step.loop->isLoopExiting(instruction.getParent())) {
    const DataLayout &layout = instruction.getDataLayout();
    for (const Value *operand : instruction.operands())
      unit = std::max(unit, strideOf(operand, layout));
    unit = unit ? unit : strideIn(*step.loop, layout);
  }
  if (unit == 0)
    return;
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
    if (isa<ICmpInst>(instruction))
      notePin(step);
    // Code that tests a field's address in one place may still rely on its class in another.
    if (isa<PtrToIntInst>(instruction))
      if (const auto object = objectAt(slots_[step.operands[0]]);
          object && !objects_[*object].tested && !objects_[*object].holder &&
          lowBitsAreUsed(instruction))
        stale_ = objects_[*object].tested = true;
    result = instruction.mayReadOrWriteMemory() ? Datum{} : compute(step, slots_);
  }
}

} // namespace lanelint::intrinsics
