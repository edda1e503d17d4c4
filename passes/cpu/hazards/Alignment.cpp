#include "passes/cpu/hazards/Alignment.h"
#include "passes/Thresholds.h"

namespace lanelint::intrinsics {

using namespace llvm;
using Kind = AlignmentFault::Kind;

namespace {

constexpr std::uint64_t kCacheLine = 64;

InputSet variedIn(const Run &run) {
  return run.valuation.varied ? InputSet{1} << *run.valuation.varied : 0;
}

} // namespace

AlignmentFault AlignmentJudge::fault(Kind kind, const Run &run, const Touch &touch,
                                     std::uint64_t required) const {
  AlignmentFault made{.kind = kind,
                      .access = describe_.access(touch),
                      .array = describe_.allocation(touch.object),
                      .required = required,
                      .offset = touch.begin,
                      .residue = touch.address % required,
                      .skew = run.valuation.skew % required};
  if (touch.inputs != 0) {
    const bool varied = touch.inputs & variedIn(run);
    made.size = {describe_.inputName(varied ? *run.valuation.varied : countr_zero(touch.inputs)),
                 varied ? run.valuation.size : run.valuation.others};
    if (!varied && run.valuation.pinned)
      made.size->value =
          describe_.machine.inputs()[countr_zero(touch.inputs)].pin.value_or(made.size->value);
  }
  return made;
}

void AlignmentJudge::keep(const Touch &touch, Kind kind, const Run &run, std::uint64_t required) {
  const auto *const known = faults_.find(touch.step);
  if (known == faults_.end() || kind < known->second.kind)
    faults_[touch.step] = fault(kind, run, touch, required);
}

void AlignmentJudge::inspect(const Run &run) {
  if (run.end == Run::End::Refused)
    return;
  const ArrayRef<Object> objects = describe_.machine.objects();
  const bool skewsTested =
      run.valuation.skew != 0 && any_of(objects, [](const Object &o) { return o.tested; });
  // By object and alignment, the first address, with what it depends on.
  DenseMap<std::pair<unsigned, std::uint64_t>, const Touch *> firsts;
  for (const Touch &touch : run.touches) {
    const std::uint64_t required = touch.isVector() ? touch.step->memory->alignment : 0;
    if (required == 0 || (touch.inputs & run.doubts))
      continue;
    const Object &object = objects[touch.object];
    // An index or a pitch that the caller chooses is part of the contract, like the pointer.
    if (touch.inputs & ~(variedIn(run) | run.objects.lookup(touch.object).size.inputs)) {
      if (object.alignment != 0 && object.alignment < required && !object.tested)
        if (Touch start = touch; run.valuation.skew != 0) {
          start = {touch.step, touch.object, touch.writes, 0, 0, object.alignment};
          keep(start, Kind::Unpromised, run, required);
        }
      continue;
    }
    const Touch &first = *firsts.try_emplace({touch.object, required}, &touch).first->second;
    if (touch.address % required == 0)
      continue;
    if (object.alignment != 0) {
      const bool certain = touch.address % std::min(required, object.alignment) != 0;
      keep(touch, certain ? Kind::Certain : Kind::Unpromised, run, required);
    } else if (skewsTested) {
      // Elements may be wider than a small skew.
      if (run.valuation.skew >= std::min(required / 2, kDefaultAlignment))
        keep(touch, Kind::Untested, run, required);
    } else if ((touch.address - first.address) % required != 0) {
      keep(touch, Kind::Certain, run, required);
    } else if (object.holder || isa<Argument, GlobalVariable>(object.source)) {
      keep(touch, Kind::OffContract, run, required);
    }
  }
  if (run.valuation.skew != 0)
    inspectStraddling(run);
}

void AlignmentJudge::inspectStraddling(const Run &run) {
  MapVector<const Step *, std::pair<const Touch *, unsigned>> straddling;
  // Where one access to an array fits its line, moving the array would only trade places.
  DenseSet<unsigned> fitting;
  for (const Touch &touch : run.touches) {
    const Object &object = describe_.machine.objects()[touch.object];
    if (!touch.isVector() || !touch.step->loop || object.alignment == 0 ||
        (object.foreign && !isa<GlobalVariable>(object.source)))
      continue;
    if (touch.address % kCacheLine + touch.step->memory->bytes <= kCacheLine ||
        touch.step->memory->bytes > kCacheLine)
      fitting.insert(touch.object);
    else if (touch.step->memory->alignment == 0 && !(touch.inputs & ~variedIn(run)))
      ++straddling.try_emplace(touch.step, &touch, 0).first->second.second;
  }
  for (const auto &[touch, count] : make_second_range(straddling))
    if (count >= kHotAccesses && fitting.insert(touch->object).second)
      keep(*touch, Kind::Straddles, run, kCacheLine);
}

std::vector<AlignmentFault> AlignmentJudge::faults() const {
  const auto all = make_second_range(faults_);
  return {all.begin(), all.end()};
}

} // namespace lanelint::intrinsics
