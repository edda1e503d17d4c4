#include "passes/cpu/loops/LoopView.h"

#include "core/Text.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace lanelint {

using namespace llvm;

namespace {

/// Differentiates an expression. Casts are looked through: an index that wraps is no one's intent.
const SCEV *derivative(const SCEV *value, const Loop &loop, ScalarEvolution &evolution) {
  Type *wide = Type::getInt64Ty(evolution.getContext());
  const auto widen = [&](const SCEV *part) {
    return evolution.getTruncateOrSignExtend(part, wide);
  };
  if (evolution.isLoopInvariant(value, &loop))
    return evolution.getZero(wide);
  if (const auto *recurrence = dyn_cast<SCEVAddRecExpr>(value)) {
    if (!recurrence->isAffine() || !evolution.isLoopInvariant(recurrence->getOperand(1), &loop))
      return nullptr;
    return recurrence->getLoop() == &loop ? widen(recurrence->getOperand(1))
                                          : derivative(recurrence->getStart(), loop, evolution);
  }
  if (const auto *cast = dyn_cast<SCEVCastExpr>(value))
    // An index that is cut to a few bits is a mask, and does wrap.
    return evolution.getTypeSizeInBits(cast->getOperand()->getType()) >= 32
               ? derivative(cast->getOperand(), loop, evolution)
               : nullptr;
  if (!isa<SCEVAddExpr, SCEVMulExpr>(value))
    return nullptr;
  SmallVector<const SCEV *> parts;
  unsigned varying = 0;
  for (const SCEV *operand : value->operands()) {
    const bool varies = !evolution.isLoopInvariant(operand, &loop);
    varying += varies ? 1 : 0;
    parts.push_back(varies || isa<SCEVAddExpr>(value) ? derivative(operand, loop, evolution)
                                                      : widen(operand));
    if (!parts.back())
      return nullptr;
  }
  if (isa<SCEVAddExpr>(value))
    return evolution.getAddExpr(parts);
  return varying == 1 ? evolution.getMulExpr(parts) : nullptr;
}

} // namespace

std::string LoopAccess::name() const {
  if (site)
    return quote(site->text);
  const std::string array = variableName(*object);
  return array.empty() ? "an element" : text("an element of '{0}'", array);
}

std::string LoopAccess::arrayName() const {
  const std::string array = site && !site->array.empty() ? site->array : variableName(*object);
  return array.empty() ? "the pointer" : quote(array);
}

LoopView::LoopView(Loop &viewed, const LoopContext &common, const LoopView *cutFrom)
    : loop(viewed), context(common), evolution(get<ScalarEvolutionAnalysis>()), original_(cutFrom) {
  for (BasicBlock *block : loop.blocks())
    for (Instruction &instruction : *block) {
      instructions_.push_back(&instruction);
      if (isa<LoadInst, StoreInst>(instruction))
        accesses.push_back(describe(instruction));
    }
}

LoopAccess LoopView::describe(Instruction &access) const {
  Type *type = getLoadStoreType(&access);
  Value *pointer = getLoadStorePointerOperand(&access);
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects);
  LoopAccess described{.instruction = &access,
                       .pointer = pointer,
                       .object =
                           objects.size() == 1 ? objects.front() : getUnderlyingObject(pointer),
                       .writes = isa<StoreInst>(access),
                       .bytes = access.getDataLayout().getTypeStoreSize(type).getKnownMinValue(),
                       .step = stepOf(*pointer, loop),
                       .where = context.source.place(access)};
  if (const auto *constant = dyn_cast_or_null<SCEVConstant>(described.step))
    described.stride = constant->getAPInt().getSExtValue();
  // Merging two stores, or hoisting a load, leaves a line only on the address.
  if (const auto *address = dyn_cast<Instruction>(pointer); address && described.where.column == 0)
    described.where = context.source.place(*address);
  // An element that an accessor fetches is known by the call in the loop.
  const DILocation *start = context.source.userFrame(loop.getStartLoc());
  const DILocation *own = context.source.userFrame(access.getDebugLoc());
  for (const DILocation *frame = own;
       frame && start && !described.isFixed() && !type->isPointerTy();
       frame = frame->getInlinedAt())
    if (frame != own && frame->getInlinedAt() == start->getInlinedAt() &&
        context.source.facts().accesses.contains(context.source.place(frame)))
      described.where = context.source.place(frame);
  described.site = context.source.access(
      described.where, {described.writes, type->isPointerTy(), described.bytes, pointer});
  if (described.site)
    described.where = described.site->begin;
  return described;
}

const LoopAccess *LoopView::accessOf(const Value *instruction) const {
  const auto found =
      find_if(accesses, [&](const LoopAccess &a) { return a.instruction == instruction; });
  return found == accesses.end() ? nullptr : &*found;
}

const SCEV *LoopView::stepOf(Value &value, const Loop &around) const {
  return evolution.isSCEVable(value.getType())
             ? derivative(evolution.getSCEV(&value), around, evolution)
             : nullptr;
}

bool LoopView::dependsOn(const Value *value, function_ref<bool(const Value *)> holds) const {
  SmallVector<const Value *> work{value};
  SmallPtrSet<const Value *, 16> seen;
  while (!work.empty()) {
    const auto *next = dyn_cast<Instruction>(work.pop_back_val());
    if (!next || !loop.contains(next) || !seen.insert(next).second)
      continue;
    if (holds(next))
      return true;
    if (!isa<PHINode>(next) || next->getParent() != loop.getHeader())
      append_range(work, next->operand_values());
  }
  return false;
}

} // namespace lanelint
