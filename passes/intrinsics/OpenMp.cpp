#include "passes/intrinsics/OpenMp.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

/// `__kmpc_fork_call(place, count, body, arguments...)`. The body takes two thread numbers first.
void callBody(CallInst &fork) {
  auto *body = dyn_cast<Function>(fork.getArgOperand(2));
  if (!body || body->arg_size() != fork.arg_size() - 1)
    return;
  IRBuilder<> entry(&fork.getFunction()->getEntryBlock().front());
  Value *thread = entry.CreateAlloca(entry.getInt32Ty());
  IRBuilder<> builder(&fork);
  builder.CreateStore(builder.getInt32(0), thread);
  SmallVector<Value *> arguments{thread, thread};
  append_range(arguments, drop_begin(fork.args(), 3));
  builder.CreateCall(body, arguments);
  fork.eraseFromParent();
}

/// `__kmpc_for_static_init(place, thread, schedule, last, lower, upper, stride, step, chunk)`. The
/// bounds hold the whole range already, and the next chunk must lie beyond it.
void takeWholeRange(CallInst &start) {
  IRBuilder<> builder(&start);
  Type *type = start.getArgOperand(7)->getType();
  Value *upper = builder.CreateLoad(type, start.getArgOperand(5));
  builder.CreateStore(builder.CreateAdd(upper, ConstantInt::get(type, 1)), start.getArgOperand(6));
  builder.CreateStore(builder.getInt32(1), start.getArgOperand(3));
  start.eraseFromParent();
}

/// `__kmpc_dispatch_next(place, thread, last, lower, upper, stride)` hands out the range that
/// `__kmpc_dispatch_init(place, thread, schedule, lower, upper, ...)` was given, and then no more.
void dispatchOnce(CallInst &start, CallInst &next) {
  IRBuilder<> entry(&start.getFunction()->getEntryBlock().front());
  Value *pending = entry.CreateAlloca(entry.getInt32Ty());
  IRBuilder<>(&start).CreateStore(entry.getInt32(1), pending);
  IRBuilder<> builder(&next);
  builder.CreateStore(builder.getInt32(1), next.getArgOperand(2));
  builder.CreateStore(start.getArgOperand(3), next.getArgOperand(3));
  builder.CreateStore(start.getArgOperand(4), next.getArgOperand(4));
  next.replaceAllUsesWith(builder.CreateLoad(builder.getInt32Ty(), pending));
  builder.CreateStore(builder.getInt32(0), pending);
  next.eraseFromParent();
  start.eraseFromParent();
}

} // namespace

void runOnOneThread(Function &function) {
  CallInst *dispatch = nullptr;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const StringRef name = call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
    if (name == "__kmpc_fork_call")
      callBody(*call);
    else if (name.starts_with("__kmpc_for_static_init_"))
      takeWholeRange(*call);
    else if (name.starts_with("__kmpc_dispatch_init_"))
      dispatch = call;
    else if (name.starts_with("__kmpc_dispatch_next_") && dispatch)
      dispatchOnce(*std::exchange(dispatch, nullptr), *call);
  }
}

} // namespace lanelint::intrinsics
