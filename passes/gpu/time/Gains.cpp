#include "passes/gpu/time/Gains.h"

#include "core/Text.h"
#include "passes/Thresholds.h"

namespace lanelint {

using namespace llvm;

namespace {

/// The estimates of one size of a launch under any choice of remedies.
class Sizing {
public:
  Sizing(Workload workload, ArrayRef<const Remedy *> sure, bool isFilled)
      : workload_(std::move(workload)), sure_(sure), isFilled_(isFilled), before_(with({})),
        allCured_(sure.size() > 1 ? with(sure) : Estimate()) {}

  struct Gain {
    Estimate before;
    Estimate after;
    bool isJoint = false;

    [[nodiscard]] double ratio() const { return before.time / after.time; }
  };

  [[nodiscard]] Gain gainOf(const Remedy &remedy, double minGain) const {
    const Gain own{before_, with(&remedy)};
    if (sure_.size() < 2 || sure_.size() > kMostJointFindings || !is_contained(sure_, &remedy))
      return own;
    const double last = with(to_vector(make_filter_range(
                                 sure_, [&](const Remedy *each) { return each != &remedy; })))
                            .time /
                        allCured_.time;
    const Gain joint{before_, allCured_, /*isJoint=*/true};
    return last >= minGain && last > kHiddenGain * own.ratio() && joint.ratio() > own.ratio()
               ? joint
               : own;
  }

private:
  /// Each costs one more estimate for every finding.
  static constexpr size_t kMostJointFindings = 32;

  [[nodiscard]] Estimate with(ArrayRef<const Remedy *> remedies) const {
    Workload changed = workload_;
    for (const Remedy *remedy : remedies)
      (*remedy)(changed);
    Estimate made = estimate(changed);
    if (isFilled_)
      made.time -= std::exchange(made[Resource::LaunchOverhead], 0);
    return made;
  }

  Workload workload_;
  ArrayRef<const Remedy *> sure_;
  bool isFilled_;
  Estimate before_;
  Estimate allCured_;
};

} // namespace

void setGain(Finding &finding, const Estimate &before, const Estimate &after,
             const Settings &settings, StringRef condition) {
  const double gain = std::max(1.0, before.time / after.time);
  finding.gain = gain;
  finding.waste = std::max(0.0, before.time - after.time);
  for (const auto [index, was, is] : enumerate(before.demands, after.demands))
    if (std::max(was, is) >= before.time / 100)
      finding.demands.push_back({static_cast<Resource>(index), was, is});
  if (gain >= settings.minGain) {
    finding.evidence.push_back(text("about {0}× faster once cured{1}: {2} is the limit",
                                    gain < 1.5 ? text("{0:f2}", gain) : rounded(gain), condition,
                                    resourceName(before.bound())));
    return;
  }
  finding.level = Level::Note;
  finding.evidence.push_back(text("curing it would gain {0}: {1} is the limit, and hides it",
                                  gain < 1.01 ? "nothing" : text("only {0:f2}×", gain),
                                  resourceName(after.bound())));
}

void KernelFindings::weigh(const KernelSummary &kernel) {
  prospects_.resize(all.size());
  if (none_of(prospects_, [](const Prospect &prospect) { return prospect.remedy != nullptr; }))
    return;
  std::vector<const Remedy *> sure;
  for (const auto [finding, prospect] : zip(all, prospects_))
    if (prospect.remedy && !prospect.needsOwnSize && finding.level != Level::Note)
      sure.push_back(&prospect.remedy);
  const double minGain = kernel.settings->minGain;
  const Sizing own(*kernel.workload, sure, /*isFilled=*/false);
  Workload larger = kernel.workload->filled();
  // The block of a toy launch says little about that of a real one.
  larger.chargesBlocks = kernel.launch && kernel.gridBlocks.value_or(larger.gridBlocks) >=
                                              kernel.target->rates.processors;
  const Sizing filled(std::move(larger), sure, /*isFilled=*/true);
  std::vector<Finding> kept;
  for (const auto [finding, prospect] : zip(all, prospects_)) {
    if (prospect.remedy) {
      const bool hasSize = kernel.gridBlocks.has_value();
      const Sizing::Gain atOwn = (hasSize ? own : filled).gainOf(prospect.remedy, minGain);
      const Sizing::Gain atFull =
          hasSize && !prospect.needsOwnSize ? filled.gainOf(prospect.remedy, minGain) : atOwn;
      const Sizing::Gain &best = atFull.ratio() >= atOwn.ratio() ? atFull : atOwn;
      setGain(
          finding, best.before, best.after, *kernel.settings,
          text("{0}{1}", best.isJoint ? " together with the kernel's other findings" : "",
               best.ratio() > kHiddenGain * atOwn.ratio() ? ", in a grid that fills the GPU" : ""));
      if (const Rates &rates = kernel.target->rates; rates.source != Rates::Source::Measured)
        finding.assumptions.push_back(
            text("the gain rests on the {0} rates of the {1}",
                 rates.source == Rates::Source::Published ? "published" : "measured", rates.board));
      finding.waste = std::max(0.0, atOwn.before.time - atOwn.after.time);
      if (hasSize && finding.waste < prospect.leastMicroseconds)
        finding.level = Level::Note;
    }
    if (prospect.isWorthANote || finding.level != Level::Note)
      kept.push_back(std::move(finding));
  }
  all = std::move(kept);
}

} // namespace lanelint
