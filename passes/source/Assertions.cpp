#include "passes/source/Assertions.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanelint {

using namespace llvm;

void switchAssertions(Module &module, bool on) {
  Function *question = module.getFunction(kAssertionSwitch);
  if (!question)
    return;
  SetVector<Function *> changed;
  while (!question->use_empty()) {
    auto *call = cast<Instruction>(question->user_back());
    changed.insert(call->getFunction());
    replaceAndRecursivelySimplify(call, ConstantInt::get(call->getType(), on ? 1 : 0));
    call->eraseFromParent();
  }
  for (Function *function : changed)
    removeUnreachableBlocks(*function);
}

} // namespace lanelint
