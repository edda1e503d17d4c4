// The checks that one run decides: vector loops with a constant bound, and arrays of a fixed size.
#include "passes/cpu/hazards/Coverage.h"
#include "passes/cpu/hazards/Tails.h"

#include <llvm/IR/PatternMatch.h>

namespace lanelint::intrinsics {

using namespace llvm;
using namespace PatternMatch;
using Kind = TailFault::Kind;

namespace {

/// A loop from 0 that tests `i < count`, or `i + step <= count`.
struct Counted {
  std::int64_t count = 0;
  std::int64_t step = 0;
  bool stopsShort = false;
};

std::optional<Counted> countedLoop(const Loop &loop) {
  CmpPredicate predicate;
  Value *counter = nullptr;
  std::uint64_t count = 0;
  std::uint64_t ahead = 0;
  std::uint64_t step = 0;
  if (!match(loop.getHeader()->getTerminator(),
             m_Br(m_ICmp(predicate, m_ZExtOrSExtOrSelf(m_Value(counter)), m_ConstantInt(count)),
                  m_BasicBlock(), m_BasicBlock())))
    return std::nullopt;
  Value *plain = nullptr;
  if (match(counter, m_Add(m_Value(plain), m_ConstantInt(ahead))))
    counter = plain;
  const auto *phi = dyn_cast<PHINode>(counter);
  if (!phi || phi->getParent() != loop.getHeader() || !loop.getLoopLatch() ||
      !loop.getLoopPredecessor() ||
      !match(phi->getIncomingValueForBlock(loop.getLoopPredecessor()), m_Zero()) ||
      !match(phi->getIncomingValueForBlock(loop.getLoopLatch()),
             m_Add(m_Specific(phi), m_ConstantInt(step))) ||
      step < 2 || step > kRoundSize || count % step == 0)
    return std::nullopt;
  const Counted counted{static_cast<std::int64_t>(count), static_cast<std::int64_t>(step),
                        ahead > 0};
  // `i < 128 - 7` has lost its subtraction by now.
  if (ICmpInst::isLT(predicate) && ahead == 0 && count % step != 1)
    return counted;
  if ((ICmpInst::isLE(predicate) && ahead == step) ||
      (ICmpInst::isLT(predicate) && ahead + 1 == step))
    return counted;
  return std::nullopt;
}

/// What the source calls the elements that an access moves, and their size.
std::pair<std::string, std::int64_t> elementOf(const Touch &touch) {
  if (!touch.step->memory)
    return {"byte", 1};
  const Type *type = touch.step->memory->element;
  // Integer vectors have one type, whatever they hold.
  if (const auto *address = dyn_cast<GetElementPtrInst>(touch.step->memory->pointer);
      address && touch.isVector() && type->isIntegerTy())
    type = address->getResultElementType();
  else if (touch.isVector() && type->isIntegerTy(64))
    return {"byte", 1};
  if (type->isFloatTy() || type->isDoubleTy())
    return {type->isFloatTy() ? "float" : "double", type->isFloatTy() ? 4 : 8};
  if (type->isIntegerTy() && type->getIntegerBitWidth() > 8)
    return {"element", type->getIntegerBitWidth() / 8};
  return {"byte", 1};
}

} // namespace

TailFault tailFault(Kind kind, const Loop &loop, const Run &run, const Touch &touch,
                    std::pair<std::int64_t, std::int64_t> bytes, const Describer &describe) {
  auto [element, size] = elementOf(touch);
  if (bytes.first % size != 0 || bytes.second % size != 0)
    std::tie(element, size) = std::pair("byte", 1);
  TailFault made{.kind = kind,
                 .loop = describe.frames(loop),
                 .access = describe.access(touch),
                 .array = describe.allocation(touch.object),
                 .element = element,
                 .first = bytes.first / size,
                 .count = (bytes.second - bytes.first) / size,
                 .sizeIsKnown = run.objects.lookup(touch.object).size.known};
  // The loop that makes the access is the one to change, where that is a vector loop.
  const bool inOwnLoop = touch.isVector() && touch.step->loop && !touch.within(loop) &&
                         !touch.step->loop->contains(&loop);
  if (inOwnLoop && kind != Kind::Repeated && kind != Kind::Skipped) {
    if (!made.loop.empty())
      made.siblings.push_back(made.loop.front().where);
    made.loop = describe.frames(*touch.step->loop);
  }
  return made;
}

std::vector<TailFault> judgeWideAccesses(const Run &run, const Describer &describe) {
  std::vector<TailFault> faults;
  DenseSet<const Step *> seen;
  for (const Touch &touch : run.touches) {
    const Datum size = run.objects.lookup(touch.object).size;
    const auto length = static_cast<std::int64_t>(size.bits);
    if (!touch.isVector() || run.guessed || !size.known || size.inputs != 0 || touch.inputs != 0 ||
        touch.begin != 0 || touch.end <= length || !seen.insert(touch.step).second)
      continue;
    const Access access = describe.access(touch);
    faults.push_back({.kind = Kind::TooWide,
                      .loop = access.frames,
                      .access = access,
                      .array = describe.allocation(touch.object),
                      .element = "byte",
                      .first = length,
                      .count = touch.end - length,
                      .sizeIsKnown = true});
  }
  std::erase_if(faults, [](const TailFault &fault) { return fault.loop.empty(); });
  return faults;
}

std::optional<TailFault> judgeConstantTail(const Loop &loop, const Run &run,
                                           const Describer &describe) {
  const Run::Trips trips = run.loops.lookup(&loop);
  if (run.end != Run::End::Returned || trips.count == 0 || trips.inputs != 0 || trips.searches)
    return std::nullopt;
  const std::optional<Counted> counted = countedLoop(loop);
  const auto fault = [&](Kind kind, const Touch &touch, std::int64_t from, std::int64_t to) {
    TailFault made = tailFault(kind, loop, run, touch, {from, to}, describe);
    made.bound.value = counted ? counted->count : 0;
    made.step = counted ? counted->step : 0;
    return made;
  };
  DenseSet<unsigned> seen;
  for (const Touch &touch : run.touches) {
    if (!touch.isVector() || !touch.within(loop))
      continue;
    const Run::Use use = run.objects.lookup(touch.object);
    const auto length = static_cast<std::int64_t>(use.size.bits);
    if (use.size.known && use.size.inputs == 0 && touch.inputs == 0 && touch.step->loop == &loop &&
        touch.begin > 0 && touch.begin < length && touch.end > length && !run.guessed)
      return fault(Kind::Overrun, touch, length, touch.end);
    if (!counted || loop.getParentLoop() || !seen.insert(touch.object).second)
      continue;
    const Coverage own(run,
                       [&](const Touch &t) { return t.object == touch.object && t.within(loop); });
    const Coverage all(run, [&](const Touch &t) {
      return t.object == touch.object && (t.step->memory || t.begin > 0);
    });
    const std::int64_t done = trips.count * counted->step;
    if (own.gap || own.begin() != 0 || own.end() % done != 0)
      continue;
    const std::int64_t end = own.end() / done * counted->count;
    if (counted->stopsShort && all.end() == own.end() && !use.escaped && !run.strayed &&
        run.results.empty())
      return fault(Kind::Dropped, *own.highest, own.end(), end);
    if (!counted->stopsShort && !use.size.known && all.end() == own.end() &&
        isa<Argument>(describe.machine.objects()[touch.object].source) &&
        cast<Argument>(describe.machine.objects()[touch.object].source)->getDereferenceableBytes() <
            static_cast<std::uint64_t>(own.end()))
      return fault(Kind::Overrun, *own.highest, end, own.end());
  }
  return std::nullopt;
}

} // namespace lanelint::intrinsics
