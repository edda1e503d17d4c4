#include "passes/gpu/dialects/Dialects.h"

#include "passes/gpu/dialects/Emitter.h"
#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanelint {

using namespace llvm;
using namespace dialects;

namespace {

/// What NVVM's intrinsics promise of their results.
constexpr unsigned kPtxLanes = 32;
constexpr unsigned kPtxThreads = 1024;

StringRef stringOf(const Value *constant) {
  StringRef words;
  getConstantStringInfo(constant, words);
  return words;
}

/// The evaluator's addresses have 64 bits in every kind of memory.
void widenPointers(Module &module) {
  SmallVector<StringRef> parts;
  for (const StringRef part : split(module.getDataLayoutStr(), '-'))
    if (!part.starts_with("p") || !part.ends_with(":32:32") || part.count(':') != 2)
      parts.push_back(part);
  module.setDataLayout(join(parts, "-"));
}

void markAnnotatedKernels(Module &module) {
  GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations)
    return;
  for (const Value *entry : annotations->getInitializer()->operand_values())
    if (auto *function = dyn_cast<Function>(cast<User>(entry)->getOperand(0)->stripPointerCasts());
        function && stringOf(cast<User>(entry)->getOperand(1)) == kSimtAnnotation)
      function->addFnAttr(kKernelAttribute);
  annotations->eraseFromParent();
}

/// Clang makes an OpenCL kernel a stub that calls its body, which other kernels may call too.
void inlineKernelBody(Function &kernel) {
  Function *body =
      kernel.getParent()->getFunction(("__clang_ocl_kern_imp_" + kernel.getName()).str());
  for (Instruction &instruction : instructions(kernel))
    if (auto *call = dyn_cast<CallBase>(&instruction);
        body && call && call->getCalledFunction() == body) {
      stripDebugInfo(kernel);
      InlineFunctionInfo info;
      InlineFunction(*call, info);
      kernel.setSubprogram(body->getSubprogram());
      return;
    }
}

/// The memory behind such a parameter is like a CUDA kernel's `extern __shared__` array.
void makeShared(Argument &parameter) {
  Function &kernel = *parameter.getParent();
  auto *array = new GlobalVariable(*kernel.getParent(),
                                   ArrayType::get(Type::getInt8Ty(kernel.getContext()), 0),
                                   /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr,
                                   "parameter." + parameter.getName(), nullptr,
                                   GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
  parameter.replaceAllUsesWith(ConstantExpr::getPointerCast(array, parameter.getType()));
}

/// AMDGPU's kernels get a struct by reference, and pointers that a slot turns into generic ones.
void takeAsInCuda(Argument &parameter) {
  IRBuilder<> builder(&*parameter.getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  User *user = parameter.hasOneUse() ? parameter.user_back() : nullptr;
  if (Type *record = parameter.getParamByRefType()) {
    parameter.removeAttr(Attribute::ByRef);
    parameter.addAttr(Attribute::getWithByValType(parameter.getContext(), record));
    if (auto *copy = dyn_cast_or_null<MemCpyInst>(user)) {
      Value *own = copy->getRawDest();
      copy->eraseFromParent();
      own->replaceAllUsesWith(builder.CreateAddrSpaceCast(&parameter, own->getType()));
    }
  } else if (auto *store = dyn_cast_or_null<StoreInst>(user);
             store && parameter.getName().ends_with(".coerce") &&
             parameter.getType()->isPointerTy()) {
    store->setOperand(0, builder.CreateAddrSpaceCast(&parameter, builder.getPtrTy()));
  }
}

void lowerKernel(Function &kernel, bool isOpenCl) {
  for (Argument &parameter : kernel.args())
    if (parameter.getType()->isPointerTy() &&
        parameter.getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED)
      makeShared(parameter);
    else
      takeAsInCuda(parameter);
  if (isOpenCl)
    inlineKernelBody(kernel);
  // Without launch bounds, the limit is the most that any GPU takes.
  const StringRef limit =
      kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString().split(',').second;
  if (!isOpenCl && !limit.empty() && limit != utostr(kPtxThreads))
    kernel.addFnAttr("nvvm.maxntid", limit);
}

/// An annotation would keep its variable in memory.
void lowerAnnotation(IntrinsicInst &annotation) {
  Value *variable = annotation.getArgOperand(0);
  if (!annotation.getType()->isVoidTy())
    annotation.replaceAllUsesWith(variable);
  else if (isKernel(*annotation.getFunction()) &&
           stringOf(annotation.getArgOperand(1)) == kSharedAnnotation)
    for (Argument &parameter : annotation.getFunction()->args())
      if (const auto *store =
              parameter.hasOneUse() ? dyn_cast<StoreInst>(parameter.user_back()) : nullptr;
          store && store->getPointerOperand() == variable && parameter.getType()->isPointerTy())
        makeShared(parameter);
  annotation.eraseFromParent();
}

/// Stands in for NVVM's registers on a GPU that passes their limits.
constexpr Row kNvvmBuiltins[] = {
    {"llvm.nvvm.read.ptx.sreg.tid.*",
     [](Emitter &e) { return e.special("tid." + e.name.take_back()); }},
    {"llvm.nvvm.read.ptx.sreg.ntid.*",
     [](Emitter &e) { return e.special("ntid." + e.name.take_back()); }},
    {"llvm.nvvm.read.ptx.sreg.laneid", [](Emitter &e) { return e.special("laneid"); }},
    {"llvm.nvvm.read.ptx.sreg.warpsize", [](Emitter &e) { return e.special("warpsize"); }},
};

/// Ascend's warp functions take no mask, and its header reaches them by these names.
constexpr Row kAscendBuiltins[] = {
    {"__lanelint_shuffle_*",
     [](Emitter &e) { return e.shuffle(e.name.rsplit('_').second, e[0], e[1], e[2]); }},
    {"__lanelint_ballot", [](Emitter &e) { return e.ballot(e[0]); }},
    {"__lanelint_uniform", [](Emitter &e) { return e.uniform(); }},
};

void lowerInstruction(Instruction &instruction, Dialect dialect, const Target &target) {
  auto *call = dyn_cast<CallBase>(&instruction);
  const StringRef name = call ? calleeName(*call) : "";
  if (name.starts_with("llvm.var.annotation") || name.starts_with("llvm.ptr.annotation"))
    lowerAnnotation(*cast<IntrinsicInst>(call));
  else if (name.starts_with("__lanelint_"))
    lowerBy(kAscendBuiltins, *call, name, target.warpSize);
  else if (name.starts_with("llvm.nvvm.") &&
           (target.warpSize > kPtxLanes || target.maxBlockThreads > kPtxThreads))
    lowerBy(kNvvmBuiltins, *call, name, target.warpSize);
  else if (name.starts_with("_Z") && dialect == Dialect::OpenCl)
    lowerOpenCl(instruction, target.warpSize);
  else if (instruction.getModule()->getTargetTriple().isAMDGPU())
    lowerAmdgpu(instruction, target.warpSize);
}

} // namespace

Dialect dialectOf(const Module &module) {
  // The module's own mark of OpenCL also comes with ROCm's libraries.
  if (any_of(module, [](const Function &f) { return f.hasMetadata(kOpenClMark); }))
    return Dialect::OpenCl;
  if (module.getNamedMetadata(kAscendMark))
    return Dialect::Ascend;
  return module.getTargetTriple().isAMDGPU() ? Dialect::Hip : Dialect::Cuda;
}

void lowerDialect(Module &module, const Target &target) {
  widenPointers(module);
  markAnnotatedKernels(module);
  const Dialect dialect = dialectOf(module);
  for (Function &function : module)
    if (isKernel(function))
      lowerKernel(function, dialect == Dialect::OpenCl);
  for (Function &function : module) {
    if (dialect == Dialect::OpenCl)
      narrowComponents(function);
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      lowerInstruction(instruction, dialect, target);
  }
}

unsigned subGroupSizeOf(const Function &kernel, const Target &target) {
  const MDNode *required = kernel.getMetadata("intel_reqd_sub_group_size");
  return required ? std::min<std::uint64_t>(
                        target.warpSize,
                        mdconst::extract<ConstantInt>(required->getOperand(0))->getZExtValue())
                  : target.warpSize;
}

void settleSubGroups(Function &kernel, const Target &target) {
  const unsigned size = subGroupSizeOf(kernel, target);
  const Function *reader =
      kernel.getParent()->getFunction((kNeutralPrefix + kRegisterPrefix + kSubGroupSize).str());
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (const auto *call = dyn_cast<CallBase>(&instruction);
        reader && call && call->getCalledFunction() == reader) {
      instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), size));
      instruction.eraseFromParent();
    }
}

} // namespace lanelint
