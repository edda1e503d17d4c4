#include "clang-plugin/rewrites/Verifier.h"

#include "clang-plugin/rewrites/Sequence.h"
#include "clang-plugin/rewrites/Speedup.h"
#include "core/Catalogue.h"
#include "core/Text.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/xxhash.h>

#include <deque>

namespace lanelint {
namespace {

/// The most times that one file is compiled again.
constexpr unsigned kMostTrials = 24;
/// The most rewrites in one fix.
constexpr unsigned kLongestSequence = 3;
/// A figure may drift by this factor as other iterations are sampled.
constexpr double kDrift = 1.02;

bool sameLine(const Location &a, const Location &b) { return a.file == b.file && a.line == b.line; }

bool isAt(const Finding &finding, const Location &where) {
  return sameLine(finding.where, where) ||
         llvm::any_of(finding.related,
                      [&](const Location &other) { return sameLine(other, where); });
}

/// The worst that is left of a finding's access or branch: on its line, or failing that anywhere in
/// what was rewritten.
std::optional<Picture> pictureAfter(const Finding &finding, const FixTrial &trial) {
  const Picture *worst = nullptr;
  std::tuple<bool, bool, double> worstRank;
  const auto consider = [&](const Location &where, const std::string &kernel,
                            const Picture &picture, bool alike) {
    const bool onLine = sameLine(trial.origin(where), finding.where);
    const std::tuple rank(onLine, alike,
                          static_cast<double>(picture.actual) / std::max(picture.ideal, 1U));
    if (finding.picture && picture.kind == finding.picture->kind && kernel == finding.function &&
        (onLine || (picture.kind != Picture::Kind::Branch && trial.region.contains(where))) &&
        (!worst || rank > worstRank)) {
      worst = &picture;
      worstRank = rank;
    }
  };
  for (const AccessRecord &access : trial.after.accesses)
    if (access.picture)
      consider(access.where, access.kernel, *access.picture,
               (access.op == AccessOp::Load) == (finding.op == AccessOp::Load));
  for (const BranchRecord &branch : trial.after.branches)
    consider(branch.where, branch.kernel, branch.picture, true);
  return worst ? std::optional(*worst) : std::nullopt;
}

/// Whether a fix that was found leaves no reason to try one that is as safe or less so.
bool isEnough(double speedup, const Finding &finding) {
  constexpr double kLeastShare = 0.8;
  return speedup == 0 || speedup >= kLeastShare * finding.gain.value_or(0);
}

class Verifier {
public:
  Verifier(const Report &before, const Buffers &buffers, Relint relint, TrialResults &results)
      : before_(before), buffers_(buffers), relint_(relint), results_(results) {
    for (const Finding &finding : before.findings)
      earlier_.emplace(finding.where, &finding);
  }

  void add(Finding &finding, Candidate candidate) {
    const auto [entry, added] = indices_.try_emplace(&finding, queues_.size());
    if (added)
      queues_.push_back({&finding});
    queues_[entry->second].waiting.push_back(std::move(candidate));
  }

  /// Returns false if some candidates could not be tried within the limits.
  bool run() {
    for (std::vector<Queue *> batch = nextBatch(); !batch.empty(); batch = nextBatch())
      judge(batch);
    return !exhausted_;
  }

private:
  struct Queue {
    Finding *finding;
    std::deque<Candidate> waiting;
    /// Of the best fix so far that can be applied.
    double speedup = 0;
  };

  const Lines &linesOf(const std::string &file) const {
    if (!lines_.contains(file))
      lines_.try_emplace(file, texts_[file] = contentsOf(file, buffers_));
    return lines_.at(file);
  }

  [[nodiscard]] std::uint64_t keyOf(const Candidate &candidate) const {
    std::string all = candidate.finding.second.name() + llvm::join(candidate.flags, " ");
    std::map<std::string, unsigned> starts;
    for (const SourceSpan &span : candidate.scope) {
      const Lines &lines = linesOf(span.begin.file);
      for (unsigned line = span.begin.line; line <= span.end.line; ++line)
        all += lines[line];
      starts[span.begin.file] = lines.startOf(span.begin.line);
      for (const auto &[where, finding] :
           llvm::make_range(earlier_.lower_bound(span.begin),
                            earlier_.upper_bound(std::max(span.begin, span.end))))
        all += text("{0} {1} {2}", finding->message, finding->severity,
                    where == candidate.finding.first);
    }
    if (candidate.scope.empty())
      for (const std::string &contents : llvm::make_second_range(buffers_))
        all += contents;
    for (const Edit &edit : candidate.fix.edits)
      all += text("{0} {1} {2} {3}", edit.file, edit.offset - starts[edit.file], edit.length,
                  edit.text);
    return llvm::xxh3_64bits(all);
  }

  /// Drops what is not worth a trial, and settles what needs none.
  bool hasNext(Queue &queue) const {
    for (; !queue.waiting.empty(); queue.waiting.pop_front()) {
      const Candidate &next = queue.waiting.front();
      if ((next.fix.safety == Safety::Manual || isEnough(queue.speedup, *queue.finding)) &&
          llvm::any_of(queue.finding->fixes, [&](const Fix &fix) {
            return fix.safety <= next.fix.safety ||
                   (next.order().first && fix.safety != Safety::Manual);
          }))
        continue;
      if (next.fix.edits.empty() && next.flags.empty())
        offer(queue, {""});
      else if (const auto known = results_.find(keyOf(next)); known != results_.end())
        offer(queue, known->second);
      else
        return true;
    }
    return false;
  }

  std::vector<Queue *> nextBatch() {
    std::vector<Queue *> batch;
    std::vector<Edit> edits;
    for (Queue &queue : queues_) {
      if (!hasNext(queue))
        continue;
      const Candidate &next = queue.waiting.front();
      const auto clashes = [&](const Queue *taken) {
        const Candidate &other = taken->waiting.front();
        // A sequence must not rest on what another kind of fix declares, such as `__restrict`.
        return other.flags != next.flags ||
               (other.step.has_value() != next.step.has_value() && other.scope == next.scope) ||
               (other.region.meets(next.region) && other.fix.edits != next.fix.edits);
      };
      if (llvm::none_of(batch, clashes) && mergeEdits(edits, next.fix.edits))
        batch.push_back(&queue);
    }
    return batch;
  }

  /// Settles the first candidate of each queue.
  void judge(llvm::ArrayRef<Queue *> batch) {
    std::vector<Edit> edits;
    for (const Queue *queue : batch)
      mergeEdits(edits, queue->waiting.front().fix.edits);
    const bool alone = llvm::all_of(
        batch, [&](const Queue *queue) { return queue->waiting.front().fix.edits == edits; });
    const EditedText edited(buffers_, edits);
    std::vector<SourceSpan> scope;
    for (const Queue *queue : batch)
      llvm::append_range(scope, queue->waiting.front().scope);
    if (llvm::any_of(batch,
                     [](const Queue *queue) { return queue->waiting.front().scope.empty(); }))
      scope.clear();
    std::vector<SourceSpan> focus;
    focus.reserve(scope.size());
    for (const SourceSpan &span : scope)
      focus.push_back(edited.forward(span));

    const bool hostOnly =
        llvm::all_of(batch, [](const Queue *queue) { return queue->waiting.front().hostOnly; });
    std::vector<SourceSpan> continued;
    for (const Queue *queue : batch)
      if (goesOn(queue->waiting.front()))
        continued.push_back(edited.forward(queue->waiting.front().region));
    exhausted_ |= ++trials_ > kMostTrials;
    const Relinted after = exhausted_
                               ? Relinted{Relinted::Outcome::OutOfTime}
                               : relint_(edited, {focus, scope, hostOnly,
                                                  batch.front()->waiting.front().flags, continued});
    exhausted_ |= after.outcome == Relinted::Outcome::OutOfTime;
    bool blameless = after.outcome == Relinted::Outcome::Linted;
    std::set<const Queue *> blamed;
    const auto origin = [&](const Location &where) { return edited.backward(where); };
    const auto trialOf = [&](const Candidate &candidate) {
      return FixTrial{before_, after.report, edited.forward(candidate.region), origin};
    };
    // The edits of a manual fix are there for the trial alone, and need not be clean.
    const auto blame = [&](const Location &where, Safety least) {
      bool placed = false;
      for (const Queue *queue : batch)
        if (edited.forward(queue->waiting.front().region).contains(where)) {
          if (queue->waiting.front().fix.safety <= least)
            blamed.insert(queue);
          placed = true;
        }
      blameless &= placed;
    };
    for (const Finding &finding : after.report.findings)
      if (!isNextLimit(finding, {before_, after.report, {}, origin}, batch) &&
          isRegression(finding, edited, batch, focus))
        blame(finding.where, Safety::Manual);
    if (blameless && llvm::any_of(batch, [&](const Queue *queue) {
          const Candidate &candidate = queue->waiting.front();
          return candidate.fix.safety != Safety::Manual && !blamed.contains(queue) &&
                 candidate.confirm(trialOf(candidate));
        }))
      for (const Location &where : after.findRegressions())
        blame(where, Safety::Unsafe);
    if (!blameless && !alone && !exhausted_) {
      judge(batch.take_front(batch.size() / 2));
      judge(batch.drop_front(batch.size() / 2));
      return;
    }
    const auto found =
        after.candidates.empty() ? nullptr : std::make_shared<const Report>(after.report);
    for (Queue *queue : batch) {
      const Candidate &candidate = queue->waiting.front();
      const FixTrial trial = trialOf(candidate);
      TrialResult result;
      const double speedup = queue->finding->gain ? speedupOf(queue->finding->function, trial) : 0;
      if (blameless && !blamed.contains(queue) && (speedup == 0 || speedup * kNoticeable >= 1))
        result = {candidate.confirm(trial), pictureAfter(*queue->finding, trial), speedup};
      std::vector<Candidate> sequences;
      if (!result.gain && goesOn(candidate))
        for (const Candidate &next : after.candidates)
          if (std::optional<Candidate> both = inSequence(candidate, next, edited, found))
            sequences.push_back(std::move(*both));
      if (!exhausted_ && sequences.empty())
        results_[keyOf(candidate)] = result;
      offer(*queue, result);
      queue->waiting.pop_front();
      llvm::append_range(queue->waiting, sequences);
      llvm::stable_sort(queue->waiting, [](const Candidate &a, const Candidate &b) {
        return a.order() < b.order();
      });
    }
  }

  static bool goesOn(const Candidate &candidate) {
    return candidate.step && candidate.step->length < kLongestSequence;
  }

  /// A kernel that has become faster may well show what limits it next. Without a time, that is a
  /// finding of another rule which promises far less than the one that was cured.
  static bool isNextLimit(const Finding &finding, const FixTrial &trial,
                          llvm::ArrayRef<Queue *> batch) {
    constexpr double kFarLess = 4;
    const double speedup = finding.gain && finding.rule.processor() == Processor::Gpu
                               ? speedupOf(finding.function, trial)
                               : 1;
    return speedup >= kNoticeable || (speedup == 0 && llvm::any_of(batch, [&](const Queue *queue) {
                                        const Finding &cured = *queue->finding;
                                        return cured.function == finding.function &&
                                               cured.rule != finding.rule &&
                                               cured.gain >= kFarLess * *finding.gain;
                                      }));
  }

  /// Whether a finding in the edited text is new or worse, or is one that should be gone.
  [[nodiscard]] bool isRegression(const Finding &finding, const EditedText &edited,
                                  llvm::ArrayRef<Queue *> batch,
                                  llvm::ArrayRef<SourceSpan> focus) const {
    if (std::min(finding.level, infoOf(finding.rule).level) == Level::Note)
      return false;
    // A function that is analyzed only as a callee has lost its other callers.
    if (finding.rule.processor() == Processor::Cpu && !focus.empty() &&
        llvm::none_of(focus, [&](const SourceSpan &span) { return span.contains(finding.where); }))
      return false;
    const Location origin = edited.backward(finding.where);
    // The verdict on another loop can turn on what is inlined, which any edit may tip.
    if (finding.rule.processor() == Processor::Cpu && finding.gain &&
        llvm::all_of(batch, [&](const Queue *queue) {
          const Candidate &candidate = queue->waiting.front();
          return candidate.step && !edited.forward(candidate.region).contains(finding.where);
        }))
      return false;
    for (const Queue *queue : batch)
      if (queue->finding->rule == finding.rule && isAt(*queue->finding, origin))
        return true;
    return llvm::none_of(before_.findings, [&](const Finding &old) {
      return old.rule == finding.rule && isAt(old, origin) &&
             (finding.level <= old.level || old.isCold) &&
             finding.severity <= old.severity * kDrift;
    });
  }

  static void offer(Queue &queue, const TrialResult &result) {
    const Candidate &candidate = queue.waiting.front();
    if (!result.gain)
      return;
    // The time model chooses among fixes of one grade. A less safe one must be faster.
    std::vector<Fix> &fixes = queue.finding->fixes;
    const auto isRival = [&](const Fix &other) { return other.safety <= candidate.fix.safety; };
    if (llvm::any_of(fixes, isRival) && result.speedup < kNoticeable * queue.speedup)
      return;
    llvm::erase_if(fixes, [&](const Fix &other) { return other.safety == candidate.fix.safety; });
    if (candidate.fix.safety != Safety::Manual)
      queue.speedup = result.speedup;
    Fix fix = candidate.fix;
    fix.result = *result.gain;
    fix.picture = result.picture;
    if (fix.safety == Safety::Manual)
      fix.triedEdits = std::exchange(fix.edits, {});
    if (candidate.promotes)
      queue.finding->level = std::max(queue.finding->level, Level::Warning);
    queue.finding->rule = candidate.promotedRule.value_or(queue.finding->rule);
    queue.finding->fixes.push_back(std::move(fix));
    llvm::stable_sort(queue.finding->fixes,
                      [](const Fix &a, const Fix &b) { return a.safety < b.safety; });
  }

  const Report &before_;
  const Buffers &buffers_;
  Relint relint_;
  TrialResults &results_;
  std::multimap<Location, const Finding *> earlier_;
  mutable Buffers texts_;
  mutable std::map<std::string, Lines> lines_;
  std::vector<Queue> queues_;
  std::map<const Finding *, size_t> indices_;
  unsigned trials_ = 0;
  bool exhausted_ = false;
};

} // namespace

void verifyFixes(std::vector<Candidate> candidates, const Report &before, const Buffers &buffers,
                 const Settings &settings, Relint relint, TrialResults &results, Report &report) {
  Verifier verifier(before, buffers, relint, results);
  for (Candidate &candidate : candidates) {
    const auto finding = llvm::find_if(
        report.findings, [&](const Finding &f) { return f.key() == candidate.finding; });
    if (finding == report.findings.end())
      continue;
    std::vector<Finding> shown{*finding};
    shown.front().level =
        std::max(finding->level, candidate.promotes ? Level::Warning : Level::Note);
    shown.front().rule = candidate.promotedRule.value_or(finding->rule);
    settings.applyTo(shown);
    // JSON could not carry an edit that copies text in another encoding.
    std::vector<Edit> sorted;
    if (shown.empty() || !mergeEdits(sorted, candidate.fix.edits) ||
        llvm::any_of(sorted, [&](const Edit &edit) {
          return settings.excludes(edit.file) || !llvm::json::isUTF8(edit.text);
        }))
      continue;
    candidate.fix.edits = std::move(sorted);
    verifier.add(*finding, std::move(candidate));
  }
  if (!verifier.run())
    report.notices.push_back(
        text("in {0}, some fixes were not tried within the limits, and are not offered",
             report.files.front().path));
}

} // namespace lanelint
