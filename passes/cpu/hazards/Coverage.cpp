#include "passes/cpu/hazards/Coverage.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

bool isFusedSum(const Value &value) {
  const auto *call = dyn_cast<IntrinsicInst>(&value);
  return call && is_contained({Intrinsic::fma, Intrinsic::fmuladd}, call->getIntrinsicID());
}

/// An instruction, or the wrapper of one, that gives another result when it is applied again.
StringRef operation(const Value &value) {
  if (isFusedSum(value))
    return "add";
  if (const auto *binary = dyn_cast<BinaryOperator>(&value))
    return binary->getOpcodeName();
  const auto *call = dyn_cast<CallBase>(&value);
  return call && call->getCalledFunction() ? call->getCalledFunction()->getName() : "";
}

bool adds(const Value &value) { return operation(value).contains("add"); }

bool compounds(const Value &value) {
  const StringRef name = operation(value);
  return adds(value) || name.contains("sub") || name.contains("mul") || name.contains("div") ||
         name.contains("xor");
}

/// The values that are computed from a load by arithmetic alone, with no mask, minimum or choice.
SetVector<const Value *> consequences(const Value &load) {
  SetVector<const Value *> found;
  found.insert(&load);
  for (size_t next = 0; next < found.size(); ++next)
    for (const User *user : found[next]->users())
      if (isa<CastInst>(user) || compounds(*user))
        found.insert(user);
  return found;
}

/// Whether a value holds what a loop has carried from trip to trip.
bool comesFrom(const Value &value, const Loop &loop) {
  SetVector<const Value *> found;
  found.insert(&value);
  for (size_t next = 0; next < found.size() && next < 64; ++next) {
    const auto *instruction = dyn_cast<Instruction>(found[next]);
    if (!instruction || isa<LoadInst>(instruction))
      continue;
    if (isa<PHINode>(instruction) && instruction->getParent() == loop.getHeader() &&
        instruction->getType()->isVectorTy())
      return true;
    found.insert_range(instruction->operand_values());
  }
  return false;
}

/// Whether a load is added to a running sum: that of `loop`, or one of its own loop's.
bool isSummed(const Step &load, const Loop &loop) {
  const SetVector<const Value *> values = consequences(*load.instruction);
  return any_of(values, [&](const Value *value) {
    return adds(*value) && any_of(cast<User>(value)->operand_values(), [&](const Value *other) {
             const auto *phi = dyn_cast<PHINode>(other);
             return phi && (comesFrom(*phi, loop) ||
                            (load.loop && phi->getParent() == load.loop->getHeader() &&
                             any_of(phi->incoming_values(),
                                    [&](const Value *v) { return values.contains(v); })));
           });
  });
}

bool updates(const Step &load, const Step &store) {
  const SetVector<const Value *> values = consequences(*load.instruction);
  return any_of(values, [](const Value *value) { return compounds(*value); }) &&
         any_of(store.instruction->operand_values(), [&](const Value *value) {
           return value != load.instruction && values.contains(value);
         });
}

/// Whether `later` computes with what `loop` has gathered in a vector.
bool feeds(const Loop &loop, const Loop &later) {
  SetVector<const Instruction *> found;
  for (const PHINode &phi : loop.getHeader()->phis())
    if (phi.getType()->isVectorTy())
      found.insert(&phi);
  for (size_t next = 0; next < found.size(); ++next) {
    // A sum that the later loop carries on is no result yet.
    if (isa<PHINode>(found[next]) && found[next]->getParent() == later.getHeader())
      continue;
    if (later.contains(found[next]))
      return true;
    for (const User *user : found[next]->users())
      found.insert(cast<Instruction>(user));
  }
  return false;
}

} // namespace

DenseSet<const Step *> otherPasses(const Run &round, const Run &ragged, const Loop &loop,
                                   unsigned object) {
  const auto inLoop = [&](const Touch &t) { return t.object == object && t.within(loop); };
  const Coverage own(round, inLoop);
  const std::int64_t middle = (own.begin() + own.end()) / 2;
  const auto crosses = [&](const Touch &t) {
    return t.object == object && !t.within(loop) && t.begin <= middle && middle < t.end;
  };
  DenseSet<const Step *> found;
  bool before = true;
  bool other = false;
  for (const Touch &touch : round.touches) {
    if (inLoop(touch))
      break;
    if (crosses(touch))
      found.insert(touch.step);
  }
  const bool hasEarlier = !found.empty();
  for (const Touch &touch : ragged.touches) {
    before &= !inLoop(touch);
    other |= !before && crosses(touch) && touch.isVector() && touch.step->loop &&
             feeds(loop, *touch.step->loop);
    if (touch.object == object && !touch.within(loop) &&
        (other || (before && hasEarlier && touch.begin > middle)))
      found.insert(touch.step);
  }
  return found;
}

bool walksBothWays(const Run &run, const Loop &loop, unsigned object) {
  DenseMap<const Step *, std::pair<std::int64_t, std::int64_t>> walks;
  for (const Touch &touch : run.touches)
    if (touch.object == object && touch.within(loop))
      walks.try_emplace(touch.step, touch.begin, 0).first->second.second = touch.begin;
  const auto ends = make_second_range(walks);
  return any_of(ends, [](const auto &walk) { return walk.first < walk.second; }) &&
         any_of(ends, [](const auto &walk) { return walk.first > walk.second; });
}

Coverage::Coverage(const Run &run, function_ref<bool(const Touch &)> counts) {
  std::vector<const Touch *> sorted;
  for (const Touch &touch : run.touches)
    if (counts(touch))
      sorted.push_back(&touch);
  stable_sort(sorted, [](const Touch *a, const Touch *b) { return a->begin < b->begin; });
  for (const Touch *touch : sorted) {
    if (!lowest)
      lowest = highest = touch;
    if (!gap && touch->begin > highest->end)
      gap = {highest->end, touch->begin};
    if (touch->end > highest->end)
      highest = touch;
  }
}

const Touch *firstRepeat(const Run &run, const Loop &loop, unsigned object) {
  const auto inLoop = [&](const Touch &t) { return t.object == object && t.within(loop); };
  const Coverage done(run, inLoop);
  if (!done)
    return nullptr;
  const auto after = find_if(reverse(run.touches), inLoop).base();
  const auto again = std::find_if(after, run.touches.end(), [&](const Touch &touch) {
    return touch.object == object && !touch.writes;
  });
  // What starts from the front again is another pass.
  if (again == run.touches.end() || !again->step->memory || again->begin >= done.end() ||
      again->begin <= done.begin())
    return nullptr;
  const auto inLoopAnd = [&](function_ref<bool(const Touch &)> holds) {
    return any_of(run.touches, [&](const Touch &t) { return inLoop(t) && holds(t); });
  };
  const auto store = std::find_if(again, run.touches.end(), [&](const Touch &touch) {
    return touch.object == object && touch.writes;
  });
  if (inLoopAnd([](const Touch &t) { return t.writes; }))
    return store != run.touches.end() && store->begin == again->begin &&
                   updates(*again->step, *store->step)
               ? &*again
               : nullptr;
  // Loads at several offsets from one index overlap by design.
  std::int64_t loaded = 0;
  for (const Touch &touch : run.touches)
    loaded += inLoop(touch) ? touch.end - touch.begin : 0;
  return loaded == done.end() - done.begin() && isSummed(*again->step, loop) &&
                 isSummed(*done.lowest->step, loop)
             ? &*again
             : nullptr;
}

} // namespace lanelint::intrinsics
