#include "passes/gpu/evaluator/Launch.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace lanelint {
namespace {

constexpr unsigned kLargestTerm = 300;

std::int64_t whole(long double value) {
  return std::abs(value) < 0x1p63L ? static_cast<std::int64_t>(value) : -1;
}

long double apply(Term::Op op, long double a, long double b) {
  using enum Term::Op;
  const int shift = static_cast<int>(std::clamp<std::int64_t>(whole(b), 0, 62));
  switch (op) {
  case Add:
    return a + b;
  case Subtract:
    return a - b;
  case Multiply:
    return a * b;
  case Divide:
    return b != 0 ? a / b : 0;
  case Remainder:
    return b != 0 ? std::fmod(a, b) : 0;
  case ShiftLeft:
    return std::ldexp(a, shift);
  case ShiftRight:
    return std::floor(std::ldexp(a, -shift));
  case BitAnd:
    return whole(a) & whole(b);
  case BitOr:
    return whole(a) | whole(b);
  case BitXor:
    return whole(a) ^ whole(b);
  case Less:
    return a < b ? 1 : 0;
  case Equal:
    return a == b ? 1 : 0;
  case Truncate:
    return std::trunc(a);
  case Floor:
    return std::floor(a);
  case SquareRoot:
    return a > 0 ? std::sqrt(a) : 0;
  case Log2:
    return a > 0 ? std::log2(a) : 0;
  default:
    llvm_unreachable("not an operation on one or two numbers");
  }
}

} // namespace

TermRef Term::constant(long double value) { return std::make_shared<Term>(Op::Constant, value); }

TermRef Term::unknown(std::string name, bool pointer) {
  return std::make_shared<Term>(pointer ? Op::Allocation : Op::Unknown, 0, std::move(name));
}

TermRef Term::input(std::string name, bool isWide) {
  return std::make_shared<Term>(
      Term{.op = Op::Unknown, .name = std::move(name), .isInput = true, .isWide = isWide});
}

TermRef Term::allocation(std::string name, TermRef bytes) {
  return std::make_shared<Term>(
      Term{.op = Op::Allocation, .name = std::move(name), .bytes = std::move(bytes)});
}

TermRef Term::make(Op op, std::vector<TermRef> operands) {
  if (op == Op::Select && (operands[0]->isConstant() || operands[1] == operands[2]))
    return operands[operands[0]->value != 0 ? 1 : 2];
  if (op == Op::Select && operands[1]->isConstant() && operands[2]->isConstant() &&
      operands[1]->value == operands[2]->value)
    return operands[1];
  if (llvm::all_of(operands, [](const TermRef &operand) { return operand->isConstant(); })) {
    const long double value = apply(op, operands.front()->value, operands.back()->value);
    // Rounding up comes too late for a quotient that is already whole.
    const Term &last = *operands.back();
    return std::make_shared<Term>(
        Term{.value = value,
             .roundedDown = last.roundedDown && std::abs(value) == std::abs(last.value)});
  }
  unsigned size = 1;
  for (const TermRef &operand : operands)
    size += operand->size;
  if (size > kLargestTerm)
    return unknown("");
  return std::make_shared<Term>(op, 0, "", std::move(operands), size);
}

long double Term::evaluate(llvm::function_ref<long double(const Term &)> unknown) const {
  if (operands.empty())
    return isConstant() ? value : unknown(*this);
  const long double first = operands.front()->evaluate(unknown);
  if (op == Op::Select)
    return operands[first != 0 ? 1 : 2]->evaluate(unknown);
  return apply(op, first, operands.size() > 1 ? operands[1]->evaluate(unknown) : 0);
}

void Term::walk(llvm::function_ref<void(const Term &)> visit) const {
  visit(*this);
  for (const TermRef &operand : operands)
    operand->walk(visit);
}

std::optional<Shape> constantBlockOf(const Launch &launch) {
  // Keeps the volume of a shape within 64 bits.
  constexpr long double kLongestSide = 1 << 21;
  Shape shape{};
  for (const auto [term, side] : llvm::zip(launch.block, shape)) {
    if (!term || !term->isConstant() || term->value < 0 || term->value > kLongestSide)
      return std::nullopt;
    side = static_cast<unsigned>(term->value);
  }
  return shape;
}

} // namespace lanelint
