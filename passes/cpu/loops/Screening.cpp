#include "passes/cpu/loops/Screening.h"

#include "core/Text.h"
#include "passes/Thresholds.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

bool usesVectors(const Instruction &instruction) {
  // Small vectors also come from the way that structs are passed.
  const auto isWide = [](const Value *value) {
    return value->getType()->isVectorTy() &&
           value->getType()->getPrimitiveSizeInBits().getKnownMinValue() >= 128;
  };
  return isWide(&instruction) || any_of(instruction.operand_values(), isWide);
}

/// A call that the loop makes for its effect, and not to compute an element.
bool isEffect(const CallBase &call, const LoopView &view) {
  if (!blocksVectorizer(call, view) || isMathCall(call, view) || isComplexArithmetic(call) ||
      isRepeatedLength(call, view))
    return false;
  LibFunc known{};
  const Function *callee = call.getCalledFunction();
  if (isa<MemIntrinsic>(call) || call.isInlineAsm() || call.returnDoesNotAlias() ||
      (callee && view.get<TargetLibraryAnalysis>().getLibFunc(*callee, known)))
    return true;
  const CallSite *site = view.context.source.call(view.context.source.place(call));
  const bool isNumber = call.getType()->isIntegerTy() || call.getType()->isFloatingPointTy();
  return site && site->inSystemHeader && (!isNumber || call.use_empty() || call.arg_empty());
}

/// A loop cannot run for longer than an array that it steps through.
std::uint64_t mostTrips(const LoopView &view) {
  const unsigned counted = view.evolution.getSmallConstantMaxTripCount(&view.loop);
  std::uint64_t trips = counted != 0 ? counted : std::numeric_limits<std::uint64_t>::max();
  for (const LoopAccess &access : view.accesses) {
    if (!access.site)
      continue;
    const auto extent = access.site->extents.find(std::abs(access.stride.value_or(0)));
    if (extent != access.site->extents.end())
      trips = std::min(trips, extent->second);
  }
  return trips;
}

bool walksLinks(const LoopView &view) {
  return any_of(view.loop.getHeader()->phis(), [&](const PHINode &phi) {
    const auto *next = dyn_cast<LoadInst>(phi.getIncomingValueForBlock(view.loop.getLoopLatch()));
    return next && view.dependsOn(next->getPointerOperand(), [&](auto *v) { return v == &phi; });
  });
}

} // namespace

bool isMathCall(const CallBase &call, const LoopView &view) {
  LibFunc known{};
  const Function *callee = call.getCalledFunction();
  return callee && call.getType()->isFloatingPointTy() && !call.arg_empty() &&
         none_of(call.args(), [](const Value *v) { return v->getType()->isPointerTy(); }) &&
         (callee->isIntrinsic() || view.get<TargetLibraryAnalysis>().getLibFunc(*callee, known));
}

bool needsLibrary(const CallBase &call) {
  StringRef name = call.getCalledFunction()->getName();
  name.consume_front("llvm.");
  return any_of(ArrayRef<StringRef>{"sin", "cos", "tan", "asin", "acos", "atan", "exp", "log",
                                    "pow", "erf", "cbrt", "hypot", "fmod"},
                [&](StringRef stem) { return name.starts_with(stem); }) &&
         !name.starts_with("powi");
}

bool isComplexArithmetic(const CallBase &call) {
  return call.getCalledFunction() && is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
                                                  call.getCalledFunction()->getName());
}

bool isRepeatedLength(const CallBase &call, const LoopView &view) {
  return call.getCalledFunction() && call.getCalledFunction()->getName() == "strlen" &&
         view.loop.hasLoopInvariantOperands(&call);
}

bool blocksVectorizer(const CallBase &call, const LoopView &view) {
  const auto *plain = dyn_cast<CallInst>(&call);
  return !plain || (getVectorIntrinsicIDForCall(plain, &view.get<TargetLibraryAnalysis>()) ==
                        Intrinsic::not_intrinsic &&
                    VFDatabase::getMappings(*plain).empty());
}

bool isBookkeepingLoop(const LoopView &view, const Statement *statement) {
  const auto isElement = [&](const Value *value) {
    const LoopAccess *load = view.accessOf(value);
    return load && !load->isFixed();
  };
  bool handlesPointers = false;
  for (const Instruction *instruction : view.instructions()) {
    const bool multiplies =
        instruction->getOpcode() == Instruction::Mul && view.dependsOn(instruction, isElement);
    if (multiplies ||
        (isa<BinaryOperator, CallBase>(instruction) && instruction->getType()->isFloatingPointTy()))
      return false;
    if (isa<StoreInst, ICmpInst>(instruction) &&
        instruction->getOperand(0)->getType()->isPointerTy())
      handlesPointers |= isa<StoreInst>(instruction)
                             ? isElement(instruction)
                             : any_of(instruction->operand_values(), isElement);
  }
  return handlesPointers || (statement && statement->isIncidental);
}

Reason notACandidate(const LoopView &view) {
  if (any_of(view.instructions(), [](const Instruction *i) { return usesVectors(*i); }))
    return "it is written with vector types or intrinsics";
  // A count that varies mostly stays below its bound.
  const unsigned slack = view.evolution.getSmallConstantTripCount(&view.loop) == 0 ? 1 : 0;
  if (const std::uint64_t trips = mostTrips(view); trips <= kTinyTripCount + slack)
    return text("it runs at most {0}", counted(static_cast<double>(trips), "time"));
  if (walksLinks(view))
    return "it follows links from one element to the next";
  for (const Instruction *instruction : view.instructions()) {
    const auto *call = dyn_cast<CallBase>(instruction);
    if (call && isEffect(*call, view))
      return "it calls the library for I/O, allocation or copying";
    if (instruction->isAtomic() || instruction->isVolatile() || instruction->isEHPad() ||
        isa<IndirectBrInst, CallBrInst, AllocaInst, VAArgInst>(instruction))
      return "it has atomic or volatile accesses, or handles exceptions";
  }
  const bool computes = any_of(view.loop.getHeader()->phis(), [](const PHINode &phi) {
    return phi.getType()->isFloatingPointTy();
  });
  const bool indexes = any_of(view.accesses, [&](const LoopAccess &access) {
    // The base may be one that is reloaded in each iteration.
    const auto *element = dyn_cast<GetElementPtrInst>(access.pointer);
    return access.walks() || (element && any_of(element->indices(), [&](Value *index) {
                                const SCEV *step = view.stepOf(*index, view.loop);
                                return step && !step->isZero();
                              }));
  });
  const bool counts = !isa<SCEVCouldNotCompute>(view.evolution.getBackedgeTakenCount(&view.loop));
  return indexes || (computes && counts) ? Reason() : Reason::NoArrayWalk;
}

} // namespace lanelint
