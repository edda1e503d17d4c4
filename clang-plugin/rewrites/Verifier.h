// Tries each candidate fix on the text in memory, and offers only those that work.
//
// Candidates that do not overlap are applied together, and the file is linted again. One passes if
// its finding is gone, no other is new or worse, and Inspection.h has no objection. A batch that
// fails as a whole is halved. Where a loop's rewrite is not enough, the rewrites of its result are
// tried after it (Sequence.h). The number of trials for a file is limited.
#pragma once

#include "clang-plugin/rewrites/Candidate.h"
#include "clang-plugin/rewrites/EditedText.h"
#include "core/Settings.h"

namespace lanelint {

using Relint = llvm::function_ref<Relinted(const EditedText &, const Focus &)>;

struct TrialResult {
  /// Empty if the fix was refused.
  std::optional<std::string> gain;
  std::optional<Picture> picture;
  /// What the time model predicts for the kernel; 0 if it has no time.
  double speedup = 0;
};

/// What came of earlier trials, by a hash of the edits, the text around them and its findings. It
/// spares an editor the trials of all that it has not touched.
using TrialResults = std::map<std::uint64_t, TrialResult>;

/// Gives the findings of `report` their fixes. A finding's candidates are tried in order, and one
/// is passed over once a fix that is at least as safe has been found, unless that falls well short
/// of the predicted gain. `before` has every finding of the file, even those that are suppressed.
void verifyFixes(std::vector<Candidate> candidates, const Report &before, const Buffers &buffers,
                 const Settings &settings, Relint relint, TrialResults &results, Report &report);

} // namespace lanelint
