// The built-ins of OpenCL C, which are overloaded functions whatever it is compiled for.
#include "passes/gpu/dialects/Emitter.h"
#include "passes/gpu/evaluator/Builtins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace lanelint::dialects {

using namespace llvm;

namespace {

/// Takes a length and that many letters off a mangled name.
StringRef takeWord(StringRef &mangled) {
  size_t length = 0;
  if (mangled.consumeInteger(10, length))
    return "";
  const StringRef word = mangled.take_front(length);
  mangled = mangled.substr(length);
  return word;
}

/// Of the first argument, its elements or what it points to. IR types do not tell.
bool isSigned(const Emitter &e) {
  StringRef rest = e.call().getCalledFunction()->getName().drop_front(2);
  takeWord(rest);
  for (rest = rest.ltrim("PVK"); rest.consume_front("U"); rest = rest.ltrim("VK"))
    takeWord(rest);
  if (rest.consume_front("Dv"))
    rest = rest.split('_').second;
  return rest.empty() || !StringRef("hjmt").contains(rest.front());
}

bool isInteger(const Emitter &e) { return e.type()->isIntOrIntVectorTy(); }

/// A scalar may stand for a whole vector.
Value *widened(Emitter &e, Value *value) {
  const auto *vector = dyn_cast<FixedVectorType>(e.type());
  return vector && !value->getType()->isVectorTy()
             ? e.CreateVectorSplat(vector->getNumElements(), value)
             : value;
}

Value *extreme(Emitter &e, bool least, Value *a, Value *b) {
  Intrinsic::ID id = least ? Intrinsic::minnum : Intrinsic::maxnum;
  if (isInteger(e) && isSigned(e))
    id = least ? Intrinsic::smin : Intrinsic::smax;
  else if (isInteger(e))
    id = least ? Intrinsic::umin : Intrinsic::umax;
  return e.CreateBinaryIntrinsic(id, a, widened(e, b));
}

Value *highProduct(Emitter &e) {
  Type *wide = e.type()->getExtendedType();
  Value *a = e.CreateIntCast(e[0], wide, isSigned(e));
  Value *product = e.CreateMul(a, e.CreateIntCast(e[1], wide, isSigned(e)));
  return e.CreateTrunc(e.CreateLShr(product, e.type()->getScalarSizeInBits()), e.type());
}

Value *convert(Emitter &e) {
  if (e.name.contains("_sat") || e.name.contains("_rt"))
    return e.math("plain_conversion");
  return e.CreateCast(
      CastInst::getCastOpcode(e[0], isSigned(e), e.type(), !e.name.starts_with("convert_u")), e[0],
      e.type());
}

/// `vload4`, `vstore_half`, `vloada_half2` and so on. They promise only an element's alignment.
Value *moveVector(Emitter &e) {
  const bool stores = e.name.starts_with("vstore");
  Type *type = stores ? e[0]->getType() : e.type();
  Type *element = e.name.contains("_half") ? e.getHalfTy() : type->getScalarType();
  Type *inMemory = type->getWithNewType(element);
  const auto *vector = dyn_cast<FixedVectorType>(type);
  unsigned step = vector ? vector->getNumElements() : 1;
  if (e.name.contains("a_half"))
    step = PowerOf2Ceil(step);
  Value *address =
      e.CreateInBoundsGEP(ArrayType::get(element, step), e[stores ? 2 : 1], e[stores ? 1 : 0]);
  const Align align(element->getScalarSizeInBits() / 8);
  Instruction *access = nullptr;
  if (stores)
    access = e.CreateAlignedStore(e.CreateFPCast(e[0], inMemory), address, align);
  else
    access = e.CreateAlignedLoad(inMemory, address, align);
  access->setMetadata(kWholeAccess, MDNode::get(e.getContext(), {}));
  return stores ? access : e.CreateFPCast(access, type);
}

Value *update(Emitter &e) {
  StringRef what = e.name.split('_').second;
  what.consume_back("_explicit");
  what.consume_front("fetch_");
  if (what == "inc" || what == "dec")
    return e.atomic(what == "inc" ? AtomicRMWInst::Add : AtomicRMWInst::Sub,
                    ConstantInt::get(e.type(), 1));
  if (what == "cmpxchg")
    return e.CreateExtractValue(e.CreateAtomicCmpXchg(e[0], e[1], e[2], {},
                                                      AtomicOrdering::Monotonic,
                                                      AtomicOrdering::Monotonic),
                                0);
  const auto op = StringSwitch<AtomicRMWInst::BinOp>(what)
                      .Case("add", AtomicRMWInst::Add)
                      .Case("sub", AtomicRMWInst::Sub)
                      .Case("and", AtomicRMWInst::And)
                      .Case("or", AtomicRMWInst::Or)
                      .Case("xor", AtomicRMWInst::Xor)
                      .Case("min", isSigned(e) ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
                      .Case("max", isSigned(e) ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
                      .Cases({"xchg", "exchange"}, AtomicRMWInst::Xchg)
                      .Default(AtomicRMWInst::BAD_BINOP);
  return op != AtomicRMWInst::BAD_BINOP && e[1]->getType() == e.type() ? e.atomic(op, e[1])
                                                                       : nullptr;
}

Value *threadInBlock(Emitter &e) {
  Value *index = e.special("tid.z");
  for (const char *axis : {"y", "x"}) {
    index = e.CreateMul(index, e.special(Twine("ntid.") + axis));
    index = e.CreateAdd(index, e.special(Twine("tid.") + axis));
  }
  return index;
}

Value *subGroupSize(Emitter &e) { return e.special(kSubGroupSize); }

Value *subGroups(Emitter &e) {
  Value *threads = e.special("ntid.x");
  for (const char *side : {"ntid.y", "ntid.z"})
    threads = e.CreateMul(threads, e.special(side));
  Value *size = subGroupSize(e);
  return e.CreateUDiv(e.CreateAdd(threads, e.CreateSub(size, e.getInt32(1))), size);
}

Value *exchange(Emitter &e) {
  if (e.call().arg_size() != 2)
    return nullptr;
  const StringRef how = StringSwitch<StringRef>(e.name)
                            .EndsWith("_xor", "bfly")
                            .EndsWith("_up", "up")
                            .EndsWith("_down", "down")
                            .Default("idx");
  return e.shuffle(how, e[0], e[1], subGroupSize(e));
}

Value *ofWholeBlock(Emitter &e) { return e.uniformInBlock(); }

/// Any other built-in that touches no memory.
Value *compute(Emitter &e) {
  StringRef function = e.name;
  if (!e.call().doesNotAccessMemory() || function.contains("group") || function.starts_with("get_"))
    return nullptr;
  if (function.consume_front("native_") || function.consume_front("half_") ||
      function.consume_front("fast_"))
    return e.math("fast_" + function);
  if (Value *exact = e.exactMath(function))
    return exact;
  const bool costly =
      any_of(ArrayRef<StringRef>{"sin", "cos", "tan", "exp", "log", "pow", "erf", "gamma", "cbrt",
                                 "hypot", "fmod", "rsqrt", "length", "distance", "normalize"},
             [&](StringRef part) { return function.contains(part); });
  return e.math((costly ? "" : "plain_") + function);
}

constexpr Row kBuiltins[] = {
    {"get_local_id", [](Emitter &e) { return e.special("tid", e[0]); }},
    {"get_group_id", [](Emitter &e) { return e.special("ctaid", e[0]); }},
    {"get_local_size", [](Emitter &e) { return e.special("ntid", e[0]); }},
    {"get_enqueued_local_size", [](Emitter &e) { return e.special("ntid", e[0]); }},
    {"get_num_groups", [](Emitter &e) { return e.special("nctaid", e[0]); }},
    {"get_global_id", [](Emitter &e) { return e.globalIndex(e[0]); }},
    {"get_global_size", [](Emitter &e) { return e.globalSize(e[0]); }},
    {"get_global_offset", [](Emitter &e) -> Value * { return e.getInt32(0); }},
    {"get_local_linear_id", threadInBlock},
    {"get_sub_group_local_id",
     [](Emitter &e) {
       Value *lane = e.special("laneid");
       return e.CreateURem(lane, subGroupSize(e));
     }},
    {"get_sub_group_id",
     [](Emitter &e) {
       Value *thread = threadInBlock(e);
       return e.CreateUDiv(thread, subGroupSize(e));
     }},
    {"get_sub_group_size", subGroupSize},
    {"get_max_sub_group_size", subGroupSize},
    {"get_num_sub_groups", subGroups},
    {"get_enqueued_num_sub_groups", subGroups},
    {"barrier", [](Emitter &e) { return e.barrier(); }},
    {"work_group_barrier", [](Emitter &e) { return e.barrier(); }},
    {"work_group_reduce_*", ofWholeBlock},
    {"work_group_broadcast", ofWholeBlock},
    {"work_group_any", ofWholeBlock},
    {"work_group_all", ofWholeBlock},
    {"sub_group_barrier",
     [](Emitter &e) -> Value * { return e.CreateFence(AtomicOrdering::AcquireRelease); }},
    {"mem_fence",
     [](Emitter &e) -> Value * { return e.CreateFence(AtomicOrdering::AcquireRelease); }},
    {"sub_group_reduce_*", [](Emitter &e) { return e.uniform(); }},
    {"sub_group_any", [](Emitter &e) { return e.uniform(); }},
    {"sub_group_all", [](Emitter &e) { return e.uniform(); }},
    {"sub_group_broadcast", exchange},
    {"sub_group_shuffle*", exchange},
    {"intel_sub_group_shuffle*", exchange},
    {"atomic_*", update},
    {"atom_*", update},
    {"vload*", moveVector},
    {"vstore*", moveVector},
    {"convert_*", convert},
    {"min", [](Emitter &e) { return extreme(e, true, e[0], e[1]); }},
    {"fmin", [](Emitter &e) { return extreme(e, true, e[0], e[1]); }},
    {"max", [](Emitter &e) { return extreme(e, false, e[0], e[1]); }},
    {"fmax", [](Emitter &e) { return extreme(e, false, e[0], e[1]); }},
    {"clamp", [](Emitter &e) { return extreme(e, true, extreme(e, false, e[0], e[1]), e[2]); }},
    {"abs",
     [](Emitter &e) {
       return isSigned(e) ? e.CreateBinaryIntrinsic(Intrinsic::abs, e[0], e.getFalse()) : e[0];
     }},
    {"mul24", [](Emitter &e) { return e.CreateMul(e[0], e[1]); }},
    {"mad24", [](Emitter &e) { return e.CreateAdd(e.CreateMul(e[0], e[1]), e[2]); }},
    {"mul_hi", highProduct},
    {"popcount",
     [](Emitter &e) -> Value * { return e.CreateUnaryIntrinsic(Intrinsic::ctpop, e[0]); }},
    {"clz",
     [](Emitter &e) { return e.CreateBinaryIntrinsic(Intrinsic::ctlz, e[0], e.getFalse()); }},
    {"mad", [](Emitter &e) -> Value * { return e.CreateFMA(e[0], e[1], e[2]); }},
    {"fma", [](Emitter &e) -> Value * { return e.CreateFMA(e[0], e[1], e[2]); }},
    {"select",
     [](Emitter &e) {
       return e.CreateSelect(e.type()->isVectorTy() ? e.CreateIsNeg(e[2]) : e.CreateIsNotNull(e[2]),
                             e[1], e[0]);
     }},
    {"*", compute},
};

} // namespace

void lowerOpenCl(Instruction &instruction, unsigned lanes) {
  auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  // A library that was linked in has bodies, but no source lines.
  if (!callee || (!callee->isDeclaration() && callee->getSubprogram()))
    return;
  if (StringRef mangled = callee->getName(); mangled.consume_front("_Z"))
    lowerBy(kBuiltins, *call, takeWord(mangled), lanes);
}

} // namespace lanelint::dialects
