// One pass over one version of a file's text: the original, or a copy with fixes applied. A pass
// compiles C and C++ once, and a GPU program once for each GPU and once for the host.
#pragma once

#include "clang-plugin/compile/toolchain/Gcc.h"
#include "clang-plugin/engine/Drafts.h"
#include "clang-plugin/engine/Jobs.h"
#include "clang-plugin/engine/Registers.h"
#include "clang-plugin/facts/SourceIndex.h"
#include "clang-plugin/facts/Uses.h"
#include "clang-plugin/rewrites/Candidate.h"

namespace lanelint {

/// What the passes over one file share.
struct FileState {
  FileState(const Request &asked, Build command, Preambles &preambles);

  llvm::Expected<GccAnswer> askGcc(const Build &flags, const Buffers &buffers);

  const Request &request;
  Build build;
  std::chrono::steady_clock::time_point deadline;
  /// All that was read from disk.
  Inputs inputs;
  /// The user's own files that it reads.
  std::set<std::string> sources;
  Jobs jobs;
  /// How the file compiles.
  ParseMode mode;
  /// Those of the build's older GPUs that were judged too, since they have other code.
  std::vector<JudgedGpu> olderGpus;
  /// By whether it is the device's side.
  std::map<bool, Uses> uses;
  /// Set if only one function is to be analyzed.
  std::optional<DraftPlan> draft;
  /// By GPU.
  std::map<std::string, Registers> registers;
  /// False if the result depends on the clock or on a failure of GCC's.
  bool repeatable = true;
};

struct LintPass {
  /// `wanted` is null for the first pass, which also proposes fixes.
  LintPass(FileState &state, const Buffers &text, const Focus *wanted);

  /// `gpu` is null for C and C++.
  FrontendJob job(const JudgedGpu *gpu = nullptr, Side side = Side::Host);
  /// Also drops the functions that lie outside the focus.
  SourceIndex index(const CompiledUnit &unit);
  /// Adds results to the answer, and proposes their fixes while the AST is there.
  void publish(Report found, CompiledUnit &unit, const SourceMap &map, bool fixable = true);
  /// The same for findings that are in the answer already.
  void propose(const Report &found, CompiledUnit &unit);
  /// Whether the time is up, or the client has lost interest.
  [[nodiscard]] bool mustStop();
  void notice(std::string remark) { answer.report.notices.push_back(std::move(remark)); }

  FileState &file;
  const Settings &settings;
  Build build;
  const Buffers &buffers;
  const Focus *focus;

  Answer answer;
  std::vector<Candidate> candidates;
  /// Empty unless GCC was asked.
  std::optional<std::vector<Complaint>> gccComplaints;
  std::optional<FrontendJob> firstJob;
  bool ranLate = false;
  /// The device's side compiled, but host code had errors.
  bool hadHostErrors = false;
  /// As SourceIndex::isGpuProgram.
  bool isGpuProgram = false;
};

/// Defined in LintCpu.cpp and LintGpu.cpp.
std::optional<CompileFailure> lintCpuCode(LintPass &pass, const FrontendJob &job);
std::optional<CompileFailure> lintGpuCode(LintPass &pass);

} // namespace lanelint
