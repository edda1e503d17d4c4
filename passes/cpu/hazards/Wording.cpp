#include "passes/cpu/hazards/Wording.h"

#include "core/RuleIds.h"
#include "core/Text.h"

namespace lanelint::intrinsics {

using namespace llvm;

namespace {

std::string nameOf(const Allocation &array) {
  return array.name.empty() ? "the array" : quote(array.name);
}

std::string given(const Witness &size) {
  if (size.name.empty())
    return size.value ? text("with a bound of {0} ", size.value) : "";
  return text("with {0} = {1} ", size.name, size.value);
}

void addCallers(ArrayRef<Frame> frames, Finding &finding) {
  for (const Frame &frame : frames.drop_front()) {
    finding.evidence.push_back(
        text("called from '{0}' at {1}", frame.function, frame.where.brief()));
    finding.related.push_back(frame.where);
  }
}

std::string howToAlign(const Allocation &array, std::uint64_t bytes) {
  if (array.allocator.empty())
    return text("declare {0} with 'alignas({1})'", nameOf(array), bytes);
  if (array.allocator == "std::vector")
    return text("give {0} an allocator that aligns to {1} bytes", nameOf(array), bytes);
  if (array.allocator == "new")
    return text("allocate {0} with 'new (std::align_val_t({1}))'", nameOf(array), bytes);
  if (array.alignment > 16 || StringRef(array.allocator).contains("align"))
    return text("ask '{0}' for an alignment of {1}", array.allocator, bytes);
  return text("allocate {0} with 'aligned_alloc({1}, ...)'", nameOf(array), bytes);
}

std::string promise(const Allocation &array) {
  if (array.allocator.empty())
    return text("{0} is aligned to only {1}", nameOf(array), counted(array.alignment, "byte"));
  return text("{0} comes from '{1}'{2}, which promises only {3} bytes", nameOf(array),
              array.allocator, array.where ? " at " + array.where.brief() : "", array.alignment);
}

} // namespace

Finding findingFor(const TailFault &fault, const SourceMap &source) {
  using Kind = TailFault::Kind;
  Finding finding{.rule = kSimdMissingTail,
                  .level = Level::Error,
                  .where = fault.loop.front().where,
                  .function = fault.loop.front().function,
                  .related = fault.siblings,
                  .facts = fault};
  if (const Statement *loop = source.loopAround(finding.where);
      loop && fault.kind != Kind::TooWide) {
    finding.where = loop->where;
    finding.length = loop->length;
    finding.function = loop->function;
  }
  const std::string array = nameOf(fault.array);
  const std::string when = given(fault.bound);
  const std::string amount = counted(fault.count, fault.element);
  const std::string part = fault.count == 1
                               ? text("{0} {1} of {2} is", fault.element, fault.first, array)
                               : text("{0}s {1} to {2} of {3} are", fault.element, fault.first,
                                      fault.first + fault.count - 1, array);
  const char *verb = fault.access.writes ? "writes" : "reads";
  const std::string access =
      text("the {0}{1}", fault.access.writes ? "store" : "load",
           fault.access.frames.empty() ? "" : " at " + fault.access.frames.front().where.brief());
  const std::string bound = fault.bound.name.empty() ? "the bound" : quote(fault.bound.name);
  const std::string orAssert =
      fault.bound.name.empty() || fault.hasTail
          ? ""
          : text(", or assert that {0} is a multiple of {1}", bound, fault.step);
  std::string advice;
  switch (fault.kind) {
  case Kind::Overrun:
    finding.message = text("vector loop {0} past the end of {1}", verb, array);
    finding.evidence = {text("{0}{1} {2} {3} past the end", when, access, verb, amount)};
    advice =
        "take a step only while all of it fits, and finish with a scalar or masked tail" + orAssert;
    break;
  case Kind::TooWide:
    finding.message =
        text("vector {0} is wider than {1}", fault.access.writes ? "store" : "load", array);
    finding.evidence = {text("it {0} {1} past the end", verb, amount)};
    advice = text("use a narrower or masked access, or make {0} a whole vector long", array);
    break;
  case Kind::Underrun:
    finding.message = text("vector loop {0} before the start of {1}", verb, array);
    finding.evidence = {text("{0}{1} {2} {3} before the start", when, access, verb, amount)};
    advice = "use scalar code where less than a whole vector is left";
    break;
  case Kind::Wraps:
    finding.message = text("vector loop misses its bound and runs off {0}", array);
    finding.evidence = {
        text("{0}the loop does not stop: the count wraps around or is stepped over", when)};
    advice = text("test that a whole step is left, as in 'i + {0} <= {1}', with no unsigned "
                  "subtraction",
                  fault.step, fault.bound.name);
    break;
  case Kind::Dropped:
  case Kind::Skipped:
    finding.message = fault.kind == Kind::Dropped
                          ? text("vector loop leaves the remainder of {0} undone", array)
                          : text("vector loop and its tail skip part of {0}", array);
    finding.evidence = {
        text("{0}{1} never {2}", when, part, fault.access.writes ? "written" : "read")};
    advice = fault.hasTail
                 ? "make the tail start where the loop stops, and take all that is left"
                 : "finish with a scalar or masked tail from where the loop stops" + orAssert;
    break;
  case Kind::Repeated:
    finding.message = text("the tail repeats part of the vector loop's work on {0}", array);
    finding.evidence = {
        text("{0}{1} taken again by {2}, which changes the result", when, part, access)};
    advice = "start the tail where the loop stops, or mask off the lanes that are done";
    break;
  }
  addCallers(fault.loop, finding);
  finding.advice = {advice};
  if (!fault.sizeIsKnown && fault.kind == Kind::Overrun)
    finding.assumptions.push_back(text("{0} is no longer than {1} says", array, bound));
  return finding;
}

Finding findingFor(const AlignmentFault &fault, const SourceMap &source) {
  using Kind = AlignmentFault::Kind;
  const Frame &frame = fault.access.frames.front();
  Finding finding{.rule = kSimdMisalignedAccess,
                  .level = fault.kind == Kind::Certain ? Level::Error : Level::Warning,
                  .where = frame.where,
                  .function = frame.function,
                  .severity =
                      static_cast<double>(Kind::Straddles) - static_cast<double>(fault.kind),
                  .facts = fault};
  if (const CallSite *call = source.call(frame.where); call && call->isFree)
    finding.length = call->callee.size();
  const std::string array = nameOf(fault.array);
  const char *op = fault.access.writes ? "store" : "load";
  const std::string address =
      text("{0}the address is {1} modulo {2}", fault.size ? given(*fault.size) : "", fault.residue,
           fault.required);
  const std::string place = text("{0} into {1}", counted(fault.offset, "byte"), array);
  finding.message = text("aligned {0}-byte {1} {2} {3} {4} misaligned", fault.access.bytes, op,
                         fault.access.writes ? "to" : "from", array,
                         fault.kind == Kind::Certain ? "is" : "may be");
  std::string advice = text("use an unaligned {0}, or keep every offset a multiple of {1} bytes",
                            op, fault.required);
  switch (fault.kind) {
  case Kind::Certain:
    finding.evidence = {text("{0}, {1}", address, place)};
    break;
  case Kind::OffContract:
    finding.evidence = {text("{0}, {1}", address, place)};
    finding.assumptions = {text("{0} itself is aligned to {1} bytes", array, fault.required)};
    break;
  case Kind::Unpromised:
    finding.evidence = {text("{0}, so the address can be {1} modulo {2}", promise(fault.array),
                             fault.residue, fault.required)};
    advice = text("{0}, or use an unaligned {1}", howToAlign(fault.array, fault.required), op);
    break;
  case Kind::Untested:
    finding.evidence = {text("where the pointer that is tested starts at {0} modulo {1}, {2}, {3}",
                             fault.skew, fault.required, address, place)};
    advice = text("test or peel {0} itself to {1} bytes, or use an unaligned {2}", array,
                  fault.required, op);
    break;
  case Kind::Straddles:
    finding.level = Level::Note;
    finding.message = text("{0}-byte {1} of {2} spans two cache lines on every trip",
                           fault.access.bytes, op, array);
    if (fault.array.alignment < fault.required) {
      finding.evidence = {text("{0}, so the address can be {1} modulo {2}", promise(fault.array),
                               fault.residue, fault.required)};
      advice = howToAlign(fault.array, fault.required);
    } else {
      finding.evidence = {text("{0}, {1}", address, place)};
      advice =
          text("pad or peel, so that the loop starts on a multiple of {0} bytes", fault.required);
    }
    break;
  }
  addCallers(fault.access.frames, finding);
  finding.advice = {advice};
  return finding;
}

} // namespace lanelint::intrinsics
