#include "passes/cpu/hazards/Tails.h"

#include "passes/cpu/hazards/Coverage.h"
#include "passes/cpu/hazards/Sizes.h"

#include <llvm/ADT/MapVector.h>

#include <numeric>

#include <llvm/ADT/SetVector.h>

namespace lanelint::intrinsics {

using namespace llvm;
using Kind = TailFault::Kind;

namespace {

constexpr auto kRound = static_cast<std::int64_t>(kRoundSize);

class Judge {
public:
  Judge(const Loop &loop, Sweep &sweep, const Describer &describe)
      : loop_(loop), sweep_(sweep), describe_(describe), self_(InputSet{1} << sweep.input()) {}

  TailVerdict run() {
    const Run &round = sweep_.at(kRound);
    if (!sound(round) || trips(round) == 0 || !(round.loops.lookup(&loop_).inputs & self_))
      return {};
    // Part of the body did not run, and that part may show what the size must be a multiple of.
    if (any_of(loop_.getSubLoops(), [&](const Loop *inner) {
          const Run::Trips made = round.loops.lookup(inner);
          return made.count == 0 && made.inputs != 0 && !(made.inputs & self_);
        }))
      return {};
    const Run &twice = sweep_.at(2 * kRound);
    const std::int64_t more = trips(twice) - trips(round);
    if (!sound(twice) || more <= 0)
      return {};
    step_ = (kRound + more - 1) / more;
    measureArrays(round, twice);
    if (arrays_.empty())
      return {true};
    if (step_ <= grain_)
      return {true, wrapsOnHalfStep()};
    sizes_ = trialSizes(step_, grain_);
    findGrainOfTail();
    for (const Array &array : arrays_)
      if (std::optional<TailFault> fault = judge(array)) {
        // A size that its owner rounds needs no tail.
        if ((!fault->hasTail && !fault->sizeIsKnown && sizeIsPadded()) || !growsEvenly(array))
          continue;
        return {true, std::move(fault)};
      }
    return {true};
  }

private:
  struct Array {
    unsigned object = 0;
    /// The bytes that `kRound` more of the size add.
    std::int64_t growth = 0;
    /// The loop's share of those.
    std::int64_t own = 0;
    bool written = false;
    /// The loop works from both ends, and need not touch the middle.
    bool bothWays = false;
    /// The steps of other passes over it.
    DenseSet<const Step *> others;

    [[nodiscard]] std::int64_t bytesFor(std::int64_t size) const { return growth * size / kRound; }
  };

  [[nodiscard]] bool sound(const Run &run) const {
    return run.end == Run::End::Returned && !(run.doubts & self_);
  }
  [[nodiscard]] std::int64_t trips(const Run &run) const { return run.loops.lookup(&loop_).count; }

  /// Two sizes always lie on a line; a third tells a transform that wants a power of two.
  bool growsEvenly(const Array &array) {
    const auto inLoop = [&](const Touch &t) { return t.object == array.object && t.within(loop_); };
    // Where that is too long to run, a small one at least tells a square matrix.
    const std::int64_t size =
        sweep_.at(3 * kRound).end == Run::End::OutOfSteps ? 2 * step_ : 3 * kRound;
    const Run &third = sweep_.at(size);
    const Coverage covered(third, inLoop);
    return !sound(third) || (covered && covered.end() == Coverage(sweep_.at(kRound), inLoop).end() +
                                                             (size - kRound) * array.own / kRound);
  }

  /// Only whole steps make whole elements of every array, as with a bit for each element. A tail
  /// for half a step shows that such sizes come nonetheless, and the loop must stop for them.
  std::optional<TailFault> wrapsOnHalfStep() {
    const auto afterLoop = [&](std::int64_t size) {
      return count_if(sweep_.at(size).touches, [&](const Touch &t) { return !t.within(loop_); });
    };
    const std::int64_t half = step_ / 2;
    if (half == 0 || !sound(sweep_.at(step_ + half)) || afterLoop(step_ + half) <= afterLoop(step_))
      return std::nullopt;
    std::optional<TailFault> fault = overrun(arrays_.front(), half, 0);
    return fault && fault->kind == Kind::Wraps ? fault : std::nullopt;
  }

  [[nodiscard]] bool sizeIsPadded() const {
    const Input &input = describe_.machine.inputs()[sweep_.input()];
    const auto *load = dyn_cast<LoadInst>(input.source);
    return (load && originOf(*load).rounded) ||
           (load && input.range && usesRoundedStruct(describe_.machine.slice().function));
  }

  /// Whether the loops around it run as often whatever the size, and it holds none.
  [[nodiscard]] bool isOnlyRepeated(const Run &run) const {
    const Loop *outer = loop_.getParentLoop();
    while (outer && !(run.loops.lookup(outer).inputs & self_))
      outer = outer->getParentLoop();
    return !outer && loop_.isInnermost();
  }

  void measureArrays(const Run &round, const Run &twice) {
    MapVector<unsigned, Array> found;
    DenseMap<unsigned, std::int64_t> units;
    DenseSet<unsigned> vectorized;
    DenseSet<const Step *> seen;
    for (const Touch &touch : round.touches)
      if (touch.within(loop_) && seen.insert(touch.step).second) {
        found[touch.object].written |= touch.writes;
        units[touch.object] = std::max(units[touch.object], unitOf(*touch.step));
        if (touch.isVector())
          vectorized.insert(touch.object);
      }
    for (auto &[object, array] : found) {
      const auto inLoop = [&](const Touch &t) { return t.object == object && t.within(loop_); };
      const Coverage small(round, inLoop);
      const Coverage large(twice, inLoop);
      array.object = object;
      array.growth = large ? large.end() - small.end() : 0;
      if (array.growth <= 0)
        continue;
      // A size means something only where it makes whole elements of every array.
      const std::int64_t whole = kRound * units[object];
      grain_ = std::lcm(grain_, whole / std::gcd(whole, array.growth));
      grain_ = std::min(grain_, kRound);
      if (!vectorized.contains(object))
        continue;
      // One row of a matrix says nothing of an array that is walked down its columns.
      if (sweep_.isFocused() && (small.gap || large.end() != 2 * small.end() ||
                                 !(isOnlyRepeated(round) || small.lowest->inputs & self_)))
        continue;
      array.others = otherPasses(round, sweep_.at(kRound + step_ - 1), loop_, object);
      array.bothWays = walksBothWays(round, loop_, object);
      // The loop may take only a share of the array, and leave more than a remainder to what
      // follows.
      array.own = array.growth;
      if (const Coverage part = cover(round, array), all = cover(twice, array);
          part && all && !sweep_.isFocused())
        array.growth = std::max(array.growth, all.end() - part.end());
      arrays_.push_back(array);
      // Its loads may reach further than its stores.
      if (std::exchange(array.written, false))
        arrays_.push_back(std::move(array));
    }
    stable_sort(arrays_, [](const Array &a, const Array &b) { return a.written > b.written; });
  }

  /// A scalar tail that steps over pairs or pixels says that sizes come in those.
  void findGrainOfTail() {
    const Run &run = sweep_.at(2 * step_ - grain_);
    std::int64_t grain = grain_;
    for (const Array &array : arrays_) {
      DenseMap<const Step *, std::int64_t> last;
      for (const Touch &touch : run.touches) {
        if (touch.object != array.object || touch.isVector() || touch.within(loop_) ||
            !touch.step->memory)
          continue;
        const auto [before, added] = last.try_emplace(touch.step, touch.begin);
        const std::int64_t stride = std::abs(touch.begin - before->second) * kRound / array.growth;
        before->second = touch.begin;
        if (stride < step_ && stride > 0 && step_ % stride == 0 && stride <= 4)
          grain = std::lcm(grain, stride);
      }
    }
    // Unless a finer tail follows.
    if (grain != grain_ && !hasFinerTail(run, grain)) {
      grain_ = grain;
      std::erase_if(sizes_, [&](std::int64_t size) { return size % grain != 0; });
    }
  }

  [[nodiscard]] bool hasFinerTail(const Run &run, std::int64_t grain) const {
    const Array &array = arrays_.front();
    const Coverage all(run, [&](const Touch &t) { return t.object == array.object; });
    return all && (all.end() - all.begin()) % array.bytesFor(grain) != 0 &&
           all.end() == array.bytesFor(run.valuation.size);
  }

  [[nodiscard]] bool escaped(const Run &run, unsigned object) const {
    const auto &holder = describe_.machine.objects()[object].holder;
    return run.objects.lookup(object).escaped || (holder && escaped(run, holder->first));
  }

  /// Whether the container that holds an array was changed, or handed to code that is not in sight.
  [[nodiscard]] bool mayHaveGrown(const Run &run, std::pair<unsigned, std::int64_t> field) const {
    return escaped(run, field.first) || any_of(run.touches, [&](const Touch &touch) {
             return touch.writes && touch.object == field.first &&
                    touch.begin == field.second + 8 && touch.step->memory &&
                    touch.step->memory->element->isPointerTy();
           });
  }

  static Coverage cover(const Run &run, const Array &array) {
    // Behind a guessed branch a store may have been passed by.
    const bool onlyWrites = array.written && !run.guessed;
    return {run, [&](const Touch &touch) {
              return touch.object == array.object && (touch.writes || !onlyWrites) &&
                     !array.others.contains(touch.step);
            }};
  }

  TailFault fault(Kind kind, const Run &run, const Touch &touch,
                  std::pair<std::int64_t, std::int64_t> bytes) {
    TailFault made = tailFault(kind, loop_, run, touch, bytes, describe_);
    made.bound = {describe_.inputName(sweep_.input()), run.valuation.size};
    made.step = step_;
    const Input &input = describe_.machine.inputs()[sweep_.input()];
    if (const auto *parameter = dyn_cast<Argument>(input.source); parameter && !input.range)
      made.parameter = parameter->getArgNo();
    made.hasTail = any_of(sizes_, [&](std::int64_t size) {
      return any_of(sweep_.at(size).touches, [&](const Touch &other) {
        return other.object == touch.object && !other.within(loop_) && (other.inputs & self_);
      });
    });
    return made;
  }

  /// Sizes above one step come first, since they make the plainest witnesses.
  [[nodiscard]] std::vector<std::int64_t> inOrder() const {
    std::vector<std::int64_t> sizes(sizes_.upper_bound(step_), sizes_.end());
    sizes.insert(sizes.end(), sizes_.begin(), sizes_.upper_bound(step_));
    return sizes;
  }

  /// How far beyond the size the array is meant to be touched, as by a stencil. In sound code that
  /// is the same for every size.
  std::optional<std::int64_t> margin(const Array &array) {
    const Coverage round = cover(sweep_.at(kRound), array);
    if (!round)
      return std::nullopt;
    const std::int64_t atRound = round.end() - array.growth;
    std::int64_t least = atRound;
    std::int64_t most = atRound;
    for (const std::int64_t size : sizes_) {
      const Run &run = sweep_.at(size);
      const Coverage covered = cover(run, array);
      if (!sound(run) || trips(run) == 0 || !covered)
        continue;
      least = std::min(least, covered.end() - array.bytesFor(size));
      most = std::max(most, covered.end() - array.bytesFor(size));
    }
    if (round.begin() != 0 && atRound == round.begin())
      return atRound;
    const std::int64_t nearest = std::clamp<std::int64_t>(0, least, most);
    // A test that is off by one, such as `i <= n`, never lands on the end.
    const bool offByOne = most - least >= array.bytesFor(step_ - grain_) && round.begin() == 0 &&
                          std::abs(nearest) <= array.bytesFor(grain_);
    return offByOne ? 0 : nearest;
  }

  /// Whether the loop around moves the step's address by a pitch that is not the size.
  [[nodiscard]] bool stepsByOtherInput(const Step &step) const {
    const Value *size = describe_.machine.inputs()[sweep_.input()].source;
    SetVector<const Value *> sources;
    sources.insert(step.memory->pointer);
    for (size_t next = 0; next < sources.size(); ++next)
      if (isa<GetElementPtrInst, PHINode, CastInst, BinaryOperator>(sources[next]))
        sources.insert_range(cast<Instruction>(sources[next])->operand_values());
    return !sources.contains(size) && any_of(sources, [](const Value *source) {
      return isa<Argument, LoadInst>(source) && source->getType()->isIntegerTy();
    });
  }

  std::optional<TailFault> overrun(const Array &array, std::int64_t size, std::int64_t beyond) {
    const Run &run = sweep_.at(size);
    const Run &round = sweep_.at(kRound);
    const auto own = [&](const Touch &touch) {
      return touch.object == array.object && !array.others.contains(touch.step) &&
             (touch.writes || !array.written || run.guessed || touch.within(loop_));
    };
    const Coverage covered(run, own);
    const Datum length = run.objects.lookup(array.object).size;
    if (!covered || run.end == Run::End::Refused || (run.doubts & self_))
      return std::nullopt;
    const Touch &last = *covered.highest;
    if (sweep_.isFocused() && !last.within(loop_))
      return std::nullopt;
    if (run.end == Run::End::OutOfSteps) {
      if (size >= kRound || trips(run) <= trips(sweep_.at(2 * kRound)) ||
          run.loops.lookup(&loop_).searches)
        return std::nullopt;
      return fault(Kind::Wraps, run, last, {});
    }
    if (covered.lowest->isVector() &&
        covered.begin() < std::min<std::int64_t>(0, Coverage(round, own).begin()))
      return fault(Kind::Underrun, run, *covered.lowest, {covered.begin(), 0});
    if (!last.within(loop_) && trips(run) == 0 && !(last.isVector() && (last.inputs & self_)))
      return std::nullopt;
    if (length.known && !sweep_.isFocused()) {
      const bool fitsWhenRound = std::cmp_less_equal(Coverage(round, own).end(),
                                                     round.objects.lookup(array.object).size.bits);
      if (!(length.inputs & self_) || std::cmp_less_equal(last.end, length.bits) ||
          (!fitsWhenRound && length.inputs != self_))
        return std::nullopt;
      return fault(Kind::Overrun, run, last, {length.bits, last.end});
    }
    // An aligned load cannot cross into another page, and searches count on that.
    const bool harmless = run.loops.lookup(&loop_).searches && last.isVector() && !last.writes &&
                          last.step->memory->alignment > 0;
    const Object &object = describe_.machine.objects()[array.object];
    const bool unseenAllocation =
        object.holder ? mayHaveGrown(run, *object.holder) : !isa<Argument>(object.source);
    const Coverage judged = cover(run, array);
    const std::int64_t limit = array.bytesFor(size) + std::max<std::int64_t>(beyond, 0);
    // Aligned accesses in each row need a pitch of whole vectors, which leaves room for the last.
    const bool rowsArePadded = last.isVector() &&
                               last.step->memory->alignment >= last.step->memory->bytes &&
                               loop_.getParentLoop() && stepsByOtherInput(*last.step);
    if (!judged || judged.end() <= limit || harmless || rowsArePadded || unseenAllocation ||
        boundIsRoundedUp(loop_))
      return std::nullopt;
    return fault(Kind::Overrun, run, *judged.highest, {limit, judged.end()});
  }

  std::optional<TailFault> omission(const Array &array, std::int64_t size, std::int64_t beyond) {
    const Run &run = sweep_.at(size);
    const Coverage covered = cover(run, array);
    const Coverage round = cover(sweep_.at(kRound), array);
    if (!sound(run) || trips(run) == 0 || !covered || array.bothWays || run.strayed ||
        escaped(run, array.object))
      return std::nullopt;
    // Panels and their leftover columns can lie by different rules, which agree only for pitches
    // and offsets that fit each other.
    if (!loop_.isInnermost() && any_of(run.touches, [&](const Touch &touch) {
          return touch.object == array.object && !touch.within(loop_) && (touch.inputs & self_) &&
                 popcount(touch.inputs & ~self_) > 1;
        }))
      return std::nullopt;
    // A function that tells how far it got leaves the rest to its caller.
    if (run.results != sweep_.at(kRound).results && tellsProgress(size))
      return std::nullopt;
    const std::int64_t end = array.bytesFor(size) + std::min(beyond, round.begin());
    const std::int64_t least = array.bytesFor(grain_);
    if (covered.gap && !round.gap && covered.gap->second - covered.gap->first >= least)
      return fault(Kind::Skipped, run, *covered.lowest, *covered.gap);
    if (end - covered.end() >= least)
      return fault(Kind::Dropped, run, *covered.highest, {covered.end(), end});
    if (covered.begin() - round.begin() >= least && round.begin() == 0)
      return fault(Kind::Dropped, run, *covered.lowest, {0, covered.begin()});
    return std::nullopt;
  }

  /// Whether the results differ between sizes in another way than by being the size itself.
  bool tellsProgress(std::int64_t size) {
    const Run &run = sweep_.at(size);
    const Run &round = sweep_.at(kRound);
    return any_of(zip(run.results, round.results), [&](const auto &pair) {
      const auto [now, then] = pair;
      return now != then && !(std::cmp_equal(now, size) && then == kRoundSize);
    });
  }

  std::optional<TailFault> repetition(const Array &array, std::int64_t size) {
    const Run &run = sweep_.at(size);
    const Touch *again = sound(run) ? firstRepeat(run, loop_, array.object) : nullptr;
    // A later pass that starts at a fixed place is no tail.
    if (!again || !(again->inputs & self_))
      return std::nullopt;
    const Coverage done(
        run, [&](const Touch &t) { return t.object == array.object && t.within(loop_); });
    const Coverage redone(run, [&](const Touch &t) { return t.step == again->step; });
    if (redone.begin() <= done.begin() || redone.end() < done.end() ||
        (!again->isVector() && !again->step->loop))
      return std::nullopt;
    return fault(Kind::Repeated, run, *again, {redone.begin(), done.end()});
  }

  std::optional<TailFault> judge(const Array &array) {
    const std::optional<std::int64_t> beyond = margin(array);
    if (!beyond)
      return std::nullopt;
    for (const std::int64_t size : inOrder()) {
      if (auto found = overrun(array, size, *beyond))
        return found;
      if (auto found = omission(array, size, *beyond))
        return found;
      if (auto found = repetition(array, size))
        return found;
    }
    return std::nullopt;
  }

  const Loop &loop_;
  Sweep &sweep_;
  const Describer &describe_;
  InputSet self_;
  std::int64_t step_ = 0;
  /// The sizes that make sense are multiples of this.
  std::int64_t grain_ = 1;
  std::vector<Array> arrays_;
  std::set<std::int64_t> sizes_;
};

} // namespace

const Run &Sweep::at(std::uint64_t size) {
  const auto [entry, added] = runs_.try_emplace(size);
  Valuation valuation = base_;
  valuation.size = size;
  valuation.others = along_ ? size : base_.others;
  if (added && machine_.spent())
    entry->second.end = Run::End::Refused;
  else if (added)
    entry->second = machine_.run(valuation);
  return entry->second;
}

bool Sweep::wasCutShort() const {
  return machine_.spent() || any_of(runs_, [](const auto &entry) {
           return entry.first % kRoundSize == 0 && entry.first <= 2 * kRoundSize &&
                  entry.second.end == Run::End::OutOfSteps;
         });
}

TailVerdict judgeTail(const Loop &loop, Sweep &sweep, const Describer &describe) {
  return Judge(loop, sweep, describe).run();
}

} // namespace lanelint::intrinsics
