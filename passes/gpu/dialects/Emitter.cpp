#include "passes/gpu/dialects/Emitter.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

namespace lanelint::dialects {

using namespace llvm;

Value *Emitter::neutral(const Twine &what, Type *result, ArrayRef<Value *> arguments,
                        Effect effect) {
  SmallVector<Type *> types;
  for (const Value *argument : arguments)
    types.push_back(argument->getType());
  FunctionType *signature = FunctionType::get(result, types, /*isVarArg=*/false);
  std::string symbol = (kNeutralPrefix + what).str();
  if (!what.str().starts_with(kRegisterPrefix))
    raw_string_ostream(symbol) << "." << *signature;
  auto *callee =
      cast<Function>(replaced_.getModule()->getOrInsertFunction(symbol, signature).getCallee());
  callee->setDoesNotThrow();
  callee->setWillReturn();
  if (effect == Effect::Convergent) {
    callee->setConvergent();
    callee->setOnlyAccessesInaccessibleMemory();
  } else {
    callee->setDoesNotAccessMemory();
  }
  if (arguments.empty() && effect == Effect::None)
    callee->setSpeculatable();
  return CreateCall(callee, arguments);
}

Value *Emitter::special(const Twine &which) {
  return neutral(kRegisterPrefix + which, getInt32Ty(), {}, Effect::None);
}

Value *Emitter::special(StringRef which, Value *axis) {
  Value *value = getInt32(which.starts_with("n") ? 1 : 0);
  for (const auto [index, letter] : enumerate(StringRef("xyz"))) {
    Value *chosen = CreateICmpEQ(axis, ConstantInt::get(axis->getType(), index));
    if (chosen == getTrue())
      return special(text("{0}.{1}", which, letter));
    if (chosen != getFalse())
      value = CreateSelect(chosen, special(text("{0}.{1}", which, letter)), value);
  }
  return value;
}

Value *Emitter::globalIndex(Value *axis) {
  Value *block = special("ctaid", axis);
  Value *first = CreateMul(block, special("ntid", axis));
  return CreateAdd(first, special("tid", axis));
}

Value *Emitter::globalSize(Value *axis) {
  Value *blocks = special("nctaid", axis);
  return CreateMul(blocks, special("ntid", axis));
}

Value *Emitter::activeLanes() { return ballot(getTrue()); }

Value *Emitter::lanesBelow() {
  return neutral(kRegisterPrefix + "lanemask.lt", getInt64Ty(), {}, Effect::None);
}

Value *Emitter::ballot(Value *predicate) {
  return neutral("vote.ballot", getInt64Ty(), {CreateIsNotNull(predicate)}, Effect::Convergent);
}

Value *Emitter::shuffle(StringRef how, Value *value, Value *lane, Value *width) {
  constexpr unsigned kSegmentShift = 8;
  Value *segments = CreateOr(CreateShl(CreateSub(getInt32(lanes), width), kSegmentShift),
                             how == "up" ? 0 : lanes - 1);
  return neutral("shfl." + how, value->getType(),
                 {value, CreateZExtOrTrunc(lane, getInt32Ty()), segments}, Effect::Convergent);
}

Value *Emitter::barrier() {
  return CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {}, {getInt32(0)});
}

Value *Emitter::uniform() { return neutral("redux", type(), {(*this)[0]}, Effect::Convergent); }

Value *Emitter::uniformInBlock() {
  barrier();
  return uniform();
}

Value *Emitter::math(const Twine &function) {
  const SmallVector<Value *> arguments(call().args());
  if (type()->isVoidTy() || any_of(arguments, [](Value *v) { return v->getType()->isPointerTy(); }))
    return nullptr;
  return neutral(kMathPrefix.drop_front(kNeutralPrefix.size()) + function, type(), arguments,
                 Effect::None);
}

Value *Emitter::exactMath(StringRef function) {
  if (call().arg_size() != 1 ||
      !is_contained({"floor", "ceil", "trunc", "round", "sqrt", "fabs"}, function))
    return nullptr;
  return CreateUnaryIntrinsic(Intrinsic::lookupIntrinsicID(("llvm." + function).str()), (*this)[0]);
}

Value *Emitter::atomic(AtomicRMWInst::BinOp op, Value *operand) {
  if (operand->getType()->isFloatingPointTy() && op != AtomicRMWInst::Xchg)
    op = op == AtomicRMWInst::Add ? AtomicRMWInst::FAdd : AtomicRMWInst::FMax;
  return CreateAtomicRMW(op, (*this)[0], operand, {}, AtomicOrdering::Monotonic);
}

void lowerBy(ArrayRef<Row> table, CallBase &call, StringRef name, unsigned lanes) {
  const auto *const row = find_if(table, [&](const Row &each) {
    return each.name.ends_with("*") ? name.starts_with(each.name.drop_back()) : name == each.name;
  });
  Emitter emitter(call, name, lanes);
  Value *value = row != table.end() ? row->lower(emitter) : nullptr;
  if (!value)
    return;
  if (call.getType()->isIntegerTy() && value->getType()->isIntegerTy())
    value = emitter.CreateZExtOrTrunc(value, call.getType());
  if (!call.use_empty())
    call.replaceAllUsesWith(value);
  call.eraseFromParent();
}

} // namespace lanelint::dialects
