// Lints one file: finds a way to parse it, makes a first pass, and later one for each trial of
// fixes.
#pragma once

#include "clang-plugin/engine/LintPass.h"
#include "clang-plugin/rewrites/EditedText.h"

namespace lanelint {

class Linter {
public:
  Linter(const Request &request, Build build, Preambles &preambles, std::optional<DraftPlan> draft)
      : request_(request), file_(request, std::move(build), preambles) {
    file_.draft = std::move(draft);
  }

  /// The findings have the levels that their rules gave them, and NOLINT is not yet applied.
  std::pair<Answer, std::vector<Candidate>> lint();

  /// Lints what bears on `focus`, in other text, which must outlive the result.
  Relinted relint(const EditedText &edited, const Focus &focus);

  /// Compiles once more with the request's profile, to see how often each finding's code ran.
  void addHeat(Report &report);

  [[nodiscard]] const FileState &file() const { return file_; }

private:
  llvm::Expected<LintPass> makeFirstPass();
  /// `fromGcc` is what GCC said of the edited text, if it has been asked.
  std::vector<Location> findRegressions(FrontendJob job, const EditedText &edited,
                                        std::optional<std::vector<Complaint>> fromGcc);

  const Request &request_;
  FileState file_;
  /// Of the first pass.
  std::chrono::steady_clock::duration duration_{};
  bool hadHostErrors_ = false;
  bool askedGcc_ = false;
  /// Of the text as it is; empty until GCC has been asked.
  std::optional<std::vector<Complaint>> gccComplaints_;
};

} // namespace lanelint
