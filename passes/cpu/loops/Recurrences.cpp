#include "passes/cpu/loops/Recurrences.h"

#include "core/Text.h"
#include "passes/cpu/loops/LoopSlice.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;
using Kind = Recurrence::Kind;

namespace {

bool vectorizerCopes(PHINode &phi, const LoopView &view) {
  PredicatedScalarEvolution evolution(view.evolution, view.loop);
  InductionDescriptor induction;
  if (InductionDescriptor::isInductionPHI(&phi, &view.loop, evolution, induction, /*Assume=*/true))
    return induction.getExactFPMathInst() == nullptr;
  auto &dominators = view.get<DominatorTreeAnalysis>();
  RecurrenceDescriptor reduction;
  if (RecurrenceDescriptor::isReductionPHI(
          &phi, &view.loop, reduction, &view.get<DemandedBitsAnalysis>(),
          &view.get<AssumptionAnalysis>(), &dominators, &view.evolution))
    return reduction.getExactFPMathInst() == nullptr;
  return RecurrenceDescriptor::isFixedOrderRecurrence(&phi, &view.loop, &dominators);
}

/// The instructions that lead from a phi to its next value, and what they amount to.
class Cycle {
public:
  Cycle(PHINode &phi, const LoopView &view) : phi_(phi), view_(view) {
    const Value *next = phi.getIncomingValueForBlock(view.loop.getLoopLatch());
    SmallPtrSet<const Value *, 16> feeding;
    (void)view.dependsOn(next, [&](const Value *v) { return !feeding.insert(v).second; });
    members_.insert(&phi);
    for (bool grew = true; grew;) {
      grew = false;
      for (const Instruction *instruction : view.instructions())
        if (feeding.contains(instruction) && !isHeaderPhi(instruction) && inputs(*instruction) > 0)
          grew |= members_.insert(instruction);
    }
    closed_ = members_.contains(dyn_cast<Instruction>(next));
    for (const Instruction *member : drop_begin(members_))
      note(*member);
  }

  [[nodiscard]] Kind kind() const {
    if (!closed_)
      return Kind::Carried;
    if (comparison_ && replaces_ && any_of(members_, IsaPred<LoadInst>) && !usedInLoop())
      return Kind::BestIndex;
    if (comparison_ || extreme_)
      return others_ || adds_ || multiplies_ || usedInLoop() ? Kind::Other : Kind::Extreme;
    if (others_ || (adds_ && multiplies_) || (replaces_ && (adds_ || multiplies_)))
      return Kind::Other;
    if (!adds_ && !multiplies_)
      return Kind::Latch;
    if (phi_.getType()->isFloatingPointTy() && !usedInLoop())
      return adds_ ? Kind::Sum : Kind::Product;
    if (multiplies_)
      return Kind::Other;
    if (phi_.getType()->isFloatingPointTy())
      return addsData_ || chooses_ ? Kind::RunningTotal : Kind::FloatCounter;
    if (view_.evolution.isSCEVable(phi_.getType()) &&
        isa<SCEVAddRecExpr>(view_.evolution.getSCEV(&phi_)))
      return Kind::GrowingCounter;
    return chooses_ || addsTest_ ? Kind::ConditionalCounter : Kind::RunningTotal;
  }

  [[nodiscard]] bool chooses() const { return chooses_; }
  [[nodiscard]] const CmpInst *comparison() const { return comparison_; }

  /// Whether the greater of the two compared values is kept.
  [[nodiscard]] bool keepsGreater() const {
    if (const auto *call = dyn_cast_or_null<IntrinsicInst>(extreme_))
      return call->getCalledFunction()->getName().contains("max");
    if (!comparison_)
      return true;
    const bool greater = CmpInst::getPredicateName(comparison_->getPredicate()).contains('g');
    return greater == (isMember(comparison_->getOperand(0)) == keepsOldWhenTrue());
  }

  /// The last instruction that has a place in the source.
  [[nodiscard]] Location update() const {
    for (const Instruction *member : reverse(members_))
      if (const Location where = view_.context.source.place(*member);
          where && !isa<PHINode, SelectInst>(member))
        return where;
    return {};
  }

private:
  [[nodiscard]] bool keepsOldWhenTrue() const {
    const auto &dominators = view_.get<DominatorTreeAnalysis>();
    for (const User *user : comparison_->users()) {
      if (isa<SelectInst>(user) && isMember(user))
        return isMember(user->getOperand(1));
      const auto *branch = dyn_cast<BranchInst>(user);
      for (const Instruction *member : drop_begin(members_))
        if (const auto *join = dyn_cast<PHINode>(member); join && branch)
          for (const Use &way : join->incoming_values())
            if (!isMember(way))
              return !dominators.dominates(
                  BasicBlockEdge(branch->getParent(), branch->getSuccessor(0)), way);
    }
    // The test is one of several that lead to the new value.
    const auto *const select = find_if(members_, IsaPred<SelectInst>);
    return select != members_.end() && isMember((*select)->getOperand(1));
  }

  [[nodiscard]] bool isHeaderPhi(const Instruction *instruction) const {
    return isa<PHINode>(instruction) && instruction->getParent() == view_.loop.getHeader();
  }
  [[nodiscard]] bool isMember(const Value *value) const {
    return members_.contains(dyn_cast<Instruction>(value));
  }
  [[nodiscard]] size_t inputs(const Instruction &instruction) const {
    return count_if(instruction.operand_values(), [&](const Value *v) { return isMember(v); });
  }

  void note(const Instruction &member) {
    const unsigned opcode = member.getOpcode();
    const auto *call = dyn_cast<IntrinsicInst>(&member);
    const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    const bool single = inputs(member) == 1;
    if (isa<SelectInst, PHINode>(member)) {
      chooses_ = true;
      replaces_ |= any_of(drop_begin(member.operand_values(), isa<SelectInst>(member) ? 1 : 0),
                          [&](const Value *v) { return !isMember(v); });
      noteBranchTest(member);
    } else if (const auto *test = dyn_cast<CmpInst>(&member);
               test && single && test->isRelational()) {
      comparison_ = test;
    } else if (isa<MinMaxIntrinsic>(member) || id == Intrinsic::maxnum || id == Intrinsic::minnum) {
      extreme_ = &member;
    } else if (single && (opcode == Instruction::FAdd || opcode == Instruction::Add ||
                          (id == Intrinsic::fmuladd && isMember(member.getOperand(2))) ||
                          ((opcode == Instruction::FSub || opcode == Instruction::Sub ||
                            opcode == Instruction::GetElementPtr) &&
                           isMember(member.getOperand(0))))) {
      adds_ = true;
      for (const Value *operand : member.operand_values()) {
        addsData_ |= !isMember(operand) && !view_.loop.isLoopInvariant(operand);
        addsTest_ |= isa<ZExtInst>(operand) && cast<ZExtInst>(operand)->getSrcTy()->isIntegerTy(1);
      }
    } else if (single && opcode == Instruction::FMul) {
      multiplies_ = true;
    } else if (!isa<CastInst>(member)) {
      others_ = true;
    }
  }

  /// A branch that was not turned into a select can compare the value too.
  void noteBranchTest(const Instruction &member) {
    if (!isa<PHINode>(member))
      return;
    const BasicBlock *fork =
        view_.get<DominatorTreeAnalysis>()[member.getParent()]->getIDom()->getBlock();
    const auto *branch = dyn_cast<BranchInst>(fork->getTerminator());
    const auto *test =
        branch && branch->isConditional() ? dyn_cast<CmpInst>(branch->getCondition()) : nullptr;
    if (test && inputs(*test) == 1 && test->isRelational())
      comparison_ = test;
  }

  /// A store to one fixed place does not count: only the last one matters.
  [[nodiscard]] bool usedInLoop() const {
    return any_of(members_, [&](const Instruction *member) {
      return member != comparison_ && any_of(member->users(), [&](const User *user) {
               const LoopAccess *access = view_.accessOf(user);
               const bool picksPosition = extreme_ && isa<CmpInst>(user);
               return view_.loop.contains(cast<Instruction>(user)) && !isMember(user) &&
                      user != comparison_ && !picksPosition && !(access && access->isFixed());
             });
    });
  }

  PHINode &phi_;
  const LoopView &view_;
  SetVector<const Instruction *> members_;
  const CmpInst *comparison_ = nullptr;
  const Instruction *extreme_ = nullptr;
  bool closed_ = false;
  bool chooses_ = false;
  bool replaces_ = false;
  bool adds_ = false;
  bool addsData_ = false;
  bool addsTest_ = false;
  bool multiplies_ = false;
  bool others_ = false;
};

/// Names a recurrence, and sees through the phis that the optimizer made of loads and stores.
void identify(Recurrence &recurrence, const Cycle &cycle, const LoopView &view) {
  PHINode &phi = *recurrence.phi;
  if (std::string name = variableName(phi); !name.empty()) {
    // LLVM appends a number to the second variable of one name in a function.
    if (const std::string assigned = view.context.source.assignedAt(cycle.update());
        !assigned.empty() && name.starts_with(assigned) &&
        all_of(name.substr(assigned.size()), isDigit))
      name = assigned;
    recurrence.name = quote(name);
    return;
  }
  const SourceMap &source = view.context.source;
  const Value *next = phi.getIncomingValueForBlock(view.loop.getLoopLatch());
  auto *first = dyn_cast<LoadInst>(phi.getIncomingValueForBlock(view.loop.getLoopPreheader()));
  const auto store = find_if(view.accesses, [&](const LoopAccess &access) {
    return access.writes && access.walks() && access.instruction->getOperand(0) == next;
  });
  if (isa<LoadInst>(next) && recurrence.kind == Kind::Carried)
    recurrence.kind = Kind::ReusedLoad;
  if (store != view.accesses.end() && recurrence.kind != Kind::ReusedLoad) {
    const AccessSite *read =
        source.access(source.place(phi), {.bytes = store->bytes, .address = store->pointer});
    if (!read && first)
      read = view.describe(*first).site;
    if (read && store->site && read->array == store->site->array) {
      recurrence.store = &*store;
      recurrence.name = quote(read->text);
      return;
    }
  }
  const std::string target = source.assignedAt(cycle.update());
  const auto kept = find_if(view.accesses, [&](const LoopAccess &access) {
    return access.writes && access.isFixed() && access.site && first &&
           access.pointer == first->getPointerOperand();
  });
  // No variable holds it, so the optimizer has saved the work of computing it again.
  if (recurrence.kind == Kind::Carried && store == view.accesses.end() &&
      kept == view.accesses.end())
    recurrence.kind = Kind::ReusedLoad;
  if (!target.empty())
    recurrence.name = quote(target);
  else
    recurrence.name = kept != view.accesses.end() ? kept->name() : "the result";
}

} // namespace

std::vector<Recurrence> findRecurrences(const LoopView &view) {
  std::vector<Recurrence> found;
  for (PHINode &phi : view.loop.getHeader()->phis()) {
    if (vectorizerCopes(phi, view))
      continue;
    const Cycle cycle(phi, view);
    found.push_back({.kind = cycle.kind(),
                     .phi = &phi,
                     .conditional = cycle.chooses(),
                     .isMaximum = cycle.keepsGreater()});
    identify(found.back(), cycle, view);
  }
  // What is replaced whenever an extreme is, is where that extreme lies.
  const auto extreme = find_if(found, [](const Recurrence &r) { return r.kind == Kind::Extreme; });
  if (extreme == found.end())
    return found;
  const PHINode *kept = extreme->phi;
  for (PHINode &phi : view.loop.getHeader()->phis()) {
    const Cycle cycle(phi, view);
    const Value *next = phi.getIncomingValueForBlock(view.loop.getLoopLatch());
    if (cycle.kind() != Kind::Latch ||
        !(isa<PHINode>(next) || view.dependsOn(next, [&](const Value *v) { return v == kept; })))
      continue;
    erase_if(found, [&](const Recurrence &r) { return r.phi == &phi; });
    found.push_back({.kind = Kind::Position, .phi = &phi});
    identify(found.back(), cycle, view);
  }
  return found;
}

void cut(const Recurrence &recurrence, const LoopView &view) {
  recurrence.phi->replaceAllUsesWith(opaqueValue(
      *recurrence.phi->getType(), view.loop.getLoopPreheader()->getTerminator()->getIterator()));
}

} // namespace lanelint
