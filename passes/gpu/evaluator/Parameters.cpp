#include "passes/gpu/evaluator/Parameters.h"

#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Past so many scalars, only the fields that the kernel loads at fixed offsets count.
constexpr size_t kMostParameters = 256;

void flatten(Type &type, Parameter leaf, const DataLayout &layout, std::vector<Parameter> &found) {
  const std::uint64_t start = leaf.id.offset;
  if (auto *record = dyn_cast<StructType>(&type)) {
    for (const auto [index, field] : enumerate(record->elements())) {
      leaf.id.offset = start + layout.getStructLayout(record)->getElementOffset(index);
      flatten(*field, leaf, layout, found);
    }
  } else if (const auto *array = dyn_cast<ArrayType>(&type)) {
    for (size_t index = 0; index < array->getNumElements(); ++index) {
      leaf.id.offset = start + index * layout.getTypeAllocSize(array->getElementType());
      flatten(*array->getElementType(), leaf, layout, found);
    }
  } else if (!type.isVectorTy()) {
    if (!type.isIntegerTy())
      leaf.kind = type.isPointerTy() ? Parameter::Kind::Pointer : Parameter::Kind::Real;
    leaf.bytes = layout.getTypeStoreSize(&type);
    found.push_back(leaf);
  }
}

/// The field of a struct parameter that an instruction loads.
std::optional<ParameterId> loadedField(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  std::int64_t offset = 0;
  const auto *base = load ? dyn_cast<Argument>(GetPointerBaseWithConstantOffset(
                                load->getPointerOperand(), offset, load->getDataLayout()))
                          : nullptr;
  if (!base || !base->hasByValAttr())
    return std::nullopt;
  return ParameterId{base->getArgNo(), static_cast<std::uint64_t>(offset)};
}

bool isTested(const Value &sum, unsigned depth = 4) {
  return any_of(sum.users(), [&](const User *user) {
    return isa<ICmpInst>(user) || (depth > 0 &&
                                   (isa<CastInst, PHINode>(user) ||
                                    cast<Instruction>(user)->getOpcode() == Instruction::Add) &&
                                   isTested(*user, depth - 1));
  });
}

bool startsRange(const Value &value) {
  return !value.use_empty() && all_of(value.users(), [](const User *user) {
    return isa<CastInst>(user)
               ? startsRange(*user)
               : cast<Instruction>(user)->getOpcode() == Instruction::Add && isTested(*user);
  });
}

/// Follows a parameter through all that is the same for every thread and iteration.
class UseWalker {
public:
  explicit UseWalker(const Function &kernel) {
    for (const BasicBlock *block : ReversePostOrderTraversal<const Function *>(&kernel))
      for (const Instruction &instruction : *block)
        if (variesItself(instruction) || any_of(instruction.operand_values(), [&](const Value *v) {
              return varying_.contains(v);
            }))
          varying_.insert(&instruction);
  }

  void walk(const Value &source, Parameter &parameter) const {
    SmallVector<const Value *> work{&source};
    SmallPtrSet<const Value *, 16> seen;
    while (!work.empty())
      for (const Use &use : work.pop_back_val()->uses()) {
        const auto *user = cast<Instruction>(use.getUser());
        const bool second = use.getOperandNo() == 1;
        const bool tests = isa<ICmpInst, SwitchInst, BranchInst>(user) ||
                           (user->getType()->isIntegerTy(1) && isa<TruncInst>(user));
        parameter.isExtent |= user->isIntDivRem() && second;
        if (user->isShift() && second) {
          parameter.isShift = true;
          parameter.isFlag = false;
        } else if (varying_.contains(user)) {
          parameter.isFlag = false;
          parameter.isExtent |= tests;
          parameter.isMask |= user->getOpcode() == Instruction::And;
        } else if (!tests && !use->getType()->isIntegerTy(1) && seen.insert(user).second) {
          work.push_back(user);
        }
      }
  }

private:
  static bool variesItself(const Instruction &instruction) {
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      const Builtin::Kind kind = classifyCall(*call).kind;
      return kind != Builtin::Kind::Pure && kind != Builtin::Kind::BlockSize &&
             kind != Builtin::Kind::GridSize && kind != Builtin::Kind::WarpSize;
    }
    return isa<PHINode>(instruction) ||
           (instruction.mayReadOrWriteMemory() && !loadedField(instruction));
  }

  DenseSet<const Value *> varying_;
};

} // namespace

std::vector<Parameter> findParameters(const Function &kernel) {
  std::vector<Parameter> parameters;
  std::multimap<ParameterId, const Value *> sources;
  for (const Argument &argument : kernel.args()) {
    Type *record = argument.getParamByValType();
    flatten(record ? *record : *argument.getType(),
            {.id = {argument.getArgNo(), 0}, .name = argument.getName().str()},
            kernel.getDataLayout(), parameters);
    if (!record)
      sources.emplace(ParameterId{argument.getArgNo(), 0}, &argument);
  }
  for (const BasicBlock &block : kernel)
    for (const Instruction &instruction : block)
      if (const auto field = loadedField(instruction))
        sources.emplace(*field, &instruction);

  size_t count = 0;
  erase_if(parameters, [&](const Parameter &each) {
    return ++count > kMostParameters && !sources.contains(each.id);
  });
  const UseWalker walker(kernel);
  for (Parameter &parameter : parameters) {
    // A field that is reached only through a loop counter is no flag.
    parameter.isFlag = sources.contains(parameter.id);
    for (const auto &source : make_range(sources.equal_range(parameter.id))) {
      walker.walk(*source.second, parameter);
      parameter.isStart |= startsRange(*source.second);
    }
    parameter.isStart &=
        !parameter.isExtent && !parameter.isFlag && parameter.kind == Parameter::Kind::Integer;
    parameter.isFlag |= parameter.bytes == 1;
  }
  return parameters;
}

} // namespace lanelint
