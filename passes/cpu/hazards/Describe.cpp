#include "passes/cpu/hazards/Describe.h"

#include "core/Text.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace lanelint::intrinsics {

using namespace llvm;

std::string Describer::objectName(unsigned object) const {
  const Object &named = machine.objects()[object];
  if (isa<Argument, GlobalVariable, AllocaInst>(named.source))
    return variableName(*named.source);
  const auto &made = cast<Instruction>(*named.source);
  if (!named.holder)
    return source.assignedAt(source.place(made));
  if (const StringRef field = originOf(made).name; !field.empty())
    return field.str();
  const CallSite *call = source.call(source.place(made));
  return call && !call->object.empty() ? call->object : objectName(named.holder->first);
}

std::string Describer::inputName(unsigned input) const {
  const Input &named = machine.inputs()[input];
  if (named.range) {
    const std::string first = objectName(named.range->first);
    const std::string last = objectName(named.range->second);
    return first == last ? first + ".size()" : text("{0} - {1}", last, first);
  }
  std::string name;
  if (const auto *made = dyn_cast<Instruction>(named.source)) {
    name = originOf(*made).name;
    const CallSite *call = source.call(source.place(*made));
    if (name.empty())
      name = call ? call->callee + "()" : source.assignedAt(source.place(*made));
  } else {
    name = variableName(*named.source);
  }
  return name.empty() ? "the size" : name;
}

Allocation Describer::allocation(unsigned object) const {
  const Object &named = machine.objects()[object];
  Allocation made{objectName(object), {}, named.allocator.str(), named.alignment};
  if (const auto *call = dyn_cast<CallBase>(named.source); call && !named.foreign) {
    made.where = source.place(*call);
    for (const DILocation *frame = call->getDebugLoc().get(); frame; frame = frame->getInlinedAt())
      if (frame->getScope()->getSubprogram()->getName() == "_M_allocate")
        made.allocator = named.alignment == kDefaultAlignment ? "std::vector" : made.allocator;
  }
  return made;
}

Access Describer::access(const Touch &touch) const {
  return {source.frames(touch.step->instruction->getDebugLoc().get()),
          touch.step->memory ? touch.step->memory->bytes : touch.end - touch.begin, touch.writes};
}

SmallVector<Frame, 2> Describer::frames(const Loop &loop) const {
  return source.frames(loop.getStartLoc().get());
}

} // namespace lanelint::intrinsics
