// The built-ins of HIP: AMDGPU's intrinsics, and the functions of ROCm's device libraries.
#include "passes/gpu/dialects/Emitter.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

namespace lanelint::dialects {

using namespace llvm;

namespace {

Value *fromLane(Emitter &e, Value *value, Value *lane) {
  return e.shuffle("idx", value, lane, e.getInt32(e.lanes));
}

/// Adds the bits of one half of a mask that lie below the lane.
Value *countBelow(Emitter &e, unsigned firstLane) {
  Value *below = e.CreateTrunc(e.CreateLShr(e.lanesBelow(), firstLane), e.getInt32Ty());
  return e.CreateAdd(e.CreateUnaryIntrinsic(Intrinsic::ctpop, e.CreateAnd(e[0], below)), e[1]);
}

Value *compareLanes(Emitter &e) {
  const auto predicate = static_cast<CmpInst::Predicate>(cast<ConstantInt>(e[2])->getZExtValue());
  const bool valid = e[0]->getType()->isIntegerTy() ? CmpInst::isIntPredicate(predicate)
                                                    : CmpInst::isFPPredicate(predicate);
  return valid ? e.ballot(e.CreateCmp(predicate, e[0], e[1])) : nullptr;
}

Value *lowerMath(Emitter &e) {
  StringRef function = e.name.drop_front(StringRef("__ocml_").size());
  if (function.consume_front("native_"))
    return e.math("fast_" + function);
  if (Value *exact = e.exactMath(function.split('_').first))
    return exact;
  return e.math(function.starts_with("fmin") || function.starts_with("fmax") ? "plain_" + function
                                                                             : function);
}

constexpr Row kBuiltins[] = {
    {"llvm.amdgcn.workitem.id.*",
     [](Emitter &e) { return e.special("tid." + e.name.take_back()); }},
    {"llvm.amdgcn.workgroup.id.*",
     [](Emitter &e) { return e.special("ctaid." + e.name.take_back()); }},
    {"__ockl_get_local_id", [](Emitter &e) { return e.special("tid", e[0]); }},
    {"__ockl_get_group_id", [](Emitter &e) { return e.special("ctaid", e[0]); }},
    {"__ockl_get_local_size", [](Emitter &e) { return e.special("ntid", e[0]); }},
    {"__ockl_get_num_groups", [](Emitter &e) { return e.special("nctaid", e[0]); }},
    {"__ockl_get_global_id", [](Emitter &e) { return e.globalIndex(e[0]); }},
    {"__ockl_get_global_size", [](Emitter &e) { return e.globalSize(e[0]); }},
    {"__ockl_lane_u32", [](Emitter &e) { return e.special("laneid"); }},
    {"llvm.amdgcn.wavefrontsize", [](Emitter &e) -> Value * { return e.getInt32(e.lanes); }},
    {"llvm.amdgcn.mbcnt.lo", [](Emitter &e) { return countBelow(e, 0); }},
    {"llvm.amdgcn.mbcnt.hi", [](Emitter &e) { return countBelow(e, 32); }},
    {"llvm.amdgcn.s.barrier", [](Emitter &e) { return e.barrier(); }},
    {"llvm.amdgcn.s.barrier.wait", [](Emitter &e) { return e.barrier(); }},
    {"__ockl_wgred_*", [](Emitter &e) { return e.uniformInBlock(); }},
    {"__ockl_wfred_*", [](Emitter &e) { return e.uniform(); }},
    {"llvm.amdgcn.wave.reduce.*", [](Emitter &e) { return e.uniform(); }},
    {"llvm.amdgcn.ds.bpermute",
     [](Emitter &e) { return fromLane(e, e[1], e.CreateLShr(e[0], 2)); }},
    {"llvm.amdgcn.readlane*", [](Emitter &e) { return fromLane(e, e[0], e[1]); }},
    {"llvm.amdgcn.readfirstlane*",
     [](Emitter &e) {
       return fromLane(e, e[0],
                       e.CreateBinaryIntrinsic(Intrinsic::cttz, e.activeLanes(), e.getFalse()));
     }},
    {"llvm.amdgcn.ballot*", [](Emitter &e) { return e.ballot(e[0]); }},
    {"llvm.amdgcn.icmp*", compareLanes},
    {"llvm.amdgcn.fcmp*", compareLanes},
    {"__ockl_wfany_i32", [](Emitter &e) { return e.CreateIsNotNull(e.ballot(e[0])); }},
    {"__ockl_wfall_i32", [](Emitter &e) { return e.CreateIsNull(e.ballot(e.CreateIsNull(e[0]))); }},
    {"__ockl_mul24_*", [](Emitter &e) { return e.CreateMul(e[0], e[1]); }},
    {"__ocml_*", lowerMath},
};

/// Clang's built-ins read the sizes of a launch from one of two packets.
Value *launchSize(LoadInst &load, unsigned lanes) {
  Value *address = load.getPointerOperand();
  if (auto *either = dyn_cast<SelectInst>(address))
    address = either->getTrueValue();
  std::int64_t offset = 0;
  const auto *packet = dyn_cast<IntrinsicInst>(
      GetPointerBaseWithConstantOffset(address, offset, load.getDataLayout()));
  if (!packet || !load.getType()->isIntegerTy())
    return nullptr;
  const bool isImplicit = packet->getIntrinsicID() == Intrinsic::amdgcn_implicitarg_ptr;
  if (!isImplicit && packet->getIntrinsicID() != Intrinsic::amdgcn_dispatch_ptr)
    return nullptr;
  // Three 16-bit sides of the block, and three 32-bit ones of the grid: in blocks, or in threads.
  const std::int64_t block = (offset - (isImplicit ? 12 : 4)) / 2;
  const std::int64_t grid = (offset - (isImplicit ? 0 : 12)) / 4;
  Emitter e(load, "", lanes);
  Value *size = nullptr;
  if (load.getType()->isIntegerTy(16) && block >= 0 && block < 3)
    size = e.special("ntid", e.getInt32(block));
  else if (load.getType()->isIntegerTy(32) && grid >= 0 && grid < 3)
    size = isImplicit ? e.special("nctaid", e.getInt32(grid)) : e.globalSize(e.getInt32(grid));
  return size ? e.CreateTrunc(size, load.getType()) : nullptr;
}

} // namespace

void lowerAmdgpu(Instruction &instruction, unsigned lanes) {
  if (auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction()) {
    lowerBy(kBuiltins, *call, call->getCalledFunction()->getName(), lanes);
  } else if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    if (Value *size = launchSize(*load, lanes)) {
      load->replaceAllUsesWith(size);
      load->eraseFromParent();
    }
  }
}

} // namespace lanelint::dialects
