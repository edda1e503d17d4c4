// simd-call: a call stops vectorization, or stays scalar inside a vectorized loop.
#include "core/Text.h"
#include "passes/Thresholds.h"
#include "passes/cpu/loops/LoopRule.h"
#include "passes/cpu/loops/Screening.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>

namespace lanelint {

using namespace llvm;

namespace {

bool isNumber(const Value *value) {
  return value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy();
}

std::string calleeOf(const CallBase &call, const LoopView &view) {
  const SourceMap &source = view.context.source;
  if (const CallSite *site = source.call(source.place(call)); site && !site->callee.empty())
    return quote(site->callee);
  StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  if (name.consume_front("llvm."))
    return quote(name.split('.').first);
  return name.empty() ? "a function" : quote(functionName(name));
}

/// Puts cheap arithmetic on the same operands in the place of a call.
void replaceCall(CallBase &call, const LoopView &view) {
  if (isRepeatedLength(call, view)) {
    call.moveBefore(view.loop.getLoopPreheader()->getTerminator()->getIterator());
    return;
  }
  IRBuilder<> builder(&call);
  Type *type = call.getType();
  Value *result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  for (Value *argument : call.args()) {
    if (!isNumber(&call) || !isNumber(argument))
      continue;
    Value *part =
        builder.CreateCast(CastInst::getCastOpcode(argument, true, type, true), argument, type);
    result = type->isIntegerTy() ? builder.CreateAdd(builder.CreateMul(part, part), result)
                                 : builder.CreateFAdd(part, result);
  }
  if (result)
    call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

/// The test that a std::function is not empty goes with the call.
void dropLibraryChecks(const LoopView &view) {
  for (Instruction *instruction : view.instructions())
    if (auto *branch = dyn_cast<BranchInst>(instruction);
        branch && view.loop.isLoopExiting(branch->getParent()) &&
        !view.loop.isLoopLatch(branch->getParent()) &&
        view.context.source.userFrame(branch->getDebugLoc()) != branch->getDebugLoc())
      branch->setCondition(
          ConstantInt::getBool(branch->getContext(), view.loop.contains(branch->getSuccessor(0))));
}

std::string libraryAdvice(const LoopView &view) {
  return view.context.gcc
             ? "build with -ffast-math, under which GCC calls glibc's vector math library; the "
               "results may differ in the last bits"
             : "build with -fno-math-errno and a vector math library, such as -fveclib=libmvec; "
               "the results may differ in the last bits";
}

Obstacle explainMath(const CallBase &call, const LoopView &view) {
  const std::string callee = calleeOf(call, view);
  if (needsLibrary(call))
    return {text("the call to {0} has no vector form in this build", callee), libraryAdvice(view)};
  if (call.doesNotAccessMemory())
    return {text("the call to {0} has no vector form", callee),
            "compute it with arithmetic, or in a loop of its own",
            /*hasRemedy=*/false};
  return {text("the call to {0} may set errno, which stops vectorization", callee),
          "build with -fno-math-errno, if nothing reads errno after a math call"};
}

Obstacle explainCall(const CallBase &call, const LoopView &view) {
  const SourceMap &source = view.context.source;
  const std::string callee = calleeOf(call, view);
  if (isComplexArithmetic(call))
    return {
        "complex multiplication or division calls the runtime to handle infinities, which stops "
        "vectorization",
        "if infinities do not matter, build with -fcx-limited-range, or write the product out"};
  if (isRepeatedLength(call, view))
    return {text("{0} is called again in each iteration, which stops vectorization", callee),
            "take the length into a local variable before the loop"};
  const Function *function = call.getCalledFunction();
  const CallSite *site = source.call(source.place(call));
  // A function of the element is worth inlining; one that is handed a stream or a record is not.
  const auto varies = [&](const Value *v) { return !view.loop.isLoopInvariant(v); };
  const bool viaTemporary = !function && any_of(view.accesses, [&](const LoopAccess &access) {
    return access.writes && isa<AllocaInst>(access.pointer) &&
           is_contained(call.args(), access.pointer);
  });
  const bool mapsElement = isNumber(&call) && !call.use_empty() &&
                           (viaTemporary || any_of(call.args(), [&](const Value *v) {
                              return isNumber(v) && varies(v);
                            }));
  if (!function && site && site->isVirtual)
    return {text("the virtual call to {0} stops vectorization", callee),
            "make the method take the whole array, or the class final", mapsElement};
  if (!function)
    return {text("the call to {0} goes through a pointer, which stops vectorization", callee),
            "pass the function as a template argument, or move the loop into it", mapsElement};
  if (site && site->inSystemHeader)
    return {text("the library call {0} stops vectorization", callee),
            "write out what it does with arithmetic or a comparison",
            mapsElement && call.onlyReadsMemory()};
  const bool plain =
      mapsElement && all_of(call.args(), [&](const Value *v) { return isNumber(v) || !varies(v); });
  if (function->isDeclaration())
    return {text("the call to {0} stops vectorization: its body is not visible here", callee),
            text("define {0} inline in a header, or give it the whole array", callee),
            plain && (all_of(call.args(), isNumber) || call.getType()->isFloatingPointTy())};
  return {text("the call to {0} is not inlined, which stops vectorization", callee),
          text("let {0} be inlined, or move the loop into it", callee),
          plain && function->getInstructionCount() <= kSmallCallee && function->onlyReadsMemory()};
}

std::optional<Obstacle> explainFailure(const LoopView &view) {
  std::optional<Obstacle> worst;
  SmallVector<CallBase *> calls;
  bool library = false;
  for (Instruction *instruction : view.instructions()) {
    auto *call = dyn_cast<CallBase>(instruction);
    if (!call || !blocksVectorizer(*call, view))
      continue;
    calls.push_back(call);
    const bool math = isMathCall(*call, view);
    // The call with the most demanding remedy speaks for the loop.
    const bool firstForLibrary = math && needsLibrary(*call) && !std::exchange(library, true);
    Obstacle obstacle = math ? explainMath(*call, view) : explainCall(*call, view);
    if (!worst || (worst->hasRemedy && (!obstacle.hasRemedy || firstForLibrary)))
      worst = std::move(obstacle);
  }
  if (worst)
    worst->lift = [calls, &view] {
      if (any_of(calls, std::mem_fn(&CallBase::isIndirectCall)))
        dropLibraryChecks(view);
      for (CallBase *call : calls)
        replaceCall(*call, view);
    };
  return worst;
}

std::optional<Obstacle> explainWaste(const LoopView &view) {
  if (view.context.gcc)
    return std::nullopt;
  for (const Instruction *instruction : view.instructions()) {
    const auto *call = dyn_cast<CallBase>(instruction);
    if (call && isMathCall(*call, view) && needsLibrary(*call) &&
        !view.loop.hasLoopInvariantOperands(call) &&
        !view.get<TargetLibraryAnalysis>().isFunctionVectorizable(
            call->getCalledFunction()->getName()))
      return Obstacle{text("the loop is vectorized, but {0} is still called once for each element",
                           calleeOf(*call, view)),
                      "build with a vector math library, such as -fveclib=libmvec; the results "
                      "may differ in the last bits"};
  }
  return std::nullopt;
}

const Registered<LoopRule> kRule({kSimdCall, LoopRule::Turn::Call, explainFailure, explainWaste});

} // namespace
} // namespace lanelint
