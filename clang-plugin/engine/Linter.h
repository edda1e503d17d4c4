// Compiles one file and runs the rules on it: once as it is, and again for each trial of fixes.
#pragma once

#include "clang-plugin/client/Protocol.h"
#include "clang-plugin/compile/toolchain/Gcc.h"
#include "clang-plugin/engine/Jobs.h"
#include "clang-plugin/engine/Registers.h"
#include "clang-plugin/facts/Uses.h"
#include "clang-plugin/rewrites/Candidate.h"
#include "clang-plugin/rewrites/EditedText.h"

#include <chrono>

namespace lanelint {

class Linter {
public:
  Linter(const Request &request, Build build, Preambles &preambles);

  /// The findings have the levels that their rules gave them, and NOLINT is not yet applied.
  std::pair<Answer, std::vector<Candidate>> lint();

  /// Lints what bears on `focus`, in other text, which must outlive the result.
  Relinted relint(const EditedText &edited, const Focus &focus);

  /// Compiles once more with the request's profile, to see how often each finding's code ran.
  void addHeat(Report &report);

  /// All that was read from disk.
  [[nodiscard]] const Inputs &inputs() const { return inputs_; }
  /// False if the result hung on the clock or on a failure of GCC's.
  [[nodiscard]] bool isRepeatable() const { return repeatable_; }

private:
  class Pass;

  llvm::Expected<std::unique_ptr<Pass>> attemptReadings();
  llvm::Expected<GccAnswer> askOwnGcc(const Build &build, const Buffers &buffers);
  /// `fromGcc` is what GCC said of the edited text, if it has been asked.
  std::vector<Location> findRegressions(FrontendJob job, const EditedText &edited,
                                        std::optional<std::vector<Complaint>> fromGcc);

  const Request &request_;
  Build build_;
  std::chrono::steady_clock::time_point deadline_;
  /// How the file compiled, and how long the first pass took.
  std::chrono::steady_clock::duration duration_{};
  Reading reading_;
  bool hadHostErrors_ = false;
  bool askedGcc_ = false;
  /// Those of the build's older GPUs that were judged too, since they have other code.
  std::vector<JudgedGpu> olderGpus_;
  /// Of the text as it is; empty until GCC has been asked.
  std::optional<std::vector<Complaint>> gccComplaints_;
  /// By whether it is the device's side.
  std::map<bool, Uses> uses_;
  /// By GPU.
  std::map<std::string, Registers> registers_;
  Inputs inputs_;
  Jobs jobs_;
  bool repeatable_ = true;
};

} // namespace lanelint
