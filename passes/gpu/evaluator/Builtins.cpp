#include "passes/gpu/evaluator/Builtins.h"

#include "passes/gpu/evaluator/Transfers.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>

namespace lanelint {

using namespace llvm;
using Kind = Builtin::Kind;

namespace {

Builtin classifyRegister(StringRef name) {
  const auto [base, axis] = name.split('.');
  const Kind kind = StringSwitch<Kind>(base)
                        .Case("tid", Kind::ThreadIndex)
                        .Case("ctaid", Kind::BlockIndex)
                        .Case("ntid", Kind::BlockSize)
                        .Case("nctaid", Kind::GridSize)
                        .Case("laneid", Kind::LaneIndex)
                        .Case("warpid", Kind::WarpIndex)
                        .Case("warpsize", Kind::WarpSize)
                        .Case("lanemask", axis == "lt" ? Kind::LanesBelow : Kind::Unknown)
                        .Default(Kind::Uniform);
  return {kind, StringSwitch<unsigned>(axis).Case("y", 1).Case("z", 2).Default(0)};
}

Kind shuffleKind(StringRef mode) {
  return StringSwitch<Kind>(mode)
      .Case("up", Kind::ShuffleUp)
      .Case("down", Kind::ShuffleDown)
      .Case("bfly", Kind::ShuffleXor)
      .Default(Kind::ShuffleIndex);
}

Builtin classifyIntrinsic(StringRef name, const CallBase &call) {
  const unsigned first = name.contains("sync") ? 1 : 0;
  if (name.consume_front("read.ptx.sreg."))
    return classifyRegister(name);
  if (name.starts_with("shfl.") && !name.ends_with("p"))
    return {shuffleKind(name.rsplit('.').first.rsplit('.').second), 0, first};
  const Kind kind = StringSwitch<Kind>(name)
                        .StartsWith("vote.ballot", Kind::Ballot)
                        .StartsWith("vote.any", Kind::VoteAny)
                        .StartsWith("vote.all", Kind::VoteAll)
                        .StartsWith("vote.", Kind::Uniform)
                        .StartsWith("redux.", Kind::Uniform)
                        .StartsWith("bar", Kind::Uniform)
                        .Case("activemask", Kind::ActiveLanes)
                        .Default(call.doesNotAccessMemory() ? Kind::Pure : Kind::Unknown);
  return {kind, 0, first};
}

Builtin withWaiting(Builtin builtin, StringRef name, const CallBase &call) {
  using enum Builtin::Waits;
  if (name.starts_with("barrier.cta.") && name.ends_with(".all"))
    builtin.waits = name.contains(".aligned") ? BlockInStep : Block;
  else if (name.contains(".sync") &&
           is_contained({"bar", "shfl", "vote", "match", "redux"}, name.split('.').first))
    builtin.waits = Lanes;
  builtin.mask = name.starts_with("redux.") ? call.arg_size() - 1 : 0;
  return builtin;
}

Builtin classifyAssembly(StringRef code, const CallBase &call) {
  if (call.arg_empty()) {
    for (const StringRef name : {"laneid", "warpid", "tid.x", "tid.y", "tid.z", "ctaid.x"})
      if (code.contains(("%" + name).str()) || code.contains(("_" + name).str()))
        return classifyRegister(name);
    if (code.contains("WARP_SZ"))
      return {Kind::WarpSize};
    if (code.contains("lanemask_lt"))
      return {Kind::LanesBelow};
    return {code.contains("activemask") ? Kind::ActiveLanes : Kind::Unknown};
  }
  // The toolkit shuffles halves so: the value, the distance, the segment word and the mask.
  if (const StringRef mode = code.split("shfl.sync.").second.split('.').first;
      !mode.empty() && call.arg_size() == 4 && code.count(';') == 1)
    if (const StringRef operands = code.split(".b32").second;
        operands.find("$1") < operands.find("$2") && operands.find("$3") < operands.find("$4") &&
        !operands.contains('|'))
      return {.kind = shuffleKind(mode), .waits = Builtin::Waits::Lanes, .mask = 3};
  const bool reachesOut = code.contains('[') || code.contains("shfl") || code.contains("vote") ||
                          code.contains("match") || code.contains("redux");
  return {reachesOut ? Kind::Unknown : Kind::Pure};
}

/// Reads one statement of the form `ld.global.cs.v4.f32 {...}, [$4+16]`.
std::optional<MemoryOperation> assemblyOperation(StringRef code, const CallBase &call) {
  if (code.count('[') != 1)
    return std::nullopt;
  const auto [before, after] = code.split('[');
  StringRef statement = before.substr(before.find_last_of(';') + 1).ltrim(" \t\r\n{$(");
  if (statement.starts_with('@'))
    return std::nullopt;
  SmallVector<StringRef> parts;
  statement.take_until(isSpace).split(parts, '.');
  const auto op = StringSwitch<std::optional<AccessOp>>(parts.front())
                      .Cases({"ld", "ldu"}, AccessOp::Load)
                      .Case("st", AccessOp::Store)
                      .Cases({"atom", "red"}, AccessOp::Atomic)
                      .Default(std::nullopt);
  if (!op)
    return std::nullopt;
  MemoryOperation operation{.op = *op};
  unsigned count = 1;
  unsigned bits = 0;
  for (StringRef part : drop_begin(parts)) {
    if (part == "local" || part == "param" || part == "const")
      return std::nullopt;
    operation.sharedOffset |= part.starts_with("shared");
    if (part.consume_back("x2"))
      count *= 2;
    unsigned number = 0;
    if (!part.ltrim("vbfsu").getAsInteger(10, number))
      (part.starts_with('v') ? count : bits) = number;
  }
  operation.bytes = count * bits / 8;

  StringRef operand = after.split(']').first.trim();
  unsigned index = 0;
  if (!operand.consume_front("$") || operand.consumeInteger(10, index))
    return std::nullopt;
  operand = operand.ltrim(" +");
  if (!operand.empty() && operand.getAsInteger(0, operation.offset))
    return std::nullopt;
  const Type *result = call.getType();
  if (!result->isVoidTy())
    index -= result->isStructTy() ? result->getStructNumElements() : 1;
  if (index >= call.arg_size() || operation.bytes == 0)
    return std::nullopt;
  operation.address = call.getArgOperand(index);
  return operation;
}

Value *lowerIntegerCall(StringRef name, CallBase &call, IRBuilder<> &builder) {
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(name)
                               .Cases({"min", "llmin"}, Intrinsic::smin)
                               .Cases({"max", "llmax"}, Intrinsic::smax)
                               .Cases({"umin", "ullmin"}, Intrinsic::umin)
                               .Cases({"umax", "ullmax"}, Intrinsic::umax)
                               .Default(Intrinsic::not_intrinsic);
  Value *a = call.getArgOperand(0);
  Value *b = call.getArgOperand(call.arg_size() - 1);
  if (id != Intrinsic::not_intrinsic)
    return builder.CreateBinaryIntrinsic(id, a, b);
  if (name == "mul24" || name == "umul24")
    return builder.CreateMul(a, b);
  if (name == "mulhi" || name == "umulhi") {
    const auto widen = [&](Value *v) {
      return builder.CreateIntCast(v, builder.getInt64Ty(), name == "mulhi");
    };
    return builder.CreateLShr(builder.CreateMul(widen(a), widen(b)), 32);
  }
  if (name == "abs" || name == "llabs")
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, a, builder.getFalse());
  if (name == "popc" || name == "popcll")
    return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
  if (name == "brev" || name == "brevll")
    return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, a);
  if (name == "clz" || name == "clzll")
    return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, a, builder.getFalse());
  if (name == "ffs" || name == "ffsll")
    return builder.CreateSelect(
        builder.CreateIsNull(a), a,
        builder.CreateAdd(builder.CreateBinaryIntrinsic(Intrinsic::cttz, a, builder.getFalse()),
                          ConstantInt::get(a->getType(), 1)));
  return nullptr;
}

Value *lowerFloatCall(StringRef name, CallBase &call, IRBuilder<> &builder) {
  const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(name)
                               .Cases({"floor", "floorf"}, Intrinsic::floor)
                               .Cases({"ceil", "ceilf"}, Intrinsic::ceil)
                               .Cases({"trunc", "truncf"}, Intrinsic::trunc)
                               .Cases({"round", "roundf"}, Intrinsic::round)
                               .Cases({"sqrt", "sqrtf"}, Intrinsic::sqrt)
                               .Cases({"fabs", "fabsf"}, Intrinsic::fabs)
                               .Cases({"fmin", "fminf"}, Intrinsic::minnum)
                               .Cases({"fmax", "fmaxf"}, Intrinsic::maxnum)
                               .Default(Intrinsic::not_intrinsic);
  if (id == Intrinsic::not_intrinsic)
    return nullptr;
  return builder.CreateIntrinsic(id, {call.getType()}, SmallVector<Value *>(call.args()));
}

} // namespace

StringRef calleeName(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee ? callee->getName() : "";
}

StringRef assemblyOf(const CallBase &call) {
  const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly ? assembly->getAsmString() : "";
}

Builtin classifyCall(const CallBase &call) {
  StringRef name = calleeName(call);
  if (name.consume_front("llvm.nvvm."))
    return withWaiting(classifyIntrinsic(name, call), name, call);
  if (name.consume_front(kNeutralPrefix))
    return classifyIntrinsic(name, call);
  if (call.isInlineAsm())
    return classifyAssembly(assemblyOf(call), call);
  return {call.doesNotAccessMemory() ? Kind::Pure : Kind::Unknown};
}

std::optional<MemoryOperation> memoryOperation(const Instruction &instruction) {
  const auto sized = [&](AccessOp op, const Value *address, Type *type) {
    const auto bytes = instruction.getDataLayout().getTypeStoreSize(type).getFixedValue();
    return MemoryOperation{.op = op, .address = address, .bytes = static_cast<unsigned>(bytes)};
  };
  if (const Value *address = getLoadStorePointerOperand(&instruction)) {
    MemoryOperation operation = sized(isa<LoadInst>(instruction) ? AccessOp::Load : AccessOp::Store,
                                      address, getLoadStoreType(&instruction));
    operation.align = getLoadStoreAlignment(&instruction);
    operation.plain = !instruction.isVolatile() && !instruction.isAtomic();
    return operation.bytes != 0 ? std::optional(operation) : std::nullopt;
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return sized(AccessOp::Atomic, instruction.getOperand(0), instruction.getOperand(1)->getType());
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return std::nullopt;
  if (calleeName(*call).starts_with("llvm.nvvm.atomic."))
    return sized(AccessOp::Atomic, call->getArgOperand(0), call->getArgOperand(1)->getType());
  if (calleeName(*call).starts_with("llvm.nvvm.ldu."))
    return sized(AccessOp::Load, call->getArgOperand(0), call->getType());
  if (const auto transfer = transferOperation(*call))
    return transfer;
  return assemblyOperation(assemblyOf(*call), *call);
}

bool isKernel(const Function &function) {
  return !function.isDeclaration() &&
         (function.hasFnAttribute(kKernelAttribute) ||
          is_contained(
              {CallingConv::PTX_Kernel, CallingConv::AMDGPU_KERNEL, CallingConv::SPIR_KERNEL},
              function.getCallingConv()));
}

bool isSharedVariable(const GlobalVariable &variable) {
  return variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

bool isInConstantMemory(const Value &object) {
  constexpr unsigned kOfSpir = 2;
  const unsigned space = object.getType()->getPointerAddressSpace();
  return space == NVPTXAS::ADDRESS_SPACE_CONST || space == kOfSpir;
}

unsigned maxThreadsOf(const Function &kernel) {
  unsigned threads = 0;
  const StringRef limit = kernel.getFnAttribute("nvvm.maxntid").getValueAsString();
  return to_integer(limit, threads) ? threads : 0;
}

std::optional<Shape> requiredBlockOf(const Function &kernel) {
  const MDNode *sides = kernel.getMetadata("reqd_work_group_size");
  if (!sides || sides->getNumOperands() != 3)
    return std::nullopt;
  Shape shape{};
  for (const auto [side, operand] : zip(shape, sides->operands()))
    side = mdconst::extract<ConstantInt>(operand)->getZExtValue();
  return shape;
}

bool aborts(const CallBase &call) {
  return is_contained({"__assertfail", "__assert_fail", "llvm.trap"}, calleeName(call)) ||
         assemblyOf(call).trim() == "trap;";
}

bool hasUnmodelledAccess(const CallBase &call) {
  if (call.isInlineAsm())
    return assemblyOf(call).contains('[') && !memoryOperation(call) &&
           !assemblyOf(call).contains("mbarrier") && !assemblyOf(call).contains("prefetch");
  StringRef name = calleeName(call);
  if (name.consume_front("llvm.amdgcn."))
    return name.contains("load") || name.contains("store") || name.contains("atomic");
  return name.consume_front("llvm.nvvm.") &&
         (name.starts_with("cp.async.bulk") || name.starts_with("ldmatrix") ||
          (name.starts_with("wmma") && (name.contains(".load.") || name.contains(".store."))));
}

bool multipliesMatrices(const CallBase &call) {
  return assemblyOf(call).contains("mma.") || assemblyOf(call).contains("mma_async") ||
         calleeName(call).contains(".mma.") || calleeName(call).starts_with("llvm.amdgcn.mfma") ||
         calleeName(call).starts_with("llvm.amdgcn.wmma");
}

void lowerLibraryCall(CallBase &call) {
  StringRef name = calleeName(call);
  if (!name.consume_front("__nv_") || call.arg_empty() || call.getType()->isVoidTy() ||
      any_of(call.args(), [](const Value *arg) { return arg->getType()->isPointerTy(); }))
    return;
  IRBuilder<> builder(&call);
  Value *lowered = nullptr;
  if (call.getType()->isIntegerTy()) {
    if (Value *wide = lowerIntegerCall(name, call, builder))
      lowered = builder.CreateTrunc(wide, call.getType());
  } else {
    lowered = lowerFloatCall(name, call, builder);
  }
  if (lowered) {
    call.replaceAllUsesWith(lowered);
    call.eraseFromParent();
    return;
  }
  Function *callee = call.getCalledFunction();
  callee->setDoesNotAccessMemory();
  callee->setNotConvergent();
  callee->setDoesNotThrow();
  callee->setWillReturn();
  call.removeFnAttr(Attribute::Convergent);
}

} // namespace lanelint
