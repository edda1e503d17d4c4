#include "tools/lanelint/run/LoopTimes.h"

#include "core/Text.h"

#include <llvm/ADT/MapVector.h>

namespace lanelint {
namespace {

constexpr size_t kMostListed = 5;
constexpr double kLeastListedShare = 0.01;

/// The innermost loop of each line that lies in one.
std::map<Location, const LoopRecord *> loopsByLine(const Report &report) {
  std::map<Location, const LoopRecord *> found;
  // They are sorted by place, so an inner loop comes after those around it.
  for (const LoopRecord &loop : report.loops)
    for (unsigned line = loop.where.line; line <= std::max(loop.lastLine, loop.where.line); ++line)
      found[{loop.where.file, line}] = &loop;
  return found;
}

} // namespace

void addLoopTimes(Report &report, llvm::ArrayRef<Hotspot> hotspots) {
  const std::map<Location, const LoopRecord *> loops = loopsByLine(report);
  llvm::MapVector<const LoopRecord *, double> shares;
  for (const Hotspot &spot : hotspots)
    if (const auto frame =
            llvm::find_if(spot.frames, [&](const Location &line) { return loops.contains(line); });
        frame != spot.frames.end())
      shares[loops.at(*frame)] += spot.share;
  for (Finding &finding : report.findings)
    if (const auto loop = loops.find({finding.where.file, finding.where.line});
        finding.rule.processor() == Processor::Cpu && loop != loops.end() &&
        shares.contains(loop->second))
      // Where no gain is predicted, the loop's whole time is the most that can be saved.
      finding.runShare = shares[loop->second] * (finding.gain ? 1 - 1 / *finding.gain : 1);
  auto hottest = shares.takeVector();
  llvm::stable_sort(hottest, [](const auto &a, const auto &b) { return a.second > b.second; });
  for (const auto &[loop, share] : llvm::ArrayRef(hottest).take_front(kMostListed))
    if (share >= kLeastListedShare)
      report.notices.push_back(
          text("{0}% of the time is in the loop at {1}, in '{2}': {3}", rounded(100 * share),
               loop->where.brief(), loop->function,
               loop->vectorized ? text("vectorized {0} wide", loop->width)
                                : "not vectorized: " + explained(loop->reason, loop->analyzed)));
}

} // namespace lanelint
