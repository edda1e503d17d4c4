#include "passes/cpu/hazards/Origins.h"

#include "passes/source/SourceMap.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

namespace lanelint::intrinsics {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr StringRef kMark = "lanelint.origin";

void mark(Instruction &load, const Origin &origin) {
  LLVMContext &context = load.getContext();
  const auto number = [&](std::uint64_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), value));
  };
  load.setMetadata(kMark, MDNode::get(context, {MDString::get(context, origin.name),
                                                MDString::get(context, origin.allocator),
                                                number(origin.alignment), number(origin.rounded)}));
}

/// Whether it rounds to a multiple, tests for one, or calls something whose name says so.
bool rounds(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction()) {
    const StringRef name = call->getCalledFunction()->getName();
    return call->getType()->isIntegerTy() && !allocatorOf(*call) &&
           (name.contains_insensitive("round") || name.contains_insensitive("pad") ||
            name.contains_insensitive("align"));
  }
  return match(&instruction, m_And(m_Value(), m_ConstantInt())) ||
         match(&instruction, m_IRem(m_Value(), m_ConstantInt())) ||
         match(&instruction, m_c_Mul(m_IDiv(m_Value(), m_Value()), m_Value()));
}

} // namespace

std::optional<Allocator> allocatorOf(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  const StringRef name = callee ? callee->getName() : "";
  std::optional<Allocator> found;
  if (name == "malloc")
    found = {"malloc", {0}};
  else if (name == "calloc")
    found = {"calloc", {0, 1}};
  else if (name == "realloc")
    found = {"realloc", {1}};
  else if (name == "aligned_alloc" || name == "memalign")
    found = {name, {1}, 0};
  else if (name == "posix_memalign")
    found = {name, {2}, 1, true};
  else if (name == "_aligned_malloc" || name == "_mm_malloc")
    found = {name, {0}, 1};
  else if ((name.starts_with("_Znw") || name.starts_with("_Zna")) && !name.contains("Pv"))
    found = {"new", {0}, name.contains("align_val_t") ? std::optional(1U) : std::nullopt};
  if (found && std::max(found->size.back(), found->alignment.value_or(0)) >= call.arg_size())
    return std::nullopt;
  return found;
}

Origin originOf(const Instruction &load) {
  const MDNode *node = load.getMetadata(kMark);
  if (!node)
    return {};
  const auto number = [&](unsigned index) {
    return mdconst::extract<ConstantInt>(node->getOperand(index))->getZExtValue();
  };
  return {cast<MDString>(node->getOperand(0))->getString(),
          cast<MDString>(node->getOperand(1))->getString(), number(2), number(3) != 0};
}

bool usesRoundedStruct(const Function &function) { return function.hasFnAttribute(kMark); }

std::optional<Origins::Field> Origins::fieldAt(const Value &address) {
  if (isa<GlobalVariable>(address))
    return Field{nullptr, 0, address.getName()};
  const auto *member = dyn_cast<GetElementPtrInst>(&address);
  const auto *record = member ? dyn_cast<StructType>(member->getSourceElementType()) : nullptr;
  if (!record || record->isLiteral() || member->getNumIndices() != 2)
    return std::nullopt;
  const auto *index = dyn_cast<ConstantInt>(member->getOperand(2));
  return Field{member->getSourceElementType(), index ? index->getZExtValue() : 0, ""};
}

void Origins::noteStore(const Value &address, const Value &value) {
  const std::optional<Field> field = fieldAt(address);
  if (!field || isa<ConstantPointerNull>(value))
    return;
  Origin origin;
  const auto *call = dyn_cast<CallBase>(&value);
  if (const std::optional<Allocator> allocator = call ? allocatorOf(*call) : std::nullopt) {
    const auto *asked = allocator->alignment
                            ? dyn_cast<ConstantInt>(call->getArgOperand(*allocator->alignment))
                            : nullptr;
    if (asked || !allocator->alignment)
      origin = {"", allocator->name, asked ? asked->getZExtValue() : kDefaultAlignment};
  }
  const auto [entry, added] = pointers_.try_emplace(*field, origin);
  if (entry->second.alignment != origin.alignment)
    entry->second = {};
}

Origins::Origins(const Module &module) {
  for (const Function &function : module) {
    const bool rounding = any_of(instructions(function), rounds);
    for (const Instruction &instruction : instructions(function)) {
      const auto *store = dyn_cast<StoreInst>(&instruction);
      if (store && store->getValueOperand()->getType()->isPointerTy())
        noteStore(*store->getPointerOperand(), *store->getValueOperand());
      if (const auto field =
              store && rounding ? fieldAt(*store->getPointerOperand()) : std::nullopt)
        rounded_.emplace(std::get<0>(*field), 0, std::get<2>(*field));
      // A callee may fill a field whose address it is given.
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        for (const Value *argument : call->args()) {
          noteStore(*argument, call->getType()->isPointerTy() ? *argument : *call);
          if (const auto field = rounding ? fieldAt(*argument) : std::nullopt;
              field && call->getType()->isVoidTy())
            rounded_.emplace(std::get<0>(*field), 0, std::get<2>(*field));
        }
    }
  }
}

void Origins::markFields(Function &function) const {
  for (Instruction &instruction : instructions(function)) {
    if (const auto member = fieldAt(instruction);
        member && !std::get<0>(*member)->getStructName().contains("std::") &&
        rounded_.contains({std::get<0>(*member), 0, ""}))
      function.addFnAttr(kMark);
    const auto *load = dyn_cast<LoadInst>(&instruction);
    const std::optional<Field> field = load ? fieldAt(*load->getPointerOperand()) : std::nullopt;
    if (!field || !load->getType()->isIntOrPtrTy())
      continue;
    const auto known = pointers_.find(*field);
    Origin origin = known == pointers_.end() ? Origin{} : known->second;
    // The front end numbers the values that would share a name.
    const Value &address = *load->getPointerOperand();
    const std::string name = isa<GlobalVariable>(address)
                                 ? variableName(address)
                                 : address.getName().rtrim("0123456789").str();
    origin.name = StringRef(name).starts_with("_") ? StringRef() : StringRef(name);
    origin.rounded = rounded_.contains({std::get<0>(*field), 0, std::get<2>(*field)});
    mark(instruction, origin);
  }
}

void Origins::markContainer(Function &function) {
  if (!function.getName().contains("6vectorI"))
    return;
  const Regex ofNumbers("^std::(__1::)?vector<[a-z ]+, std::(__1::)?allocator<[a-z ]+> ?>::");
  if (!ofNumbers.match(demangle(function.getName())))
    return;
  for (Instruction &instruction : instructions(function))
    if (isa<LoadInst>(instruction) && instruction.getType()->isPointerTy())
      mark(instruction, {"", "std::vector", kDefaultAlignment});
}

} // namespace lanelint::intrinsics
