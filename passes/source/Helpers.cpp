#include "passes/source/Helpers.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

namespace lanelint {

using namespace llvm;

namespace {

bool isShort(const Function &function) {
  constexpr size_t kMostLines = 5;
  SmallDenseSet<unsigned> lines;
  for (const Instruction &instruction : instructions(function)) {
    if (instruction.hasMetadata(LLVMContext::MD_loop))
      return false;
    if (instruction.getDebugLoc() && !instruction.isTerminator())
      lines.insert(instruction.getDebugLoc().getLine());
  }
  return lines.size() <= kMostLines;
}

} // namespace

Helpers::Helpers(const Module &module, function_ref<bool(const Function &)> isThreadIndex) {
  SetVector<const Function *> asking;
  for (const Function &function : make_filter_range(module, isThreadIndex))
    asking.insert(&function);
  for (size_t next = 0; next < asking.size(); ++next)
    for (const User *user : asking[next]->users())
      if (const auto *call = dyn_cast<Instruction>(user))
        asking.insert(call->getFunction());
  for (const Function &function : module)
    if (function.getSubprogram() && !asking.contains(&function)) {
      blindToThreads_.insert(function.getSubprogram());
      if (isShort(function))
        short_.insert(function.getSubprogram());
    }
}

bool Helpers::passesThrough(const DILocation &frame, const DILocation &outermost) const {
  const DISubprogram *function = frame.getScope()->getSubprogram();
  const auto folderOf = [](const DILocation &place) {
    return sys::path::remove_leading_dotslash(sys::path::parent_path(place.getFilename()))
        .rtrim('.');
  };
  return blindToThreads_.contains(function) &&
         (short_.contains(function) || folderOf(frame) != folderOf(outermost));
}

} // namespace lanelint
