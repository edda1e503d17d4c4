#include "passes/Focus.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

void narrowTo(ArrayRef<SourceSpan> spans, Module &module, const SourceMap &source) {
  SetVector<const Function *> kept;
  for (const Function &function : module)
    if (any_of(instructions(function), [&](const Instruction &instruction) {
          const Location where =
              instruction.isTerminator() ? source.place(instruction) : Location();
          return where &&
                 any_of(spans, [&](const SourceSpan &span) { return span.contains(where); });
        }))
      kept.insert(&function);
  for (size_t next = 0; next < kept.size(); ++next)
    for (const User *user : kept[next]->users())
      if (const auto *call = dyn_cast<Instruction>(user))
        kept.insert(call->getFunction());
  for (const GlobalValue &other : concat<GlobalValue>(module.aliases(), module.ifuncs()))
    if (const auto *function = dyn_cast<Function>(other.getOperand(0)->stripPointerCasts()))
      kept.insert(function);
  for (size_t next = 0; next < kept.size(); ++next)
    for (const Instruction &instruction : instructions(*kept[next]))
      for (const Value *operand : instruction.operand_values())
        if (const auto *callee = dyn_cast<Function>(operand))
          kept.insert(callee);
  for (Function &function : module)
    if (!function.isDeclaration() && !kept.contains(&function)) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
}

} // namespace lanelint
