#include "clang-plugin/checks/ascend/Advice.h"

#include "clang-plugin/checks/ascend/Wording.h"
#include "core/RuleIds.h"

namespace lanelint::ascend {
namespace {

using Kind = VectorEvent::Kind;

/// Huawei measured 0.7 microseconds more for twice as many blocks as cores, and 9 for 16 times.
constexpr unsigned kCrowdedGrid = 4;
/// A block that copies this much takes far longer than its start.
constexpr std::uint64_t kBusyBlockBytes = 256 << 10;
/// So many calls in one block, each of at most so many vectors or threads.
constexpr unsigned kManyCalls = 8;
constexpr std::uint64_t kFewIterations = 2;
constexpr std::uint64_t kFewThreads = 256;

std::optional<Finding> adviseOnGrid(const clang::FunctionDecl &entry, const Launch &launch,
                                    const Sizes &sizes, const Trial &trial, unsigned cores) {
  const VectorTrace &first = trial.traces().begin()->second;
  std::uint64_t copied = 0;
  for (const VectorEvent &event : first.events)
    if (event.kind == Kind::CopyIn)
      copied += event.bytes;
  constexpr long double kLargeSize = 1 << 24;
  Sizes large = sizes;
  for (long double &size : llvm::make_second_range(large))
    size = kLargeSize;
  const auto fixed = valueOf(launch.grid[0], {});
  // A number of blocks that is simply handed in may well be that of the cores.
  if (!fixed && (!launch.grid[0] || launch.grid[0]->operands.empty()))
    return std::nullopt;
  const auto blocks =
      static_cast<double>(fixed.value_or(valueOf(launch.grid[0], large).value_or(cores)));
  Finding finding{.rule = kSimtLaunchShape, .where = launch.where, .function = displayName(entry)};
  if (blocks >= kCrowdedGrid * cores && first.isExact && copied < kBusyBlockBytes) {
    finding.message = fixed
                          ? text("{0} blocks wait their turn on {1} cores", rounded(blocks), cores)
                          : text("the grid grows with the data, past the {0} cores", cores);
    finding.evidence = {"a core runs one block at a time, and each start costs time: Huawei's "
                        "gather takes 1.25 times as long in 1024 blocks as in 64"};
    finding.advice = {"launch at most one block for each vector core, and let each loop over its "
                      "share; aclrtGetDeviceInfo tells how many there are"};
  } else if (fixed && blocks <= cores / 2.0 && copied >= kBusyBlockBytes) {
    finding.message = text("a grid of {0} leaves {1} of the {2} cores idle",
                           counted(blocks, "block"), rounded(cores - blocks), cores);
    finding.evidence = {
        text("a core runs one block at a time, and each block reads {0} KiB", copied >> 10)};
    finding.advice = {"share the data among as many blocks as there are vector cores; "
                      "aclrtGetDeviceInfo tells how many"};
  } else {
    return std::nullopt;
  }
  return finding;
}

} // namespace

std::vector<Finding> adviseOnEntry(const clang::FunctionDecl &entry, const Launch &launch,
                                   const Sizes &sizes, const Trial &trial, const Target &target) {
  std::vector<Finding> findings;
  if (launch.where && !launch.doubtful && target.vectorCores > 0)
    if (auto finding = adviseOnGrid(entry, launch, sizes, trial, target.vectorCores))
      findings.push_back(std::move(*finding));
  for (const auto &[call, calls] : trial.traces().begin()->second.vfCalls)
    if (calls.count >= kManyCalls && calls.iterations <= kFewIterations &&
        calls.threads <= kFewThreads)
      findings.push_back(findingAt(
          {call, calls.caller}, kSimtSmallCall, Level::Warning,
          text("{0} is called for each small piece of the data", quote(displayName(*calls.callee))),
          text("a block calls it {0} times, each time {1}, and each call has a fixed cost",
               calls.count,
               calls.threads > 0
                   ? "with " + counted(static_cast<double>(calls.threads), "thread")
                   : "for " + counted(std::max<double>(1, calls.iterations), "vector")),
          "move the loop into the function, so that one call takes all the pieces"));
  for (Finding &finding : findings)
    finding.assumptions.emplace_back(kFromTheGuide);
  return findings;
}

} // namespace lanelint::ascend
