#include "passes/gpu/evaluator/Intensity.h"

#include "core/Text.h"
#include "passes/gpu/evaluator/Operations.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanelint {

using namespace llvm;

namespace {

/// The share of the operations that may hang on conditions that are not known.
constexpr double kMostGuessed = 0.5;
constexpr unsigned kWideGridSide = 64;

struct Operations {
  double singles = 0;
  double doubles = 0;
  /// What packed instructions do besides, in the time of their `singles`.
  double packed = 0;

  [[nodiscard]] double total() const { return singles + doubles + packed; }
};

/// The vendor's headers write arithmetic on halves and on packed integers as assembly.
std::optional<Operations> operationsOfAssembly(const CallBase &call) {
  const StringRef name = assemblyOf(call).ltrim("{$( \t\n").take_until(isSpace);
  if (name.starts_with("dp4a.") || name.starts_with("dp2a."))
    return Operations{.singles = 2, .packed = name.starts_with("dp4a.") ? 6.0 : 2.0};
  if (!name.contains("f16") || !is_contained({"fma", "add", "sub", "mul"}, name.split('.').first))
    return std::nullopt;
  const double each = name.starts_with("fma") ? 2 : 1;
  return Operations{.singles = each, .packed = name.ends_with("x2") ? each : 0};
}

/// Those on the data. Integer work on addresses and conditions is left out, as a profiler's
/// roofline does.
Operations operationsIn(const BasicBlock &block, const Program &program) {
  Operations counted;
  for (const Instruction &instruction : block) {
    const Type *type = instruction.getType()->getScalarType();
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (const auto special = call ? operationsOfAssembly(*call) : std::nullopt) {
      counted.singles += special->singles;
      counted.packed += special->packed;
      continue;
    }
    const bool computes =
        call ? classifyCall(*call).kind == Builtin::Kind::Pure : isa<BinaryOperator>(instruction);
    if (!computes || (!type->isFloatingPointTy() && program.slots.contains(&instruction)) ||
        type->isVoidTy())
      continue;
    const bool fused = call && (calleeName(*call).starts_with("__nv_fma") ||
                                call->getIntrinsicID() == Intrinsic::fma ||
                                call->getIntrinsicID() == Intrinsic::fmuladd);
    (type->isDoubleTy() ? counted.doubles : counted.singles) += fused ? 2 : issueCost(instruction);
  }
  return counted;
}

/// The bytes between the ends of what the sampled warps touch, over all allocations.
double footprint(const Trace &trace) {
  std::map<std::uint64_t, std::uint64_t> ranges;
  for (const AccessTrace &access : trace.accesses)
    if (access.space == Space::Global && access.highest != 0)
      ranges[access.lowest] = std::max(ranges[access.lowest], access.highest);
  double bytes = 0;
  std::uint64_t reached = 0;
  for (const auto &[lowest, highest] : ranges) {
    bytes += static_cast<double>(std::max(highest, reached) - std::max(lowest, reached));
    reached = std::max(reached, highest);
  }
  return bytes;
}

Intensity intensityIn(const Program &program, const Trace &trace, const LaunchPoint &launch,
                      const Target &target) {
  if (std::string reason = whyWorkIsUnknown(program, trace); !reason.empty())
    return {.reason = std::move(reason)};
  std::set<unsigned> guessed;
  for (const auto [index, traced] : enumerate(trace.blocks))
    if (traced.guesses > 0)
      for (const unsigned member : program.regionOf(index))
        guessed.insert(member);
  Operations all;
  double doubtful = 0;
  for (const auto [index, block, traced] : enumerate(program.blocks, trace.blocks)) {
    const Operations each = operationsIn(*block.block, program);
    all = {all.singles + each.singles * traced.lanes, all.doubles + each.doubles * traced.lanes,
           all.packed + each.packed * traced.lanes};
    doubtful += guessed.contains(index) ? each.total() * traced.lanes : 0;
  }
  double bytes = 0;
  for (const AccessTrace &access : trace.accesses)
    bytes += access.space == Space::Global ? access.total.actual * target.sectorBytes : 0;
  const double operations = all.total();
  if (bytes == 0)
    return {.reason = "no sampled warp uses global memory"};

  const double warps = static_cast<double>(divideCeil(volume(launch.block), target.warpSize)) *
                       static_cast<double>(volume(launch.grid));
  // What is both read and written crosses the bus twice, but the lower bound needs no such care.
  const double distinct = std::min(bytes, footprint(trace) * trace.warps / warps);
  Intensity found{operations / bytes, operations / distinct};
  if (!target.peaks) {
    found.reason = text("no peaks are on record for {0}", target.name);
    return found;
  }
  const Peaks &peaks = *target.peaks;
  const double seconds = all.singles / peaks.floats + all.doubles / peaks.doubles;
  const double ridge = (operations > 0 ? operations / seconds : peaks.floats) / peaks.bytes;
  found.side = operations / bytes > ridge ? Roofline::Compute : Roofline::Either;
  if (operations / distinct <= ridge)
    found.side = Roofline::Memory;
  found.reason = text("the ridge of the {0} is at {1}", peaks.board, rounded(ridge));
  if (found.side != Roofline::Memory && doubtful > kMostGuessed * operations)
    return {.reason = "most of its work hangs on conditions that are not known"};
  return found;
}

} // namespace

std::string whyWorkIsUnknown(const Program &program, const Trace &trace) {
  for (const Instruction &instruction : instructions(program.function))
    if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      if (multipliesMatrices(*call))
        return "it uses the tensor cores";
      if (hasUnmodelledAccess(*call) || isa<MemIntrinsic>(call) || call->isIndirectCall() ||
          calleeName(*call).starts_with("_Z"))
        return "some of its work is not modelled";
    }
  if (trace.outOfSteps)
    return "its loops are too long to follow";
  for (const auto [block, traced] : zip(program.blocks, trace.blocks))
    if (traced.guesses > 0 && program.exitsLoop(block))
      return "a trip count is not known";
  if (any_of(trace.accesses, [](const AccessTrace &access) {
        return access.space == Space::Global && access.doubt != Doubt::None;
      }))
    return "an address is not known";
  return "";
}

Intensity findIntensity(const Program &program, Experiments &experiments, const Target &target) {
  const auto pointOf = [&](const Scenario &scenario) {
    return experiments.valuer().point(scenario.values, scenario.block, scenario.guessedSide);
  };
  const auto inScenario = [&](const Scenario &scenario) {
    return intensityIn(program, experiments.run(program, scenario), pointOf(scenario), target);
  };
  const Scenario &usual = experiments.sizeScenarios().front();
  Intensity found = inScenario(usual);
  // Where blocks share their data, the few of a guessed grid would hide what the caches can save.
  Scenario wide = usual;
  wide.guessedSide = kWideGridSide;
  if (found.side == Roofline::Memory && !program.loops.empty() &&
      pointOf(wide).grid != pointOf(usual).grid)
    if (const Intensity shared = inScenario(wide); shared.side == Roofline::Either) {
      found = shared;
      found.reason += text("; the grid is taken to be {0}", shapeName(pointOf(wide).grid));
    }
  if (found.requested)
    for (const std::string &assumed : experiments.assumedTrips(program))
      found.reason += "; " + assumed;
  return found;
}

} // namespace lanelint
