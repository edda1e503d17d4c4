#include "clang-plugin/checks/ascend/Trial.h"

#include <llvm/ADT/SetVector.h>

namespace lanelint::ascend {
namespace {

using Op = Term::Op;

constexpr std::uint64_t kGridSteps = 3000000;
/// The first with which no size exceeds `kLargestSize` is taken. The largest lets 64 cores each
/// take a tile of 2048.
constexpr std::array<long double, 3> kRoundSizes{1 << 17, 1 << 9, 1 << 6};
constexpr long double kLargestSize = 1 << 22;
/// The first that the host's checks let through is added to a round size.
constexpr std::array<long double, 5> kRests{1, 8, 32, 256, 2048};
constexpr size_t kMostRaggedInputs = 3;

/// The side of a choice that is taken where all that is unknown is large, as when the program has
/// arguments.
const TermRef &chosen(const Term &choice) {
  return choice
      .operands[choice.operands[0]->evaluate([](const Term &) { return 1 << 10; }) != 0 ? 1 : 2];
}

void collectInputs(const TermRef &term, llvm::SetVector<const Term *> &inputs) {
  if (term->isInput)
    inputs.insert(term.get());
  if (term->op == Op::Select)
    collectInputs(chosen(*term), inputs);
  else
    for (const TermRef &operand : term->operands)
      collectInputs(operand, inputs);
}

VectorInterpreter::Block blockFor(const Launch &launch, const Sizes &sizes) {
  const auto count = [&](const TermRef &term) -> std::optional<std::uint64_t> {
    const long double value = valueOf(term, sizes).value_or(0);
    return value >= 1 && value <= UINT32_MAX ? std::optional(static_cast<std::uint64_t>(value))
                                             : std::nullopt;
  };
  VectorInterpreter::Block block{.count = count(launch.grid[0]),
                                 .dynamicBytes = count(launch.sharedBytes)};
  for (const auto &[id, argument] : launch.arguments)
    if (const auto number = valueOf(argument, sizes))
      block.numbers[id] = *number;
  return block;
}

} // namespace

std::optional<long double> valueOf(const TermRef &term, const Sizes &sizes) {
  if (!term || term->isConstant())
    return term ? std::optional(term->value) : std::nullopt;
  if (term->operands.empty()) {
    const auto given = llvm::find_if(sizes, [&](const auto &s) { return s.first == term.get(); });
    return given == sizes.end() ? std::nullopt : std::optional(given->second);
  }
  if (term->op == Op::Select) {
    if (const auto holds = valueOf(term->operands[0], sizes))
      return valueOf(term->operands[*holds != 0 ? 1 : 2], sizes);
    return sizes.empty() || chosen(*term)->isConstant() ? std::nullopt
                                                        : valueOf(chosen(*term), sizes);
  }
  std::vector<TermRef> operands;
  for (const TermRef &operand : term->operands) {
    const auto value = valueOf(operand, sizes);
    if (!value)
      return std::nullopt;
    operands.push_back(Term::constant(*value));
  }
  return Term::make(term->op, std::move(operands))->value;
}

std::vector<Sizes> chooseSizes(const Launch &launch) {
  std::vector<TermRef> terms{launch.grid[0]};
  llvm::append_range(terms, llvm::make_second_range(launch.arguments));
  llvm::SetVector<const Term *> inputs;
  for (const TermRef &term : terms)
    collectInputs(term, inputs);
  for (const TermRef &argument : llvm::make_second_range(launch.arguments))
    terms.push_back(argument->bytes);
  const auto isAdmitted = [&](const Sizes &sizes) {
    return llvm::none_of(launch.conditions,
                         [&](const TermRef &condition) { return valueOf(condition, sizes) == 0; });
  };
  std::vector<Sizes> choices(1);
  for (const long double size : llvm::ArrayRef(kRoundSizes).drop_front(inputs.size() > 1 ? 1 : 0)) {
    Sizes round;
    for (const Term *input : inputs)
      round.emplace_back(input, size);
    if (round.empty() || !isAdmitted(round) || llvm::any_of(terms, [&](const TermRef &term) {
          return valueOf(term, round) > kLargestSize;
        }))
      continue;
    choices.push_back(round);
    for (const size_t index : llvm::seq(std::min(round.size(), kMostRaggedInputs)))
      for (const long double rest : kRests) {
        Sizes ragged = round;
        ragged[index].second += rest;
        if (isAdmitted(ragged)) {
          choices.push_back(ragged);
          break;
        }
      }
    break;
  }
  return choices;
}

Trial::Trial(VectorInterpreter &interpreter, const clang::FunctionDecl &function,
             VectorInterpreter::Block block)
    : interpreter_(interpreter), function_(function), block_(std::move(block)) {
  run(0);
  if (const std::uint64_t count = block_.count.value_or(1);
      count > 1 && !traces_[0].ranOutOfSteps) {
    run(1);
    run(count - 1);
  }
}

Trial::Trial(VectorInterpreter &interpreter, const clang::FunctionDecl &function,
             const Launch &launch, const Sizes &sizes)
    : Trial(interpreter, function, blockFor(launch, sizes)) {}

void Trial::run(std::uint64_t index) {
  if (block_.count)
    block_.index = index;
  if (!traces_.contains(index))
    traces_[index] = interpreter_.trace(function_, block_);
}

bool Trial::complete() {
  const std::uint64_t limit = interpreter_.steps() + kGridSteps;
  const std::uint64_t count = block_.count.value_or(0);
  for (std::uint64_t index = 0; index < count && interpreter_.steps() < limit; ++index)
    run(index);
  return traces_.size() == count;
}

} // namespace lanelint::ascend
