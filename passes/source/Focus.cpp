#include "passes/source/Focus.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

using Functions = SmallSetVector<Function *, 4>;

Functions usersOf(Value &value) {
  Functions found;
  for (User *user : value.users())
    if (auto *instruction = dyn_cast<Instruction>(user))
      found.insert(instruction->getFunction());
    else if (isa<ConstantExpr>(user))
      found.insert_range(usersOf(*user));
  return found;
}

} // namespace

void narrowTo(ArrayRef<SourceSpan> spans, Module &module, const SourceMap &source) {
  std::map<std::string, std::vector<const SourceSpan *>> byFile;
  std::set<std::pair<Location, Location>> distinct;
  for (const SourceSpan &span : spans)
    if (distinct.emplace(span.begin, span.end).second)
      byFile[span.begin.file].push_back(&span);
  SetVector<const Function *> kept;
  for (const Function &function : module)
    if (any_of(instructions(function), [&](const Instruction &instruction) {
          const Location where = instruction.isTerminator() || isa<CallBase>(instruction)
                                     ? source.place(instruction)
                                     : Location();
          return where && any_of(byFile[where.file],
                                 [&](const SourceSpan *span) { return span->contains(where); });
        }))
      kept.insert(&function);
  const SmallPtrSet<const Function *, 8> holders(from_range, kept);
  for (size_t next = 0; next < kept.size(); ++next)
    for (const User *user : kept[next]->users())
      if (const auto *call = dyn_cast<Instruction>(user))
        kept.insert(call->getFunction());
  // Without the functions that store to it, a static variable would pass for a constant.
  for (GlobalVariable &variable : module.globals())
    if (const auto users =
            variable.hasLocalLinkage() && !variable.isConstant() ? usersOf(variable) : Functions();
        any_of(users, [&](const Function *user) { return holders.contains(user); }))
      for (Function *user : users)
        if (kept.insert(user) && user->hasLocalLinkage())
          user->setLinkage(GlobalValue::ExternalLinkage);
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
