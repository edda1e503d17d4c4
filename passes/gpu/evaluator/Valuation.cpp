#include "passes/gpu/evaluator/Valuation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <cmath>

namespace lanelint {
namespace {

using Op = Term::Op;

/// "a.strides" for "a.strides[1]"; empty for any other kind of name.
llvm::StringRef arrayOfStrides(llvm::StringRef name) {
  const llvm::StringRef array = name.rsplit('[').first;
  return name.ends_with("]") && array.substr(array.rfind('.') + 1).contains_insensitive("stride")
             ? array
             : "";
}

/// What to try for an unknown in a condition that fails: powers of two near the usual size first,
/// then the numbers that the condition itself mentions.
std::vector<long double> candidatesFor(const Term &condition, long double usual, bool isShift) {
  std::vector<long double> candidates;
  for (int distance = 1; distance <= 14; ++distance)
    for (const int step : {distance, -distance}) {
      const long double value = isShift ? usual + step : std::ldexp(usual, step);
      if (value >= 1 && value == std::floor(value))
        candidates.push_back(value);
    }
  std::set<long double> seen;
  condition.walk([&](const Term &term) {
    if (term.isConstant() && term.value == std::floor(term.value) && seen.insert(term.value).second)
      candidates.insert(candidates.end(), {term.value, term.value * usual, term.value + 1});
  });
  return candidates;
}

} // namespace

Valuer::Valuer(const Launch &launch, const KernelFacts &facts, llvm::ArrayRef<Parameter> parameters,
               std::array<bool, 3> gridAxes)
    : launch_(launch), gridAxes_(gridAxes) {
  for (const Parameter &parameter : parameters) {
    const auto named = facts.parameterNames.find(parameter.id);
    const std::string &name = named != facts.parameterNames.end() ? named->second : parameter.name;
    const auto given = launch.arguments.find(parameter.id);
    const bool pointer = parameter.kind == Parameter::Kind::Pointer;
    TermRef term = given != launch.arguments.end() ? given->second : Term::unknown(name, pointer);
    if (pointer && term->op == Op::Unknown)
      term = Term::unknown(name, pointer);
    if (!term->isConstant() && !pointer &&
        (parameter.isFlag || parameter.kind == Parameter::Kind::Real))
      term = nullptr;
    arguments_.push_back({parameter, term});
    if (!term)
      continue;
    powersOfTwo_ |= !term->isConstant() && (parameter.isShift || parameter.isMask);
    const bool direct = term->op == Op::Unknown;
    const llvm::StringRef array = arrayOfStrides(name);
    const bool isStride = !array.empty();
    const bool isLastStride =
        isStride && arrayOfStrides(std::next(named) == facts.parameterNames.end()
                                       ? llvm::StringRef()
                                       : std::next(named)->second) != array;
    collect(term, {.name = direct ? name : "",
                   .reachesKernel = true,
                   .isExtent = parameter.isExtent || (isStride && !isLastStride) ||
                               facts.library == Library::Kokkos,
                   .isShift = parameter.isShift && direct,
                   .isStart = (parameter.isStart ||
                               (facts.library == Library::Kokkos && name == "m_begin")) &&
                              direct,
                   .isLastStride = isLastStride && direct});
  }
  for (const TermRef &side : llvm::concat<const TermRef>(launch.grid, launch.block))
    if (side)
      collect(side, {.isExtent = true});
  for (const TermRef &condition : launch.conditions)
    collect(condition, {});
  for (const TermRef &argument : llvm::make_second_range(launch.arguments))
    argument->walk([&](const Term &part) {
      if (part.bytes)
        collect(part.bytes, {});
    });
}

void Valuer::collect(const TermRef &term, const Unknown &role) {
  for (const auto [index, operand] : llvm::enumerate(term->operands)) {
    Unknown inner = role;
    inner.isShift = index == 1 && (term->op == Op::ShiftLeft || term->op == Op::ShiftRight);
    collect(operand, inner);
  }
  if (term->op != Op::Unknown)
    return;
  const auto [entry, added] = indices_.try_emplace(term.get(), unknowns_.size());
  if (added)
    unknowns_.push_back({term, role.name.empty() ? term->name : role.name});
  Unknown &unknown = unknowns_[entry->second];
  if (role.reachesKernel)
    unknown.isStart = role.isStart && (added || unknown.isStart);
  unknown.isLastStride |= role.isLastStride;
  unknown.reachesKernel |= role.reachesKernel;
  unknown.isExtent |= role.isExtent;
  unknown.isShift |= role.isShift;
}

UnknownSet Valuer::unknownsIn(const Term &term, const Values &values) const {
  if (term.op == Op::Select)
    return unknownsIn(*term.operands[evaluate(*term.operands[0], values) != 0 ? 1 : 2], values);
  UnknownSet found = term.op == Op::Unknown ? bit(indices_.at(&term)) : 0;
  for (const TermRef &operand : term.operands)
    found |= unknownsIn(*operand, values);
  return found;
}

bool Valuer::collapses(const Values &values) const {
  return llvm::any_of(arguments_, [&](const Argument &argument) {
    return argument.term && argument.parameter.isExtent && !argument.term->isConstant() &&
           evaluate(*argument.term, values) <= 1;
  });
}

long double Valuer::evaluate(const Term &term, const Values &values) const {
  return term.evaluate([&](const Term &unknown) {
    return unknown.op == Op::Allocation ? kAllocationStart : values[indices_.at(&unknown)];
  });
}

void Valuer::satisfy(llvm::ArrayRef<TermRef> conditions, Values &values) const {
  // The unknowns of each condition, and the conditions of each unknown.
  std::vector<llvm::SmallSetVector<size_t, 4>> parts(conditions.size());
  std::vector<std::vector<const Term *>> affected(unknowns_.size());
  for (const auto [condition, own] : llvm::zip(conditions, parts))
    condition->walk([&](const Term &part) {
      if (part.op == Op::Unknown && own.insert(indices_.at(&part)))
        affected[own.back()].push_back(condition.get());
    });
  const auto holds = [&](const Term *condition) { return evaluate(*condition, values) != 0; };
  const auto mend = [&](const Term &condition, size_t unknown) {
    const long double usual = values[unknown];
    const auto before = llvm::count_if(affected[unknown], holds);
    for (const long double value : candidatesFor(condition, usual, unknowns_[unknown].isShift)) {
      values[unknown] = value;
      if (holds(&condition) && llvm::count_if(affected[unknown], holds) > before)
        return true;
    }
    values[unknown] = usual;
    return false;
  };
  for (const auto [condition, own] : llvm::zip(conditions, parts))
    if (!holds(condition.get()))
      for (const size_t unknown : own)
        if (mend(*condition, unknown))
          break;
}

void Valuer::applyConventions(Values &values) const {
  for (const auto [index, unknown] : llvm::enumerate(unknowns_)) {
    if (unknown.isLastStride)
      values[index] = 1;
    if (!unknown.isStart)
      continue;
    Values changed = values;
    changed[index] = 0;
    if (llvm::all_of(launch_.grid,
                     [&](const TermRef &side) {
                       return !side || evaluate(*side, changed) >= evaluate(*side, values);
                     }) &&
        allows(values, changed))
      values = std::move(changed);
  }
}

Valuer::Values Valuer::choose(Scheme scheme, const std::optional<Shape> &block) const {
  const auto [known, added] = choices_.try_emplace({scheme, block, sizeLog2_});
  Values &values = known->second;
  if (!added)
    return values;
  const long double usual = 1U << sizeLog2_;
  for (const auto [index, unknown] : llvm::enumerate(unknowns_)) {
    const int rank = static_cast<int>(std::min<size_t>(index, 5));
    if (unknown.isShift)
      values.push_back(sizeLog2_ - (scheme == Scheme::Other ? 1 : 0));
    else if (scheme == Scheme::Usual || scheme == Scheme::Large)
      values.push_back(usual);
    else if (scheme == Scheme::Other)
      values.push_back(powersOfTwo_ || sizeLog2_ < 7 ? usual / 2 : usual * 3 / 4);
    else
      values.push_back(std::max(32.0L, scheme == Scheme::Falling
                                           ? std::ldexp(usual, -3 * rank)
                                           : std::ldexp(32.0L, 3 * std::min(rank, 2))));
  }
  applyConventions(values);
  std::vector<TermRef> conditions = launch_.conditions;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (block && launch_.block[axis])
      conditions.push_back(
          Term::make(Op::Equal, {launch_.block[axis], Term::constant((*block)[axis])}));
    if (launch_.grid[axis])
      conditions.push_back(Term::make(Op::Less, {Term::constant(0), launch_.grid[axis]}));
  }
  for (const auto &[parameter, term] : arguments_)
    if (scheme == Scheme::Large && term && parameter.isExtent)
      conditions.push_back(Term::make(Op::Less, {Term::constant(usual / 4 - 1), term}));
  satisfy(conditions, values);
  return values;
}

bool Valuer::shrink() {
  if (sizeLog2_ <= 6)
    return false;
  sizeLog2_ = sizeLog2_ > 7 ? 7 : 6;
  return true;
}

bool Valuer::allows(const Values &values, const Values &changed) const {
  return llvm::all_of(launch_.conditions, [&](const TermRef &condition) {
    return evaluate(*condition, values) == 0 || evaluate(*condition, changed) != 0;
  });
}

bool Valuer::admits(const Values &values) const {
  return llvm::all_of(launch_.conditions,
                      [&](const TermRef &condition) { return evaluate(*condition, values) != 0; });
}

bool Valuer::covers(const Term &term) const {
  bool covered = true;
  term.walk(
      [&](const Term &part) { covered &= part.op != Op::Unknown || indices_.contains(&part); });
  return covered;
}

const Term *Valuer::allocationOf(ParameterId id, const Values &values) const {
  const auto given = launch_.arguments.find(id);
  const Term *term = given != launch_.arguments.end() ? given->second.get() : nullptr;
  while (term && (term->op == Op::Add || term->op == Op::Subtract || term->op == Op::Select)) {
    size_t next = 0;
    if (term->op == Op::Select)
      next = evaluate(*term->operands[0], values) != 0 ? 1 : 2;
    term = term->operands[next].get();
  }
  return term && term->bytes ? term : nullptr;
}

PartialShape Valuer::knownBlock(const Target &target) const {
  const Values usual = choose(Scheme::Usual, std::nullopt);
  const Values other = choose(Scheme::Other, std::nullopt);
  PartialShape shape;
  std::uint64_t threads = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const TermRef &side = launch_.block[axis];
    const long double size = side ? evaluate(*side, usual) : 0;
    if (size >= 1 && size <= target.maxBlockThreads && size == evaluate(*side, other)) {
      shape[axis] = static_cast<unsigned>(size);
      threads *= static_cast<unsigned>(size);
    }
  }
  return threads <= target.maxBlockThreads ? shape : PartialShape();
}

LaunchPoint Valuer::point(const Values &values, const Shape &block, unsigned guessedSide) const {
  LaunchPoint point{.block = block};
  UnknownSet given = 0;
  for (const auto &[parameter, term] : arguments_) {
    LaunchPoint::Argument &argument = point.arguments[parameter.id];
    argument.bytes = parameter.bytes;
    if (term) {
      argument.value = evaluate(*term, values);
      argument.unknowns = unknownsIn(*term, values);
      argument.mayBeNull =
          term->op == Op::Allocation && !term->bytes &&
          llvm::none_of(launch_.conditions, [&](const TermRef &condition) {
            bool isTested = false;
            condition->walk([&](const Term &part) { isTested |= &part == term.get(); });
            return isTested;
          });
      given |= argument.unknowns;
    }
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const TermRef &side = launch_.grid[axis];
    const unsigned guess = gridAxes_[axis] ? guessedSide : 1;
    const bool tied = side && (unknownsIn(*side, values) & ~given) == 0;
    const long double size = side ? evaluate(*side, values) : guess;
    point.grid[axis] = static_cast<unsigned>(
        std::clamp<long double>(size, 1, tied ? std::numeric_limits<int>::max() : guess));
  }
  return point;
}

LaunchPoint Valuer::exactPoint(const Values &values, const Shape &block) const {
  LaunchPoint exact = point(values, block);
  for (auto &[id, argument] : exact.arguments) {
    const auto given = launch_.arguments.find(id);
    if (argument.value || given == launch_.arguments.end() || !covers(*given->second))
      continue;
    // A flag that the host merely passes on may be either way.
    if (given->second->op != Op::Unknown || unknowns_[indices_.at(given->second.get())].isExtent) {
      argument.value = evaluate(*given->second, values);
      argument.unknowns = unknownsIn(*given->second, values);
    }
  }
  for (const auto [side, size] : llvm::zip(launch_.grid, exact.grid))
    if (side)
      size = static_cast<unsigned>(
          std::clamp<long double>(evaluate(*side, values), 0, std::numeric_limits<int>::max()));
  return exact;
}

} // namespace lanelint
