// Searches a launch for a 32-bit index that wraps. It runs the last warp of the grid, and needs
// evidence of a large size: constants, or a count that the host holds in 64 bits and passes on
// whole.
#include "core/Text.h"
#include "passes/gpu/evaluator/Evaluator.h"
#include "passes/gpu/hazards/Search.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace lanelint {

using namespace llvm;

namespace {

/// So many floats fit on a large GPU, and wrap an unsigned index.
constexpr long double kLargeCount = 0x1p33L;
constexpr long double kLongestGrid = std::numeric_limits<int>::max();

bool isArithmetic(const Value &value) {
  const auto *instruction = dyn_cast<Instruction>(&value);
  return instruction && is_contained({Instruction::Add, Instruction::Mul, Instruction::Shl},
                                     instruction->getOpcode());
}

/// A hash is cut down before it indexes anything.
bool becomesAddress(const Value &value, unsigned depth = 6) {
  return any_of(value.users(), [&](const User *user) {
    return isa<GetElementPtrInst>(user) ||
           (depth > 0 && (isArithmetic(*user) || isa<SExtInst, ZExtInst, PHINode>(user)) &&
            becomesAddress(*user, depth - 1));
  });
}

class WrapWatch : public Observer {
public:
  struct Wrap {
    const Instruction *instruction;
    unsigned lane;
    std::int64_t trueValue;
    bool isSigned;
    UnknownSet unknowns;
  };

  void startWarp(unsigned /*warp*/, LaneMask /*present*/) override {}
  void enter(unsigned /*block*/, LaneMask /*active*/, double /*times*/) override {}
  void endWarp() override {}

  void step(unsigned /*block*/, const Program::Step &step, LaneMask /*active*/, LaneMask sure,
            const Executor &registers) override {
    const Instruction &instruction = *step.instruction;
    if (wrap || step.result == kNone || !instruction.getType()->isIntegerTy(32) ||
        !isArithmetic(instruction) || !registers[step.result].exact())
      return;
    const bool isSigned =
        instruction.hasNoSignedWrap() || any_of(instruction.users(), IsaPred<SExtInst>);
    forEachLane(sure, [&](unsigned lane) {
      const std::int64_t a = SignExtend64<32>(registers[step.operands[0]].bits[lane]);
      const std::int64_t b = SignExtend64<32>(registers[step.operands[1]].bits[lane]);
      std::int64_t value = instruction.getOpcode() == Instruction::Add ? a + b : a * b;
      if (instruction.getOpcode() == Instruction::Shl)
        value = a * (std::int64_t{1} << (b & 31));
      // A negative operand may be meant to wrap.
      if (!wrap && a >= 0 && b >= 0 && (isSigned ? !isInt<32>(value) : !isUInt<32>(value)) &&
          becomesAddress(instruction))
        wrap = {&instruction, lane, value, isSigned, registers[step.result].unknowns};
    });
  }

  std::optional<Wrap> wrap;
};

/// Whether the host can launch with these sizes, and no argument loses bits on its way.
bool isPassedWhole(const Valuer &valuer, const Valuer::Values &values, const LaunchPoint &point) {
  const Launch &launch = valuer.launch();
  constexpr long double kLongestSide = 65535;
  return valuer.admits(values) && valuer.evaluate(*launch.grid[0], values) <= kLongestGrid &&
         point.grid[1] <= kLongestSide && point.grid[2] <= kLongestSide &&
         all_of(zip(launch.block, point.block),
                [&](const auto &side) {
                  return valuer.evaluate(*std::get<0>(side), values) == std::get<1>(side);
                }) &&
         all_of(make_second_range(point.arguments), [](const LaunchPoint::Argument &argument) {
           return argument.bytes > 4 || argument.value.value_or(0) <= kLongestGrid;
         });
}

} // namespace

void findOverflow(const Edges &edges, const Shape &block, const SourceMap &source,
                  const Target &target, Hazards &hazards) {
  const Valuer &valuer = edges.valuer();
  if (!edges.launchKnown() || valuer.launch().doubtful)
    return;
  const auto search = [&](const Valuer::Values &values, UnknownSet large) {
    const LaunchPoint point = valuer.exactPoint(values, block);
    if (hazards.overflow || is_contained(point.grid, 0) || !isPassedWhole(valuer, values, point))
      return;
    const Shape last{point.grid[0] - 1, point.grid[1] - 1, point.grid[2] - 1};
    WrapWatch watch;
    observeWarps(edges.program(), point, target, {{last, 0, 1}}, watch, 0);
    if (!watch.wrap)
      return;
    const UnknownSet involved = watch.wrap->unknowns | edges.gridUnknowns(values);
    // An index far beyond the count comes from the guesses at the other sizes.
    if (large == 0 ? involved != 0
                   : (involved & large) == 0 || watch.wrap->trueValue > 2 * kLargeCount)
      return;
    hazards.overflow = {
        source.frames(watch.wrap->instruction->getDebugLoc().get()),
        {edges.describe(values, involved), last, Probe{.block = block}.threadOf(watch.wrap->lane)},
        watch.wrap->trueValue,
        watch.wrap->isSigned};
    if (large != 0)
      hazards.overflow->witness.assumptions.push_back(
          text("{0} is taken to be that large, since the host holds it in 64 bits",
               edges.nameOf(firstLane(large))));
  };
  if (edges.gridUnknowns(edges.usual()) == 0)
    search(edges.usual(), 0);
  for (const auto [index, unknown] : enumerate(valuer.unknowns()))
    if (unknown.term->isWide && (edges.gridUnknowns(edges.usual()) & Valuer::bit(index)) != 0)
      search(edges.with(edges.usual(), index, kLargeCount), edges.namesakes(index));
}

} // namespace lanelint
